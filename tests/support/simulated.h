/* Simulated samples, and short ways to fit them. Each of these fails the test instead of returning an error. */
#pragma once

#include "learn/learner.h"

typedef struct {
    Goal goal;
    size_t rows;
    size_t numbers;      /* standard normal columns, of which the first three matter */
    size_t categories;   /* then these, of which the first matters */
    uint32_t levels;     /* of each category; 5 if 0 */
    double missing;      /* the share of cells that are lost */
    double defect_share; /* 0.15 if 0; the count is exact */
    uint64_t seed;       /* draws the rows; the mechanism is always the same */
} Simulation;

/* The target follows x0 + x1^2 / 2 + x0 x2 / 2 + (first category is odd), with noise. */
Samples *simulate(Simulation simulation);

/* A method's parameters, with "name=value name=value" applied. */
Params *params_with(const Method *method, const char *settings);

/* Fits a learner to samples that are already in its coding. */
Form *fit_with(const Learner *learner, const char *settings, const Samples *train);

/* The form after a trip through its saved shape. */
Form *saved_and_loaded(const Form *form, size_t inputs);

/* The form's outputs, for g_free. */
double *outputs_of(const Form *form, const Matrix *x);
