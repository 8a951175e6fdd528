/* One classification or regression tree (Breiman et al., 1984), on binned columns. */
#pragma once

#include "learn/binning.h"

typedef struct {
    const Samples *train;
    const BinnedRows *bins;
    size_t draws;   /* of rows, at least 1 */
    bool bootstrap; /* a row may be drawn again, which adds to its weight */
    size_t tries;   /* columns at each split; more are tried while none of them can split */
    size_t depth;
    size_t min_leaf;
    bool random_cuts;
} CartPlan;

typedef struct {
    size_t count;
    TreeNode *nodes; /* a leaf's value is its mean target, and a node's cover its weight; sets are those of the bins */
} Cart;

/* Adds the gains of the splits to `gain`, by input column. The nodes come from the arena, with much scratch space. */
bool cart_grow(const CartPlan *plan, uint64_t seed, Arena *arena, Cart *cart, double *gain, GError **error);
