/* Kernels between rows and a basis of stored rows, in float32. The vector lanes run along the basis, so one row is as
 * cheap as one of many, and has the same bits. No value is missing. */
#pragma once

#include "base/simd.h"
#include "numeric/matrix.h"

typedef enum {
    KERNEL_RBF,        /* exp(-gamma |x - z|^2) */
    KERNEL_LINEAR,     /* x . z */
    KERNEL_POLYNOMIAL, /* (gamma x . z + 1)^degree */
    KERNEL_KINDS,
} KernelKind;

enum { KERNEL_MAX_DEGREE = 5 };

/* Within what float32 can hold. */
#define KERNEL_MIN_GAMMA 1e-30
#define KERNEL_MAX_GAMMA 1e30

typedef struct {
    KernelKind kind;
    int degree;
    double gamma;
} Kernel;

/* Rows laid out for the kernel loops, which run past the last to a multiple of BASIS_STEP. */
typedef struct {
    Matrix x;
    float *half_norms; /* |z|^2 / 2 */
} Basis;

enum { BASIS_STEP = 32 };

static inline size_t basis_padded(size_t rows)
{
    return (rows + BASIS_STEP - 1) / BASIS_STEP * BASIS_STEP;
}

/* Rows begin .. end - 1, where `begin` is a multiple of BASIS_STEP. */
static inline Basis basis_slice(const Basis *basis, size_t begin, size_t end)
{
    return (Basis){matrix_slice(&basis->x, begin, end), basis->half_norms + begin};
}

/* Empty, with room for `capacity` rows. Check the arena before filling it. */
Basis basis_new(Arena *arena, size_t capacity, size_t columns);

/* Replaces the basis by the listed rows of x, or by its first `count` if `rows` is NULL. */
void basis_fill(Basis *basis, const Matrix *x, const uint32_t *rows, size_t count);

/* out[i x stride + j] = k(row i of x, row j of the basis). The stride is at least the basis's padded size. */
SIMD_DECLARE(void, kernel_block,
             (const Kernel *kernel, const Matrix *x, const Basis *basis, float *out, size_t stride));

/* For each of `sums` lists of weights, out[i x sums + s] += sum over j of weight[s][j] k(row i of x, row j of the
 * basis). Each list is filled up with zeros to the basis's padded size. */
SIMD_DECLARE(void, kernel_add_sums,
             (const Kernel *kernel, const Matrix *x, const Basis *basis, const float *weights, size_t sums,
              double *out));

/* |x|^2 / 2 of each row. */
SIMD_DECLARE(void, half_norms, (const Matrix *x, float *out));
