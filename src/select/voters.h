/* The nearest neighbours of every row of a small sample, among the rows of the other folds, on any subset of its
 * columns. A search calls this a thousand times, so numbers are kept in 16 bits and each pair is compared once.
 * Sums of whole numbers are exact, so a subset near a known one is reached, with the same result, by adding and taking
 * away only the columns in which they differ. */
#pragma once

#include "numeric/panels.h"

enum { VOTERS = 5, VOTING_FOLDS = 3, SLOT_BITS = 11 };

/* A sample, fold after fold, each beginning a panel. It has at most 2^SLOT_BITS slots. */
typedef struct {
    size_t slots;
    size_t folds;
    size_t fold_ends[VOTING_FOLDS];
    size_t numbers, categories;
    int16_t *values;          /* axis by axis; no slot's numbers have a length much above 16,000 */
    float unit;               /* a distance of 1 in those terms */
    float *handicap;          /* added to a slot's distances: 1 for a row, VACANT for padding */
    bool *known;              /* a mask, at first empty */
    int32_t *known_distances; /* by its numbers, for each pair of panels in different folds */
} Electorate;

#define VACANT 1e30F

/* The words of scratch that each of the functions below needs. Their masks have a place for each axis. */
static inline size_t voting_scratch(const Electorate *sample)
{
    return sample->slots * (sample->numbers / 2 + 3);
}

/* Voter v of a slot is written to voters[v x slots + slot], as a slot or NONE. Distances that agree to 1 part in 4,000
 * may count as equal. */
SIMD_DECLARE(void, find_voters, (const Electorate *sample, const bool *mask, int32_t *scratch, uint32_t *voters));

/* Makes `mask` the known subset. */
SIMD_DECLARE(void, learn_subset, (Electorate * sample, const bool *mask, int32_t *scratch));
