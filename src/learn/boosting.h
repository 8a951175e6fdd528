/* What the learners of boosted trees share: their parameters, and the Steps that drive a library, take over its trees
 * as they are grown, and follow the held rows with our own scorer. */
#pragma once

#include "learn/grove.h"
#include "learn/learner.h"

/* Each library declares those that it has. */
typedef struct {
    int trees;
    double rate;
    int depth;
    int leaves;
    int min_leaf;
    double min_hessian;
    double l2;
    double row_share;
    double column_share;
    int bins;
    bool balanced;
    bool extra_trees;
    double path_smoothing;
    double category_smoothing;
    double category_l2;
    int min_category;
} BoostingParams;

enum {
    MOST_LEAVES = 4096,
    BINNING_ROWS = 20000, /* a sample of this size places the bins */
};

/* With LightGBM's standards, from which other methods depart by their presets. That library fails on a
 * min_hessian near 0. */
#define BOOSTING_PARAMS                                                                                                \
    PARAM_INT(BoostingParams, trees, 1, 100000, "100", "Rounds of boosting"),                                          \
        PARAM_REAL(BoostingParams, rate, 1e-4, 1, "0.1", "Share of each tree's correction that is applied"),           \
        PARAM_INT(BoostingParams, depth, 0, 30, "0", "Most splits on the way to a leaf; 0 for no limit"),              \
        PARAM_INT(BoostingParams, leaves, 2, MOST_LEAVES, "31", "Most leaves in a tree"),                              \
        PARAM_REAL(BoostingParams, min_hessian, 1e-3, 1e9, "0.001", "Least sum of the loss's curvature in a leaf"),    \
        PARAM_REAL(BoostingParams, l2, 0, 1e9, "0", "Penalty on the squares of leaf values"),                          \
        PARAM_REAL(BoostingParams, row_share, 0.01, 1, "1", "Share of the rows drawn for each tree"),                  \
        PARAM_REAL(BoostingParams, column_share, 0.001, 1, "1", "Share of the columns drawn for each tree"),           \
        PARAM_INT(BoostingParams, bins, 0, 1024, "0",                                                                  \
                  "Most intervals in a column; 0 for 255, or down to 127 on small tables"),                            \
        PARAM_BOOL(BoostingParams, balanced, "no", "Give defects and good parts the same total weight")

/* A library works silently, on the calling thread alone, which may be another at each call. */
typedef struct {
    /* `train` has at least one column and two different targets, and is already weighted. Sets the grove's bias. */
    void *(*open)(const Samples *train, const BoostingParams *params, int seed, Grove *grove, GError **error);

    /* One round. Keeps *trees, the number grown so far, up to date. */
    bool (*boost)(void *booster, size_t *trees, GError **error);

    /* Adds trees begin .. end - 1 to the grove. */
    bool (*take_trees)(void *booster, size_t begin, size_t end, Grove *grove, GError **error);

    void (*close)(void *booster);
} BoostingLibrary;

/* The mean target, by weight. */
double boosting_mean_target(const Samples *train);

/* The Steps. Fit.gain must outlive the fit: each harvest adds the gains of its trees. */
size_t boosting_most_rounds(const void *params);
void *boosting_open(const BoostingLibrary *library, const Fit *fit, const Matrix *held, GError **error);
bool boosting_grow(void *state, size_t rounds, double *held_outputs, GError **error);
Form *boosting_harvest(void *state, size_t rounds, GError **error);
void boosting_close(void *state);
