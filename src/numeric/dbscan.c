#include "numeric/dbscan.h"

typedef struct {
    float reach;
    size_t least;
    uint32_t *counts;
} Counting;

static float count_point(void *context, size_t query, G_GNUC_UNUSED uint32_t row, G_GNUC_UNUSED float distance)
{
    const Counting *counting = context;
    return ++counting->counts[query] < counting->least ? counting->reach : 0;
}

bool dbscan_cores(const Index *index, const Points *points, float reach, size_t least, bool *core, GError **error)
{
    g_auto(Arena) arena = {0};
    Counting counting = {reach, least, arena_new(&arena, uint32_t, points->count)};
    if (!arena_ok(&arena, error) || !index_search(index, &(Search){points, reach, NULL, count_point, &counting}, error))
        return false;
    for (size_t i = 0; i < points->count; i++)
        core[i] = counting.counts[i] >= least;
    return true;
}

/* A search in which some points take the labels of others. */
typedef struct {
    Rows takers, givers;
    uint32_t *labels;
    bool nearest; /* or else any giver within reach will do */
} Handover;

static float take_label(void *context, size_t query, uint32_t row, float distance)
{
    const Handover *handover = context;
    handover->labels[handover->takers.at[query]] = handover->labels[handover->givers.at[row]];
    return handover->nearest ? distance : 0;
}

/* `takers` are the points of handover.takers. */
static bool hand_over(const Points *points, const Points *takers, float reach, Handover handover, GError **error)
{
    g_auto(Arena) arena = {0};
    Points givers = points_take(&arena, points, handover.givers);
    return arena_ok(&arena, error) &&
           points_search(&givers, &(Search){takers, reach, NULL, take_label, &handover}, (Effort){0}, error);
}

/* Grows each cluster breadth first. Every core still waiting asks whether the newest members reach it, and stops at the
 * first that does; so no pair is compared twice, and where most points are neighbours few are compared at all. */
static bool link_cores(const Points *points, float reach, const bool *core, Clusters *clusters, GError **error)
{
    g_auto(Arena) arena = {0};
    Rows waiting = rows_marked(&arena, core, points->count, true);
    Points waiting_points = points_take(&arena, points, waiting);
    Rows newest = rows_new(&arena, waiting.count);
    if (!arena_ok(&arena, error))
        return false;

    while (waiting.count) {
        if (!newest.count)
            clusters->labels[waiting.at[0]] = clusters->count++;
        else if (!hand_over(points, &waiting_points, reach, (Handover){waiting, newest, clusters->labels, false},
                            error))
            return false;

        size_t waited = waiting.count;
        waiting.count = newest.count = 0;
        for (size_t i = 0; i < waited; i++) {
            uint32_t row = waiting.at[i];
            if (clusters->labels[row] != NONE) {
                rows_add(&newest, row);
            } else {
                points_put(&waiting_points, waiting.count, points_at(points, row));
                rows_add(&waiting, row);
            }
        }
        waiting_points.count = waiting.count;
    }
    return true;
}

bool dbscan_attach(const Points *points, float reach, const bool *core, uint32_t *labels, GError **error)
{
    g_auto(Arena) arena = {0};
    Rows cores = rows_marked(&arena, core, points->count, true);
    Rows others = rows_marked(&arena, core, points->count, false);
    Points takers = points_take(&arena, points, others);
    if (!arena_ok(&arena, error))
        return false;
    for (size_t i = 0; i < others.count; i++)
        labels[others.at[i]] = NONE;
    return hand_over(points, &takers, reach, (Handover){others, cores, labels, true}, error);
}

bool dbscan(Arena *arena, const Points *points, float reach, size_t least, Clusters *clusters, bool *core,
            GError **error)
{
    *clusters = (Clusters){0, arena_new(arena, uint32_t, points->count)};
    if (!arena_ok(arena, error))
        return false;
    for (size_t i = 0; i < points->count; i++)
        clusters->labels[i] = NONE;
    g_autoptr(Index) index = index_new(points, points->count, (Effort){0}, error);
    return index && dbscan_cores(index, points, reach, least, core, error) &&
           link_cores(points, reach, core, clusters, error) &&
           dbscan_attach(points, reach, core, clusters->labels, error);
}
