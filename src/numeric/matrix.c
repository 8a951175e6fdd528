#include "numeric/matrix.h"

Matrix matrix_new(Arena *arena, size_t rows, size_t columns)
{
    return (Matrix){
        .rows = rows,
        .columns = columns,
        .stride = rows,
        .values = arena_alloc(arena, rows, columns * sizeof(float)),
        .levels = arena_new(arena, uint32_t, columns),
    };
}

Matrix matrix_take_rows(Arena *arena, const Matrix *matrix, const uint32_t *rows, size_t count)
{
    Matrix taken = matrix_new(arena, count, matrix->columns);
    if (!arena_ok(arena, NULL))
        return taken;
    for (size_t c = 0; c < matrix->columns; c++) {
        const float *from = matrix_column(matrix, c);
        float *to = matrix_column(&taken, c);
        for (size_t i = 0; i < count; i++)
            to[i] = from[rows[i]];
        taken.levels[c] = matrix->levels[c];
    }
    return taken;
}
