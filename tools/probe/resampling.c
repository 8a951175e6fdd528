/* Neighbours, DBSCAN, resamplers and selectors for Python. */
#include "numeric/dbscan.h"
#include "numeric/neighbours.h"
#include "probe.h"
#include "resample/resampler.h"
#include "select/selector.h"

static Points points_of(Arena *arena, const Samples *samples)
{
    Rows all = rows_all(arena, samples->x.rows);
    Space space = space_fit(arena, &samples->x, all);
    return points_place(arena, &space, &samples->x, all);
}

bool probe_neighbours(const Samples *samples, uint32_t *queries, size_t count, size_t k, double pairs, uint32_t *rows,
                      float *distances)
{
    g_auto(Arena) arena = {0};
    Points points = points_of(&arena, samples);
    Neighbours near;
    if (!neighbours_within(&arena, &points, (Rows){queries, count}, k, (Effort){.pairs = pairs}, &near, probe_error()))
        return false;
    memcpy(rows, near.rows, count * near.k * sizeof *rows);
    memcpy(distances, near.distances, count * near.k * sizeof *distances);
    return true;
}

bool probe_dbscan(const Samples *samples, double radius, size_t least, uint32_t *labels, bool *core)
{
    g_auto(Arena) arena = {0};
    Points points = points_of(&arena, samples);
    Clusters clusters;
    if (!dbscan(&arena, &points, reach_including(radius * radius), least, &clusters, core, probe_error()))
        return false;
    memcpy(labels, clusters.labels, points.count * sizeof *labels);
    return true;
}

Samples *probe_resample(const Params *params, const Samples *train, uint64_t seed)
{
    return ((const Resampler *)params->method)
        ->resample(&(Resampling){train, params->values, seed, NULL}, probe_error());
}

size_t probe_resampled_rows(const Samples *samples)
{
    return samples->x.rows;
}

void probe_resampled_read(const Samples *samples, float *x, uint32_t *origin)
{
    memcpy(x, samples->x.values, samples->x.rows * samples->x.columns * sizeof *x);
    memcpy(origin, samples->origin, samples->x.rows * sizeof *origin);
}

/* How many columns it wrote; 0 on failure. */
size_t probe_chosen_columns(const Params *params, const Samples *train, uint64_t seed, uint32_t *columns)
{
    Selecting job = {train, params->values, seed, NULL};
    g_autoptr(Selection) selection = ((const Selector *)params->method)->select(&job, probe_error());
    if (!selection)
        return 0;
    memcpy(columns, selection->columns, selection->count * sizeof *columns);
    return selection->count;
}
