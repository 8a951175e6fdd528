/* What the kernel learners share. */
#pragma once

#include "learn/learner.h"
#include "model/kernel.h"

/* For a struct with the fields `int kernel`, `double gamma` and `int degree`. */
#define KERNEL_PARAMS(Struct)                                                                                          \
    PARAM_CHOICE(Struct, kernel, "rbf|linear|polynomial", "rbf", "Similarity between rows"),                           \
        PARAM_REAL(Struct, gamma, 0, 1000, "0", "Sharpness of the kernel; 0 means 1 / (columns x variance)"),          \
        PARAM_INT(Struct, degree, 1, KERNEL_MAX_DEGREE, "2", "Degree of the polynomial kernel")

/* The kernel that those parameters describe for these rows. */
Kernel kernel_for(const Matrix *x, KernelKind kind, double gamma, int degree);

/* 1 for a defect and -1 for a good part, or the measurement. */
static inline double signed_target(const Samples *samples, size_t row)
{
    return samples->goal == GOAL_PASS_FAIL ? 2 * samples->y[row] - 1 : samples->y[row];
}

/* Takes the form, or NULL. One machine with the linear kernel becomes a linear form, which is far cheaper to score. */
Form *simplest_form(KernelForm *form, GError **error);
