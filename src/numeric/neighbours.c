#include "numeric/neighbours.h"

#include <math.h>

typedef struct {
    Neighbours found;
    const uint32_t *selves; /* or NULL */
} Lists;

static float insert(void *context, size_t query, uint32_t row, float distance)
{
    const Lists *lists = context;
    size_t k = lists->found.k;
    uint32_t *rows = lists->found.rows + query * k;
    float *distances = lists->found.distances + query * k;
    if (lists->selves && lists->selves[query] == row)
        return distances[k - 1];
    size_t place = k - 1;
    for (; place > 0 && distances[place - 1] > distance; place--) {
        rows[place] = rows[place - 1];
        distances[place] = distances[place - 1];
    }
    rows[place] = row;
    distances[place] = distance;
    return distances[k - 1];
}

static bool find(Arena *arena, const Points *queries, const uint32_t *selves, const Points *among, size_t k,
                 Effort effort, Neighbours *found, GError **error)
{
    size_t places = queries->count * k;
    *found = (Neighbours){k, arena_new(arena, uint32_t, places), arena_new(arena, float, places)};
    if (!arena_ok(arena, error))
        return false;
    for (size_t i = 0; i < places; i++)
        found->distances[i] = INFINITY;
    Search search = {queries, INFINITY, NULL, insert, &(Lists){*found, selves}};
    return !places || points_search(among, &search, effort, error);
}

bool neighbours_of(Arena *arena, const Points *queries, const Points *among, size_t k, Effort effort, Neighbours *found,
                   GError **error)
{
    return find(arena, queries, NULL, among, MIN(k, among->count), effort, found, error);
}

bool neighbours_within(Arena *arena, const Points *points, Rows queries, size_t k, Effort effort, Neighbours *found,
                       GError **error)
{
    Points taken = points_take(arena, points, queries);
    return find(arena, &taken, queries.at, points, MIN(k, MAX(points->count, 1) - 1), effort, found, error);
}
