#include "numeric/kernels.h"

enum { CACHE_LINE_FLOATS = 16 };

Basis basis_new(Arena *arena, size_t capacity, size_t columns)
{
    /* Columns an odd number of cache lines apart do not compete for one set of the cache. */
    Basis basis = {
        .x = matrix_new(arena, basis_padded(capacity) + CACHE_LINE_FLOATS, columns),
        .half_norms = arena_new(arena, float, basis_padded(capacity)),
    };
    basis.x.rows = 0;
    return basis;
}

void basis_fill(Basis *basis, const Matrix *x, const uint32_t *rows, size_t count)
{
    basis->x.rows = count;
    for (size_t c = 0; c < x->columns; c++) {
        const float *from = matrix_column(x, c);
        float *to = matrix_column(&basis->x, c);
        for (size_t i = 0; i < count; i++)
            to[i] = from[rows ? rows[i] : i];
    }
    SIMD_CALL(half_norms)(&basis->x, basis->half_norms);
}
