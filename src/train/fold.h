/* Within the engine: one fold's rows after the stages that its members share, and a member's work on all folds. */
#pragma once

#include "select/selector.h"
#include "train/engine.h"

typedef struct {
    Arena arena;
    const Samples *train;
    Samples *owned;       /* `train`, unless that is the engine's input */
    Selection *selection; /* or NULL */
    Matrix held;          /* no rows for the refit */
    float *held_y;
    size_t first_output; /* where its held rows begin among the out-of-fold predictions */
} Fold;

/* Fits the member on each fold, and writes its replicas, its out-of-fold outputs and its rounds. */
bool member_cross_fit(const Plan *plan, size_t member, const Fold *folds, CrossFit *out, Run run, GError **error);
