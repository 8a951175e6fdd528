/* The best split of one node's rows. With weights W and means m on the two sides, a split's gain is
 * W_left W_right / W x (m_left - m_right)^2: the fall in squared error, and for a target of 0 or 1 half the fall in
 * Gini impurity. */
#pragma once

#include "base/rng.h"
#include "base/simd.h"
#include "learn/binning.h"

enum {
    COLUMNS_TOGETHER = 6, /* whose histograms fit in the first-level cache */
    PREFETCH_ROWS = 16,   /* a search reads this far past its rows */
};

/* A row that a tree drew. */
typedef struct {
    float weight;
    float weighted_y;
    float y;
    uint32_t row;
} Drawn;

/* Sums over rows, of the weight, the weighted target and 1, which one instruction adds. */
typedef float Tally __attribute__((vector_size(16)));
enum { TALLY_WEIGHT, TALLY_SUM, TALLY_ROWS };

typedef struct {
    float gain;      /* negative until a split is found */
    uint32_t column; /* of the bins */
    uint8_t below;   /* the last bin that goes left */
    uint8_t above;   /* the first that goes right */
    bool missing_left;
} CartSplit;

typedef struct {
    const BinnedRows *bins;
    float min_leaf;
    bool random_cuts; /* try one in each column, not all */
    float *gathered;  /* for random cuts: room for COLUMNS_TOGETHER bins of each row, and of PREFETCH_ROWS more */
    Rng rng;
    Tally histograms[COLUMNS_TOGETHER][BINS]; /* zero between searches, like the next */
    int8_t occupied[COLUMNS_TOGETHER][BINS];
} Searcher;

/* Replaces `best` if one of up to COLUMNS_TOGETHER columns has a split of greater gain. */
SIMD_DECLARE(void, cart_search,
             (Searcher * searcher, const Drawn *rows, size_t count, const uint32_t *columns, size_t column_count,
              CartSplit *best));
