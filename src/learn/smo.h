/* Sequential minimal optimisation of a working set whose whole kernel matrix is at hand. svm_dual.h states the
 * problem. */
#pragma once

#include "base/simd.h"

#include <math.h>
#include <stddef.h>

typedef struct {
    double value;
    double low, high;
} Coefficient;

/* Added to a row's residual, these give the objective's fall for each unit that its coefficient rises, and its rise for
 * each unit that it falls. They are infinite at the bound, so that the row is never chosen. */
static inline double rise_offset(const Coefficient *beta, double tube)
{
    return beta->value >= beta->high ? -INFINITY : beta->value >= 0 ? -tube : tube;
}

static inline double fall_offset(const Coefficient *beta, double tube)
{
    return beta->value <= beta->low ? INFINITY : beta->value > 0 ? -tube : tube;
}

enum { WORKING_ROWS = 1024 };

typedef struct {
    size_t count;
    double tube;
    Coefficient betas[WORKING_ROWS];
    _Alignas(64) float residuals[WORKING_ROWS];
    float kernel[WORKING_ROWS * WORKING_ROWS]; /* rows are basis_padded(count) apart */
} WorkingSet;

/* Improves the coefficients until no pair violates optimality by `tolerance`. Returns the number of steps taken. */
SIMD_DECLARE(size_t, smo_solve, (WorkingSet * set, double tolerance, size_t most_steps));
