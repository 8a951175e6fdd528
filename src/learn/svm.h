/* The steps of fitting a support vector machine, which AdaBoost repeats. */
#pragma once

#include "learn/kernel_learning.h"
#include "learn/svm_dual.h"

typedef struct {
    int kernel;
    double gamma;
    int degree;
    double cost;
    double mu;
    bool balanced;
    int max_rows;
    int max_steps;
    double epsilon; /* svm only */
    int rounds;     /* boosted-svm only */
} SvmParams;

#define SVM_PARAMS                                                                                                     \
    KERNEL_PARAMS(SvmParams), PARAM_REAL(SvmParams, cost, 1e-6, 1e6, "1", "Penalty on rows inside the margin"),        \
        PARAM_REAL(SvmParams, mu, 1, 2, "1", "Widens the RBF kernel around defects, which catches more of them"),      \
        PARAM_BOOL(SvmParams, balanced, "no", "Give both classes the same total weight"),                              \
        PARAM_INT(SvmParams, max_rows, 2, 1e9, "20000", "With more rows than this, learn from a sample"),              \
        PARAM_INT(SvmParams, max_steps, 1, 2e9, "10000000", "Most steps of the solver")

typedef struct {
    const SvmParams *params;
    Notes *notes;
    Samples *rows; /* those learned from; they always have weights, which may change between solutions */
    Kernel kernel;
    double mu;
    SvmDual *dual;
} Svm;

/* Start from {0}. */
bool svm_open(Svm *svm, const Fit *fit, GError **error);

void svm_close(Svm *svm);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Svm, svm_close)

/* Solves for the rows' present weights. The solution's coefficients go in the arena. */
bool svm_solve(const Svm *svm, Arena *arena, SvmSolution *solution, GError **error);

/* A machine for each solution. Any votes are left for the caller to fill in. */
KernelForm *svm_form(const Svm *svm, const SvmSolution *solutions, size_t count, GError **error);
