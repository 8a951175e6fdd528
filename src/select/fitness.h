/* What the wrapper selectors minimise: 0.99 x error + 0.01 x the share of columns chosen (after Mafarja et al., 2018).
 * The error is that of five nearest neighbours over three fixed folds of a fixed sample of real rows. */
#pragma once

#include "select/selector.h"
#include "select/voters.h"

/* For pass/fail. A measurement's error is its mean squared error over twice its variance, so that for either goal
 * knowing nothing scores about a half. */
typedef enum { FITNESS_BALANCED, FITNESS_PLAIN } FitnessError;

typedef struct {
    Goal goal;
    FitnessError error;
    size_t axes; /* the columns that vary in the sample; 0 if the rows cannot tell any subsets apart */
    Space space;
    Electorate sample;
    Rows rows;          /* for each slot, or NONE */
    float *y;           /* likewise */
    double *cost;       /* of a wrong vote on each slot, or of a unit of squared error */
    double defect_vote; /* what a defect's vote counts, if a good part's counts 1 */
} Fitness;

/* Keeps its arrays in the arena. */
bool fitness_prepare(Arena *arena, const Selecting *job, FitnessError kind, Fitness *fitness, GError **error);

/* From 0 to 1, and 1 for no columns. `mask` has a place for each axis. Any thread may call this. */
bool fitness_of(const Fitness *fitness, const bool *mask, double *value, GError **error);

/* Makes subsets near this one quicker to score, and changes no score. */
bool fitness_expect(Fitness *fitness, const bool *mask, GError **error);
