#include "numeric/dense.h"

#include "base/lanes.h"

/* Twelve sums, three rows of a and one of b fill the sixteen registers of AVX2. */
enum { WIDTH = LANES / 2, A_ROWS = 3, B_ROWS = 4 };

typedef double Doubles __attribute__((vector_size(SIMD_BYTES)));

static inline Doubles load(const double *from)
{
    Doubles values;
    memcpy(&values, from, sizeof values);
    return values;
}

/* The sum of the lanes, and of the products from `begin` on that filled no whole vector. */
static inline double finish_dot(Doubles sums, const double *a, const double *b, size_t begin, size_t count)
{
    double sum = 0;
    for (int lane = 0; lane < WIDTH / 2; lane++)
        sum += sums[lane] + sums[lane + WIDTH / 2];
    for (size_t k = begin; k < count; k++)
        sum += a[k] * b[k];
    return sum;
}

double SIMD_NAME(doubles_dot)(const double *a, const double *b, size_t count)
{
    Doubles even = {0};
    Doubles odd = {0};
    size_t k = 0;
    for (; k + 2 * WIDTH <= count; k += 2 * WIDTH) {
        even += load(a + k) * load(b + k);
        odd += load(a + k + WIDTH) * load(b + k + WIDTH);
    }
    return finish_dot(even + odd, a, b, k, count);
}

void SIMD_NAME(doubles_add)(double *to, double scale, const double *from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] += scale * from[i];
}

double SIMD_NAME(mixed_dot)(const float *a, const double *b, size_t count)
{
    double sums[2 * LANES] = {0};
    size_t k = 0;
    for (; k + G_N_ELEMENTS(sums) <= count; k += G_N_ELEMENTS(sums))
        for (size_t lane = 0; lane < G_N_ELEMENTS(sums); lane++)
            sums[lane] += a[k + lane] * b[k + lane];
    double sum = 0;
    for (size_t lane = 0; lane < G_N_ELEMENTS(sums); lane++)
        sum += sums[lane] + (k + lane < count ? a[k + lane] * b[k + lane] : 0);
    return sum;
}

void SIMD_NAME(mixed_add)(double *to, double scale, const float *from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] += scale * from[i];
}

/* A tile that hangs over an edge repeats the last row, and drops those sums. */
static void add_tile(const Dense *c, double scale, const Dense *a, size_t i, const Dense *b, size_t j)
{
    const double *a_rows[A_ROWS];
    const double *b_rows[B_ROWS];
    for (int r = 0; r < A_ROWS; r++)
        a_rows[r] = dense_row(a, MIN(i + r, a->rows - 1));
    for (int s = 0; s < B_ROWS; s++)
        b_rows[s] = dense_row(b, MIN(j + s, b->rows - 1));

    Doubles sums[A_ROWS][B_ROWS] = {0};
    size_t k = 0;
    for (; k + WIDTH <= a->columns; k += WIDTH)
        for (int s = 0; s < B_ROWS; s++)
            for (int r = 0; r < A_ROWS; r++)
                sums[r][s] += load(a_rows[r] + k) * load(b_rows[s] + k);

#pragma GCC unroll 3
    for (int r = 0; r < A_ROWS; r++)
#pragma GCC unroll 4
        for (int s = 0; s < B_ROWS; s++)
            if (i + r < a->rows && j + s < b->rows)
                dense_row(c, i + r)[j + s] += scale * finish_dot(sums[r][s], a_rows[r], b_rows[s], k, a->columns);
}

void SIMD_NAME(dense_add_product)(const Dense *c, double scale, const Dense *a, const Dense *b)
{
    for (size_t j = 0; j < b->rows; j += B_ROWS)
        for (size_t i = 0; i < a->rows; i += A_ROWS)
            add_tile(c, scale, a, i, b, j);
}
