/* Within the response-surface learner: the terms worth a closer look, given what the model still gets wrong. */
#pragma once

#include "base/simd.h"
#include "model/surface.h"

enum { BENDS = 7, MOST_PROPOSED = 96 };

/* The factors that one column offers. */
typedef struct {
    Factor slope;
    size_t bend_count; /* 0 for a column of two values, which has no square either */
    Factor bends[2 * BENDS];
} ColumnFactors;

/* For each column of x; NULL if the arena fails. */
ColumnFactors *surface_factors(const Matrix *x, Arena *arena);

/* By row: minus the loss's gradient, and its curvature. Both are followed by RESIDUAL_PADDING zeros. */
typedef struct {
    float *pull;
    float *curvature;
} Residuals;

enum { RESIDUAL_PADDING = 16 };

/* Twice the fall in loss from adding this term and a constant, were no other term allowed to move. */
SIMD_DECLARE(double, product_promise, (Product product, const Matrix *x, Residuals residuals));

/* Appends up to MOST_PROPOSED terms that are not among the first `count`, and returns the new count. */
size_t surface_propose(Product *terms, size_t count, const ColumnFactors *factors, const Matrix *x,
                       Residuals residuals);
