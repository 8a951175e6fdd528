#include "numeric/kmeans.h"

#include "numeric/neighbours.h"

#include <math.h>

/* The sample has this many points, and this many more for each cluster. */
enum { SAMPLE_BASE = 2048, SAMPLE_EACH = 48 };

static bool commonest_code(const Points *points, Rows rows, size_t axis, float *commonest, GError **error)
{
    float highest = 0;
    for (size_t i = 0; i < rows.count; i++)
        highest = MAX(highest, points_at(points, rows.at[i])[axis]);
    g_auto(Arena) arena = {0};
    uint32_t *counts = arena_new(&arena, uint32_t, (size_t)highest + 1);
    if (!arena_ok(&arena, error))
        return false;
    size_t best = 0;
    for (size_t i = 0; i < rows.count; i++) {
        size_t code = (uint32_t)points_at(points, rows.at[i])[axis];
        if (++counts[code] > counts[best])
            best = code;
    }
    *commonest = (float)best;
    return true;
}

bool points_centre(const Points *points, Rows rows, float *centre, GError **error)
{
    g_autofree double *sums = g_new0(double, points->numbers + 1);
    for (size_t i = 0; i < rows.count; i++)
        for (size_t c = 0; c < points->numbers; c++)
            sums[c] += points_at(points, rows.at[i])[c];
    for (size_t c = 0; c < points->numbers; c++)
        centre[c] = (float)(sums[c] / (double)rows.count);
    for (size_t c = points->numbers; c < points_width(points); c++)
        if (!commonest_code(points, rows, c, &centre[c], error))
            return false;
    return true;
}

/* Each seed is drawn with a chance in proportion to its distance from the nearest earlier one. */
static bool draw_seeds(const Points *points, size_t wanted, Rng *rng, Points *centres, GError **error)
{
    g_auto(Arena) arena = {0};
    Panels panels = panels_new(&arena, points, rows_all(&arena, points->count));
    float *distances = arena_new(&arena, float, panels.slots);
    float *nearest = arena_new(&arena, float, points->count);
    if (!arena_ok(&arena, error))
        return false;

    size_t pick = rng_below(rng, points->count);
    for (centres->count = 0; centres->count < wanted && pick < points->count; centres->count++) {
        points_put(centres, centres->count, points_at(points, pick));
        SIMD_CALL(panels_distances)(&panels, points_at(points, pick), distances);
        double total = 0;
        for (size_t i = 0; i < points->count; i++) {
            nearest[i] = centres->count ? MIN(nearest[i], distances[i]) : distances[i];
            total += nearest[i];
        }
        double left = total * rng_uniform(rng);
        for (pick = 0; pick < points->count && left >= nearest[pick]; pick++)
            left -= nearest[pick];
    }
    return true;
}

static bool move_centres(const Points *points, const Points *centres, bool *moved, GError **error)
{
    g_auto(Arena) arena = {0};
    Neighbours nearest;
    if (!neighbours_of(&arena, points, centres, 1, (Effort){0}, &nearest, error))
        return false;
    Bins bins = bins_new(&arena, nearest.rows, points->count, centres->count);
    size_t values = centres->count * points_width(centres);
    const float *before = arena_copy(&arena, centres->values, values);
    if (!arena_ok(&arena, error))
        return false;
    for (size_t cluster = 0; cluster < centres->count; cluster++) {
        Rows members = bins_rows(&bins, cluster);
        if (members.count && !points_centre(points, members, points_at(centres, cluster), error))
            return false;
    }
    *moved = memcmp(before, centres->values, values * sizeof(float)) != 0;
    return true;
}

bool kmeans(Arena *arena, const Points *points, size_t wanted, size_t most_rounds, uint64_t seed, Clusters *clusters,
            Points *centres, GError **error)
{
    g_auto(Arena) scratch = {0};
    Rng rng = rng_stream(seed, 0);
    Rows sampled = rows_sample(&scratch, points->count, SAMPLE_BASE + SAMPLE_EACH * wanted, &rng);
    Points sample = points_take(&scratch, points, sampled);
    *centres = points_new(arena, points, wanted);
    if (!arena_ok(&scratch, error) || !arena_ok(arena, error) || !draw_seeds(&sample, wanted, &rng, centres, error))
        return false;

    bool moved = true;
    for (size_t round = 0; round < most_rounds && moved; round++)
        if (!move_centres(&sample, centres, &moved, error))
            return false;

    Neighbours nearest;
    if (!neighbours_of(arena, points, centres, 1, (Effort){0}, &nearest, error))
        return false;
    *clusters = (Clusters){centres->count, nearest.rows};
    return true;
}
