/* A learner turns samples into a fitted form. Adding one is a file, and a line in learners.c. */
#pragma once

#include "base/notes.h"
#include "base/params.h"
#include "features/samples.h"
#include "features/transform.h"
#include "model/form.h"

/* What a form's output means when the goal is pass/fail. For a measurement it is always the standardised value. */
typedef enum {
    OUTPUT_LOG_ODDS,
    OUTPUT_PROBABILITY,
    OUTPUT_DECISION, /* positive for a defect, on no particular scale */
} Output;

typedef struct {
    const Samples *train; /* already in the learner's coding; a class may be absent, and columns may be constant */
    const void *params;   /* the struct that the method's specs describe */
    uint64_t seed;
    Notes *notes;
    double *gain; /* NULL, or a zero for each column, to which learners of trees add the gain of its splits */
} Fit;

/* A learner that improves round by round offers its steps, so that the fold engine can grow all folds side by side and
 * stop them early together. Steps of one fit are called one after another, though not always on the same thread. */
typedef struct {
    size_t (*most_rounds)(const void *params);

    /* `held` is NULL, or rows to follow while growing. Neither it nor fit->train is needed once this returns. */
    void *(*open)(const Fit *fit, const Matrix *held, GError **error);

    /* Adds rounds; then, if there are held rows, writes their outputs. */
    bool (*grow)(void *state, size_t rounds, double *held_outputs, GError **error);

    /* The form after the first `rounds` of those grown. */
    Form *(*harvest)(void *state, size_t rounds, GError **error);

    void (*close)(void *state);
} Steps;

typedef struct {
    Method method;
    bool classifies;
    bool measures;
    bool only_combines; /* its columns must be members' log-odds or measurements */
    Coding coding;
    Output output;
    Form *(*fit)(const Fit *fit, GError **error); /* exactly one of these two is given */
    const Steps *steps;
} Learner;

/* Calls `fit`, or takes the steps through all their rounds. */
Form *learner_fit(const Learner *learner, const Fit *fit, GError **error);

extern const Learner lightgbm_learner, xgboost_learner, gbdt_learner;
extern const Learner forest_learner, extra_trees_learner, tree_learner;
extern const Learner svm_learner, boosted_svm_learner, kernel_ridge_learner;
extern const Learner elastic_net_learner, naive_bayes_learner, surface_learner;
extern const Learner blend_learner, average_learner;

/* Every learner's Method, then NULL. */
extern const Method *const learners[];
