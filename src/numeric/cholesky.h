/* Cholesky's method for a symmetric, positive semidefinite system a x = b. Factoring takes time O(n^3), and the rest
 * O(n^2). */
#pragma once

#include "numeric/dense.h"

/* Replaces a by its factor. An unknown whose row depends on the earlier ones, to within rounding, is fixed at 0. */
void cholesky_factor(const Dense *a);

/* Replaces b by x. */
void cholesky_solve(const Dense *factor, double *b);

/* Fixes an unknown at 0, and drops its equation. `spare` has room for a column. */
void cholesky_drop(const Dense *factor, size_t unknown, double *spare);
