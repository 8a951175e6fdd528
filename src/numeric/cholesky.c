#include "numeric/cholesky.h"

#include "base/tasks.h"

#include <math.h>

enum {
    STRIP = 24,        /* columns of the factor that are found together */
    FACTOR_ROWS = 192, /* rows of a strip in one task */
    DEPTH = 512,       /* the longest stretch of a strip's rows that stays in the cache */
};

/* A pivot that has lost all but this share of its diagonal entry is rounding error. */
static const double LEAST_PIVOT = 1e-13;

/* Columns first .. end - 1 of the factor, once those before them are done. */
typedef struct {
    const Dense *a;
    size_t first, end;
} Strip;

static void subtract_earlier_columns(const Strip *strip, size_t row, size_t rows)
{
    size_t width = strip->end - strip->first;
    Dense target = dense_part(strip->a, row, strip->first, rows, width);
    for (size_t k = 0; k < strip->first; k += DEPTH) {
        size_t depth = MIN(DEPTH, strip->first - k);
        Dense pivots = dense_part(strip->a, strip->first, k, width, depth);
        for (size_t i = 0; i < rows; i += STRIP) {
            Dense own = dense_part(strip->a, row + i, k, MIN(STRIP, rows - i), depth);
            Dense part = dense_part(&target, i, 0, own.rows, width);
            SIMD_CALL(dense_add_product)(&part, -1, &own, &pivots);
        }
    }
}

/* Completes column j in rows begin .. end - 1, which lie below its pivot. */
static void eliminate(const Strip *strip, size_t j, size_t begin, size_t end)
{
    const double *pivot_row = dense_row(strip->a, j);
    double inverse = 1 / pivot_row[j];
    for (size_t i = begin; i < end; i++) {
        double *row = dense_row(strip->a, i);
        double value = row[j];
        for (size_t k = strip->first; k < j; k++)
            value -= row[k] * pivot_row[k];
        row[j] = value * inverse;
    }
}

/* An infinite pivot makes its column, and its unknown, zero. */
static void factor_diagonal(const Strip *strip)
{
    double least[STRIP];
    for (size_t j = strip->first; j < strip->end; j++)
        least[j - strip->first] = LEAST_PIVOT * dense_row(strip->a, j)[j];
    subtract_earlier_columns(strip, strip->first, strip->end - strip->first);
    for (size_t j = strip->first; j < strip->end; j++) {
        double *row = dense_row(strip->a, j);
        double pivot = row[j] - SIMD_CALL(doubles_dot)(row + strip->first, row + strip->first, j - strip->first);
        row[j] = pivot > least[j - strip->first] ? sqrt(pivot) : INFINITY;
        eliminate(strip, j, j + 1, strip->end);
    }
}

static void factor_below(void *context, size_t begin, size_t end)
{
    const Strip *strip = context;
    subtract_earlier_columns(strip, strip->end + begin, end - begin);
    for (size_t j = strip->first; j < strip->end; j++)
        eliminate(strip, j, strip->end + begin, strip->end + end);
}

void cholesky_factor(const Dense *a)
{
    for (size_t first = 0; first < a->rows; first += STRIP) {
        Strip strip = {a, first, MIN(first + STRIP, a->rows)};
        factor_diagonal(&strip);
        tasks_run_blocks(a->rows - strip.end, FACTOR_ROWS, factor_below, &strip);
    }
}

void cholesky_solve(const Dense *factor, double *b)
{
    for (size_t i = 0; i < factor->rows; i++)
        b[i] = (b[i] - SIMD_CALL(doubles_dot)(dense_row(factor, i), b, i)) / dense_row(factor, i)[i];
    for (size_t i = factor->rows; i-- > 0;) {
        b[i] /= dense_row(factor, i)[i];
        SIMD_CALL(doubles_add)(b, -b[i], dense_row(factor, i), i);
    }
}

/* Givens rotations fold the unknown's column into the later ones. */
void cholesky_drop(const Dense *factor, size_t unknown, double *spare)
{
    dense_row(factor, unknown)[unknown] = INFINITY;
    for (size_t i = unknown + 1; i < factor->rows; i++) {
        spare[i] = dense_row(factor, i)[unknown];
        dense_row(factor, i)[unknown] = 0;
    }
    for (size_t j = unknown + 1; j < factor->rows; j++) {
        double pivot = dense_row(factor, j)[j];
        if (isinf(pivot))
            continue;
        double length = sqrt(pivot * pivot + spare[j] * spare[j]);
        double cosine = pivot / length;
        double sine = spare[j] / length;
        for (size_t i = j; i < factor->rows; i++) {
            double entry = dense_row(factor, i)[j];
            dense_row(factor, i)[j] = cosine * entry + sine * spare[i];
            spare[i] = cosine * spare[i] - sine * entry;
        }
    }
}
