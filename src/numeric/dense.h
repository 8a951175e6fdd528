/* The linear algebra of least squares, in double precision. All of it is dot products between rows, cut into tasks by
 * size alone. */
#pragma once

#include "base/arena.h"
#include "base/simd.h"

/* A view, row by row. Of a symmetric matrix only the lower triangle counts; what lies above it may be overwritten. */
typedef struct {
    size_t rows;
    size_t columns;
    size_t stride;
    double *values;
} Dense;

static inline double *dense_row(const Dense *dense, size_t row)
{
    return dense->values + row * dense->stride;
}

static inline Dense dense_part(const Dense *dense, size_t row, size_t column, size_t rows, size_t columns)
{
    return (Dense){rows, columns, dense->stride, dense_row(dense, row) + column};
}

/* All zeros. Check the arena before using it. */
Dense dense_new(Arena *arena, size_t rows, size_t columns);

/* Writes features first .. first + panel->rows - 1 of samples begin .. begin + panel->columns - 1, a feature to a row.
 */
typedef void (*FeatureFunc)(const void *context, size_t first, size_t begin, const Dense *panel);

/* The most features, and the most samples, that a FeatureFunc is asked for at once. */
enum { PANEL_FEATURES = 32, PANEL_SAMPLES = 256 };

/* Adds f f' to the symmetric `gram`, for the feature vector f of each sample. */
bool dense_add_gram(const Dense *gram, size_t samples, FeatureFunc features, const void *context, GError **error);

/* c += scale x a b' */
SIMD_DECLARE(void, dense_add_product, (const Dense *c, double scale, const Dense *a, const Dense *b));

SIMD_DECLARE(double, doubles_dot, (const double *a, const double *b, size_t count));
SIMD_DECLARE(double, mixed_dot, (const float *a, const double *b, size_t count));

/* to += scale x from */
SIMD_DECLARE(void, doubles_add, (double *to, double scale, const double *from, size_t count));
SIMD_DECLARE(void, mixed_add, (double *to, double scale, const float *from, size_t count));
