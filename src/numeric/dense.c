#include "numeric/dense.h"

#include "base/tasks.h"

enum {
    LINE_DOUBLES = 8,
    STRIP = 48, /* rows of a Gram matrix in one task */
};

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
