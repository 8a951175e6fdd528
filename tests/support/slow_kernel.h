#pragma once

#include "numeric/kernels.h"

#include <math.h>

/* The kernel between row i of x and row j of z, from its definition. */
static inline double slow_kernel(Kernel kernel, const Matrix *x, size_t i, const Matrix *z, size_t j)
{
    double dot = 0;
    double distance = 0;
    for (size_t c = 0; c < x->columns; c++) {
        double a = matrix_column(x, c)[i];
        double b = matrix_column(z, c)[j];
        dot += a * b;
        distance += (a - b) * (a - b);
    }
    if (kernel.kind == KERNEL_RBF)
        return exp(-kernel.gamma * distance);
    return kernel.kind == KERNEL_LINEAR ? dot : pow(kernel.gamma * dot + 1, kernel.degree);
}
