#include "resample/validity.h"

#include "numeric/dbscan.h"

#include <math.h>

/* Proposals that become points at one time. */
enum { BATCH = 1 << 20 };

struct Validity {
    Arena arena;
    const Terrain *terrain;
    bool strict;
    Index *good, *defects;
    bool *good_core;
    float *clearance; /* from each defect to the nearest good core */
};

void validity_free(Validity *validity)
{
    if (!validity)
        return;
    index_free(validity->good);
    index_free(validity->defects);
    arena_clear(&validity->arena);
    g_free(validity);
}

/* A search's findings, for each query. */
typedef struct {
    const Validity *validity;
    float *reaches;
    bool *refused;
    uint32_t *clusters;
} Findings;

static float meet_good(void *context, size_t query, uint32_t row, float distance)
{
    const Findings *findings = context;
    if (findings->validity->good_core[row]) {
        findings->refused[query] = true;
        findings->reaches[query] = findings->validity->strict ? 0 : distance;
    }
    return findings->reaches[query];
}

static float meet_defect(void *context, size_t query, uint32_t row, G_GNUC_UNUSED float distance)
{
    const Findings *findings = context;
    if (findings->validity->terrain->clusters.labels[row] == findings->clusters[query]) {
        findings->refused[query] = false;
        findings->reaches[query] = 0;
    }
    return findings->reaches[query];
}

/* Only up to twice the reach, beyond which it makes no difference. */
static bool measure_clearance(Validity *validity, GError **error)
{
    const Terrain *terrain = validity->terrain;
    size_t count = terrain->defects.count;
    Findings findings = {validity, validity->clearance, arena_new(&validity->arena, bool, count), NULL};
    if (!arena_ok(&validity->arena, error))
        return false;
    for (size_t i = 0; i < count; i++)
        validity->clearance[i] = 4 * terrain->reach;
    return index_search(validity->good, &(Search){&terrain->defects, 0, findings.reaches, meet_good, &findings}, error);
}

Validity *validity_new(const Terrain *terrain, bool strict, size_t proposals, Effort effort, GError **error)
{
    g_autoptr(Validity) validity = g_new0(Validity, 1);
    validity->terrain = terrain;
    validity->strict = strict;
    validity->good_core = arena_new(&validity->arena, bool, terrain->good.count);
    validity->clearance = arena_new(&validity->arena, float, terrain->defects.count);
    if (!arena_ok(&validity->arena, error))
        return NULL;
    validity->good = index_new(&terrain->good, MAX(proposals, terrain->good.count), effort, error);
    if (!validity->good ||
        !dbscan_cores(validity->good, &terrain->good, terrain->reach, terrain->least, validity->good_core, error))
        return NULL;
    if (strict)
        return g_steal_pointer(&validity);
    validity->defects = index_new(&terrain->defects, proposals, effort, error);
    return validity->defects && measure_clearance(validity, error) ? g_steal_pointer(&validity) : NULL;
}

/* Writes the proposal's point, and returns its distance from the main parent. */
static float place(const Points *defects, const Parent parents[2], float *point)
{
    const float *main = points_at(defects, parents[0].defect);
    const float *other = points_at(defects, parents[1].defect);
    memcpy(point, main, points_width(defects) * sizeof(float));
    for (size_t c = 0; c < defects->numbers; c++)
        point[c] += parents[1].weight * (other[c] - main[c]);
    return points_distance(defects, point, main);
}

/* Takes back the refusal of each point that has a member of its cluster as near as the good core. */
static bool hear_appeals(Points *points, Rows *rows, Findings *findings, GError **error)
{
    size_t appeals = 0;
    for (size_t i = 0; i < points->count; i++) {
        if (!findings->refused[i])
            continue;
        memmove(points_at(points, appeals), points_at(points, i), points_width(points) * sizeof(float));
        rows->at[appeals] = rows->at[i];
        findings->reaches[appeals] = reach_including(findings->reaches[i]);
        findings->clusters[appeals] = findings->clusters[i];
        findings->refused[appeals++] = true;
    }
    points->count = rows->count = appeals;
    Search search = {points, 0, findings->reaches, meet_defect, findings};
    return index_search(findings->validity->defects, &search, error);
}

static bool judge_batch(const Validity *validity, const Blends *blends, Rows rows, bool *valid, GError **error)
{
    const Terrain *terrain = validity->terrain;
    g_auto(Arena) arena = {0};
    Rows doubtful = rows_new(&arena, rows.count);
    Points points = points_new(&arena, &terrain->defects, rows.count);
    Findings findings = {validity, arena_new(&arena, float, rows.count), arena_new(&arena, bool, rows.count),
                         arena_new(&arena, uint32_t, rows.count)};
    if (!arena_ok(&arena, error))
        return false;

    for (size_t i = 0; i < rows.count; i++) {
        const Parent *parents = blends_at(blends, rows.at[i]);
        float from_parent = place(&terrain->defects, parents, points_at(&points, doubtful.count));
        valid[rows.at[i]] = true;
        /* Less than half way from its parent to the parent's nearest good core, it is nearer to the parent. */
        if (!validity->strict && 4 * from_parent <= validity->clearance[parents[0].defect])
            continue;
        findings.reaches[doubtful.count] = validity->strict ? terrain->reach : fminf(terrain->reach, from_parent);
        findings.clusters[doubtful.count] = terrain->clusters.labels[parents[0].defect];
        rows_add(&doubtful, rows.at[i]);
    }
    points.count = doubtful.count;

    if (!index_search(validity->good, &(Search){&points, 0, findings.reaches, meet_good, &findings}, error))
        return false;
    if (!validity->strict && !hear_appeals(&points, &doubtful, &findings, error))
        return false;
    for (size_t i = 0; i < doubtful.count; i++)
        valid[doubtful.at[i]] = !findings.refused[i];
    return true;
}

bool validity_judge(const Validity *validity, const Blends *blends, Rows rows, bool *valid, GError **error)
{
    for (size_t first = 0; first < rows.count; first += BATCH)
        if (!judge_batch(validity, blends, (Rows){rows.at + first, MIN(BATCH, rows.count - first)}, valid, error))
            return false;
    return true;
}
