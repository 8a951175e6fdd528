/* The training columns as bytes, for growing our own trees. A number is cut into bins of about equal count, and keeps
 * its exact values if it has few enough. A category's levels are ranked once by their mean target and then split like
 * a number (Wright and Koenig, 2019), which overfits less than ranking them again in every node. */
#pragma once

#include "features/samples.h"
#include "model/trees.h"

enum { MISSING_BIN = 255, BINS = 256 };

typedef struct {
    uint32_t input;
    uint32_t count; /* of bins, that of missing values apart */
    bool is_category;
    bool has_missing;
    uint32_t first_set;
    float low[BINS], high[BINS]; /* of the values in each bin, which for a category are its rank */
    uint8_t ranks[BINS];         /* the bin of each of a category's levels; MISSING_BIN if no row has it */
} BinnedColumn;

typedef struct {
    Arena arena;
    size_t count; /* constant columns are left out */
    BinnedColumn *columns;
    uint8_t *codes; /* row by row */
    size_t set_count;
    LevelSet *sets; /* every set that binned_node can name */
} BinnedRows;

/* `bins` starts as {0}. */
bool binned_fill(BinnedRows *bins, const Samples *train, uint64_t seed, GError **error);

static inline void binned_clear(BinnedRows *bins)
{
    arena_clear(&bins->arena);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BinnedRows, binned_clear)

static inline const uint8_t *binned_row(const BinnedRows *bins, size_t row)
{
    return bins->codes + row * bins->count;
}

/* The node that parts a column halfway between two bins. With `above` MISSING_BIN, every value goes left. */
TreeNode binned_node(const BinnedColumn *column, uint8_t below, uint8_t above, bool missing_left);
