/* The dual of both support vector machines, with one signed coefficient for each row:
 *
 *     minimise  b' K b / 2 - y' b + tube x sum |b|    where  sum b = 0  and  low <= b <= high.
 *
 * To classify, y is 1 or -1, the tube is 0 and b has the sign of y. To measure, b may have either sign. The machine's
 * output is sum b k(x, row) + bias. */
#pragma once

#include "features/samples.h"
#include "numeric/kernels.h"

typedef struct SvmDual SvmDual;

/* With all coefficients 0. The samples must outlive it. */
SvmDual *svm_dual_new(const Samples *samples, Kernel kernel, double tube, GError **error);

void svm_dual_free(SvmDual *dual);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SvmDual, svm_dual_free)

typedef struct {
    double *betas; /* the caller's, with a place for each row */
    double bias;
    bool converged;
} SvmSolution;

/* Solves for |b| <= cost x weight, starting from the last solution, in at most `most_steps` steps of two rows each. */
bool svm_dual_solve(SvmDual *dual, double cost, const float *weights, size_t most_steps, SvmSolution *solution,
                    GError **error);
