/* A quadratic under the elastic net's penalty:
 *
 *     minimise  g' (w - start) + (w - start)' H (w - start) / 2 + l1 sum |w| + l2 sum w^2 / 2.
 *
 * Weight 0 is the intercept, which has neither a penalty nor a bound. */
#pragma once

#include "numeric/dense.h"

#include <math.h>

typedef struct {
    double l1, l2;
    bool positive; /* no weight may be negative */
} Penalty;

static inline double penalty_of(const Penalty *penalty, double weight)
{
    return penalty->l1 * fabs(weight) + penalty->l2 * weight * weight / 2;
}

/* The steepest slope at which one weight could still lower the objective, given the gradient of the loss. */
double penalty_violation(const Penalty *penalty, const double *weights, const double *gradient, size_t count);

/* Moves `weights` from the start until the violation is within `tolerance`, or a cap is reached, and keeps `gradient`
 * that of the quadratic. H has both its triangles. */
bool lasso_solve(const Dense *hessian, const Penalty *penalty, double tolerance, double *weights, double *gradient,
                 GError **error);
