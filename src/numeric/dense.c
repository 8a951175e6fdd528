#include "numeric/dense.h"

#include "base/tasks.h"

#include <math.h>

enum {
    LINE_DOUBLES = 8,
    STRIP = 24,        /* rows of a Gram matrix in one task, and columns that Cholesky's method takes at once */
    FACTOR_ROWS = 192, /* rows of the factor in one task */
    DEPTH = 512,       /* the longest stretch of a strip's rows that stays in the cache */
};

/* A pivot that has lost all but this share of its diagonal entry is rounding error. */
static const double LEAST_PIVOT = 1e-13;

Dense dense_new(Arena *arena, size_t rows, size_t columns)
{
    /* Rows an odd number of cache lines apart do not compete for one set of the cache. */
    size_t stride = (((columns + LINE_DOUBLES - 1) / LINE_DOUBLES) | 1) * LINE_DOUBLES;
    return (Dense){rows, columns, stride, arena_alloc(arena, rows, stride * sizeof(double))};
}

typedef struct {
    const Dense *gram;
    FeatureFunc features;
    const void *context;
    size_t begin;
    Dense panel;
} Gram;

static void fill_panel(void *context, size_t first, size_t end)
{
    const Gram *job = context;
    Dense part = dense_part(&job->panel, first, 0, end - first, job->panel.columns);
    job->features(job->context, first, job->begin, &part);
}

/* Strips are counted from the bottom, so that the longest start first. */
static void add_strip(void *context, size_t from_bottom, size_t to_bottom)
{
    const Gram *job = context;
    size_t first = job->gram->rows - to_bottom;
    size_t end = job->gram->rows - from_bottom;
    Dense strip = dense_part(job->gram, first, 0, end - first, end);
    Dense own = dense_part(&job->panel, first, 0, end - first, job->panel.columns);
    Dense earlier = dense_part(&job->panel, 0, 0, end, job->panel.columns);
    SIMD_CALL(dense_add_product)(&strip, 1, &own, &earlier);
}

bool dense_add_gram(const Dense *gram, size_t samples, FeatureFunc features, const void *context, GError **error)
{
    g_auto(Arena) arena = {0};
    Gram job = {gram, features, context, 0, dense_new(&arena, gram->rows, PANEL_SAMPLES)};
    if (!arena_ok(&arena, error))
        return false;
    for (; job.begin < samples; job.begin += PANEL_SAMPLES) {
        job.panel.columns = MIN(PANEL_SAMPLES, samples - job.begin);
        tasks_run_blocks(gram->rows, PANEL_FEATURES, fill_panel, &job);
        tasks_run_blocks(gram->rows, STRIP, add_strip, &job);
    }
    return true;
}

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

void dense_solve(const Dense *a, double *b)
{
    size_t n = a->rows;
    for (size_t first = 0; first < n; first += STRIP) {
        Strip strip = {a, first, MIN(first + STRIP, n)};
        factor_diagonal(&strip);
        tasks_run_blocks(n - strip.end, FACTOR_ROWS, factor_below, &strip);
    }
    for (size_t i = 0; i < n; i++)
        b[i] = (b[i] - SIMD_CALL(doubles_dot)(dense_row(a, i), b, i)) / dense_row(a, i)[i];
    for (size_t i = n; i-- > 0;) {
        b[i] /= dense_row(a, i)[i];
        SIMD_CALL(doubles_add)(b, -b[i], dense_row(a, i), i);
    }
}
