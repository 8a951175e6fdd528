/* Features as learners see them: float32, column by column. A Matrix is a view, and is passed around freely. */
#pragma once

#include "base/arena.h"

typedef struct {
    size_t rows;
    size_t columns;
    size_t stride;    /* floats from one column to the next */
    float *values;    /* NaN is missing; every other value is finite */
    uint32_t *levels; /* per column: 0 for a number, or n for a category whose values are the codes 0 .. n - 1 */
} Matrix;

static inline float *matrix_column(const Matrix *matrix, size_t column)
{
    return matrix->values + column * matrix->stride;
}

/* Rows begin .. end - 1, sharing the values. */
static inline Matrix matrix_slice(const Matrix *matrix, size_t begin, size_t end)
{
    return (Matrix){end - begin, matrix->columns, matrix->stride, matrix->values + begin, matrix->levels};
}

/* All zeros, and all numbers. Check the arena before using the result of this function or the next. */
Matrix matrix_new(Arena *arena, size_t rows, size_t columns);

/* A copy of the listed rows, in the order listed. */
Matrix matrix_take_rows(Arena *arena, const Matrix *matrix, const uint32_t *rows, size_t count);
