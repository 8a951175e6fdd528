/* Furthest-neighbour under-sampling, as farthest-first traversal (Gonzalez, 1985): start at the most central good part,
 * and keep adding the one furthest from all those kept, so that every region keeps some. Time O(rows x kept x d). */
#include "base/tasks.h"
#include "numeric/kmeans.h"
#include "numeric/moments.h"
#include "numeric/order.h"
#include "resample/growth.h"
#include "resample/methods.h"

/* Beyond this many pairs of a row and a kept one, the traversal runs inside k-d cells of at most CELL_ROWS. */
static const double WHOLE_PAIRS = 2e8;
enum { CELL_ROWS = 4096 };

typedef struct {
    const Points *points;
    Rows good; /* the row of each point */
    bool *kept;
    size_t cell_rows;
    Rows *cells;
    size_t cell_count;
    const size_t *quotas;
} Traversal;

static size_t widest_axis(const Points *points, Rows rows)
{
    size_t widest = 0;
    double width = 0;
    for (size_t axis = 0; axis < points->numbers; axis++) {
        Moments moments = {0};
        for (size_t i = 0; i < rows.count; i += rows.count / CELL_ROWS)
            moments_add(&moments, points_at(points, rows.at[i])[axis]);
        if (moments_deviation(&moments) > width) {
            width = moments_deviation(&moments);
            widest = axis;
        }
    }
    return widest;
}

static bool sort_along_widest_axis(const Points *points, Rows rows, GError **error)
{
    g_auto(Arena) arena = {0};
    float *keys = arena_new(&arena, float, rows.count);
    size_t axis = widest_axis(points, rows);
    for (size_t i = 0; keys && points_width(points) && i < rows.count; i++)
        keys[i] = points_at(points, rows.at[i])[axis];
    Rows order = {keys ? order_ascending_floats(&arena, keys, rows.count) : NULL, rows.count};
    Rows sorted = rows_pick(&arena, rows, order);
    if (!arena_ok(&arena, error))
        return false;
    memcpy(rows.at, sorted.at, rows.count * sizeof *rows.at);
    return true;
}

static bool split_into_cells(Traversal *traversal, Rows rows, GError **error)
{
    if (rows.count <= traversal->cell_rows) {
        traversal->cells[traversal->cell_count++] = rows;
        return true;
    }
    size_t half = rows.count / 2;
    return sort_along_widest_axis(traversal->points, rows, error) &&
           split_into_cells(traversal, (Rows){rows.at, half}, error) &&
           split_into_cells(traversal, (Rows){rows.at + half, rows.count - half}, error);
}

static bool traverse(void *context, size_t cell, GError **error)
{
    const Traversal *traversal = context;
    const Points *points = traversal->points;
    Rows rows = traversal->cells[cell];
    g_auto(Arena) arena = {0};
    Panels panels = panels_new(&arena, points, rows);
    float *centre = arena_new(&arena, float, points_width(points));
    float *distances = arena_new(&arena, float, panels.slots);
    float *gaps = arena_new(&arena, float, rows.count); /* to the nearest kept row; negative for those kept */
    if (!arena_ok(&arena, error) || !points_centre(points, rows, centre, error))
        return false;

    SIMD_CALL(panels_distances)(&panels, centre, distances);
    size_t next = 0;
    for (size_t i = 0; i < rows.count; i++) {
        next = distances[i] < distances[next] ? i : next;
        gaps[i] = INFINITY;
    }
    for (size_t made = 0; made < traversal->quotas[cell]; made++) {
        traversal->kept[traversal->good.at[rows.at[next]]] = true;
        gaps[next] = -1;
        SIMD_CALL(panels_distances)(&panels, points_at(points, rows.at[next]), distances);
        float widest = -1;
        for (size_t i = 0; i < rows.count; i++) {
            gaps[i] = MIN(gaps[i], distances[i]);
            if (gaps[i] > widest) {
                widest = gaps[i];
                next = i;
            }
        }
    }
    return true;
}

static bool choose(const Resampling *job, Rows good, size_t wanted, bool *kept, GError **error)
{
    const Matrix *x = &job->train->x;
    g_auto(Arena) arena = {0};
    Space space = space_fit(&arena, x, rows_all(&arena, x->rows));
    Points points = points_place(&arena, &space, x, good);
    size_t most_cells = 2 * good.count / CELL_ROWS + 1;
    Traversal traversal = {&points, good, kept, good.count, .cells = arena_new(&arena, Rows, most_cells)};
    if ((double)good.count * (double)wanted > WHOLE_PAIRS) {
        notes_add(job->notes, "furthest-under had too many rows to compare all pairs, and worked region by region");
        traversal.cell_rows = CELL_ROWS;
    }
    Rows all = rows_all(&arena, good.count);
    double *sizes = arena_new(&arena, double, most_cells);
    if (!arena_ok(&arena, error) || !split_into_cells(&traversal, all, error))
        return false;

    for (size_t cell = 0; cell < traversal.cell_count; cell++)
        sizes[cell] = (double)traversal.cells[cell].count;
    traversal.quotas = apportion(&arena, sizes, traversal.cell_count, wanted);
    return arena_ok(&arena, error) && tasks_run(traversal.cell_count, traverse, &traversal, error);
}

static Samples *resample(const Resampling *job, GError **error)
{
    const RatioParams *params = job->params;
    return undersample(job, params->ratio, choose, error);
}

const Resampler furthest_under_resampler = {
    {"furthest-under", "Keeps the good parts that lie furthest from each other", ratio_params, sizeof(RatioParams),
     NULL},
    resample,
};
