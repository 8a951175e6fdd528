#include "numeric/panels.h"

#include "base/tasks.h"

enum { PACKING_BLOCK = 4096, SUMMING_BLOCK = 128, CACHED_SLOTS = 256 };

typedef struct {
    const Points *points;
    Rows rows;
    Panels panels;
    double *totals;
} Work;

static void pack(void *context, size_t begin, size_t end)
{
    const Work *work = context;
    size_t width = points_width(work->points);
    for (size_t slot = begin; slot < end; slot++) {
        if (work->rows.at[slot] == NONE)
            continue;
        const float *point = points_at(work->points, work->rows.at[slot]);
        float *values = work->panels.values + panel_offset(slot, width);
        for (size_t c = 0; c < width; c++)
            values[c * PANEL] = point[c];
    }
}

Panels panels_new(Arena *arena, const Points *points, Rows rows)
{
    size_t slots = whole_panels(rows.count);
    Panels panels = {slots, points->numbers, points->categories, points_new(arena, points, slots).values};
    if (arena_ok(arena, NULL))
        tasks_run_blocks(rows.count, PACKING_BLOCK, pack, &(Work){points, rows, panels, NULL});
    return panels;
}

static void add_up(void *context, size_t begin, size_t end)
{
    const Work *work = context;
    for (size_t first = 0; first < work->rows.count; first += CACHED_SLOTS) {
        size_t last = MIN(first + CACHED_SLOTS, work->rows.count);
        for (size_t i = begin; i < end; i++)
            work->totals[i] += SIMD_CALL(panels_total_distance)(&work->panels, points_at(work->points, i), first, last);
    }
}

double *total_distances(Arena *arena, const Points *points, Rows to)
{
    Work work = {points, to, panels_new(arena, points, to), arena_new(arena, double, points->count)};
    if (arena_ok(arena, NULL))
        tasks_run_blocks(points->count, SUMMING_BLOCK, add_up, &work);
    return work.totals;
}
