/* MCDC-MF-SMOTE (Li and Dong, 2022): cluster the defects by density, favour clusters that are large, pure and come in
 * bursts, and draw new defects between members wherever good parts do not hold the ground. Memory O(n d). */
#include "numeric/dbscan.h"
#include "numeric/order.h"
#include "resample/bursts.h"
#include "resample/growth.h"
#include "resample/methods.h"
#include "resample/validity.h"

#include <math.h>

/* A class with more rows is clustered, or counted in regions, by a sample of this size. */
enum { WHOLE_CLASS = 20000 };

static const double RADIUS_QUANTILE = 0.9;
static const float LEAST_RADIUS = 1e-9F;

/* There are about as many proposals as good parts, so testing them turns approximate sooner than other searches. */
static const double VALIDITY_PAIRS = 1e9;

typedef struct {
    double ratio;
    double radius;
    int min_points;
    double size_weight, purity_weight, burst_weight;
    int jump;
    int proposals;
    double window, step;
    int calm_defects;
    bool strict;
} McdcParams;

static const ParamSpec mcdc_params[] = {
    PARAM_RATIO(McdcParams),
    PARAM_REAL(McdcParams, radius, 0, 1e6, "0", "DBSCAN's epsilon, in deviations; 0 makes nine in ten defects cores"),
    PARAM_INT(McdcParams, min_points, 2, 100, "3", "Rows within the radius that make a core, itself included"),
    PARAM_REAL(McdcParams, size_weight, 0, 1000, "1", "How much a cluster's size counts towards its quota"),
    PARAM_REAL(McdcParams, purity_weight, 0, 1000, "1", "How much its freedom from good parts counts"),
    PARAM_REAL(McdcParams, burst_weight, 0, 1000, "1", "How much its defects in bursts count"),
    PARAM_INT(McdcParams, jump, 1, 20, "3",
              "Tries for a new defect, each half as far from its parent, before starting over"),
    PARAM_INT(McdcParams, proposals, 1, 1000, "20",
              "Tries for each row of a cluster's quota, after which it is filled with copies"),
    PARAM_REAL(McdcParams, window, 1e-3, 1e9, "600", "Seconds in a window that may hold a burst"),
    PARAM_REAL(McdcParams, step, 1e-3, 1e9, "10", "Seconds from one window to the next"),
    PARAM_INT(McdcParams, calm_defects, 0, 1e6, "3", "A window with more defects than this is a burst (minA)"),
    PARAM_BOOL(McdcParams, strict, "no", "Refuse every new defect within the radius of a core of good parts"),
    {0},
};

/* For each defect, whether it came in a burst; none did if there are no times. Check the arena. */
static const bool *find_bursts(Growth *growth)
{
    const McdcParams *params = growth->job->params;
    const double *time = growth->job->train->time;
    if (!time) {
        notes_add(growth->job->notes, "mcdc-mf-smote had no time column, so bursts played no part");
        return arena_new(&growth->arena, bool, growth->defects.count);
    }
    double *times = arena_new(&growth->arena, double, growth->defects.count);
    if (!times)
        return NULL;
    for (size_t i = 0; i < growth->defects.count; i++)
        times[i] = time[growth->defects.at[i]];
    Windows windows = {INFINITY, params->window, params->step, params->calm_defects};
    for (size_t i = 0; i < growth->x->rows; i++)
        windows.start = fmin(windows.start, time[i]);
    return bursts_mark(&growth->arena, times, growth->defects.count, windows);
}

static bool choose_reach(const McdcParams *params, const Points *defects, float *reach, GError **error)
{
    float distance = (float)(params->radius * params->radius);
    if (params->radius == 0) {
        g_auto(Arena) arena = {0};
        float *furthest = arena_new(&arena, float, defects->count);
        Rows all = rows_all(&arena, defects->count);
        Neighbours near;
        if (!neighbours_within(&arena, defects, all, params->min_points - 1, (Effort){0}, &near, error))
            return false;
        for (size_t i = 0; i < all.count; i++)
            furthest[i] = near.distances[(i + 1) * near.k - 1];
        const uint32_t *order = order_ascending_floats(&arena, furthest, all.count);
        if (!arena_ok(&arena, error))
            return false;
        distance = furthest[order[(size_t)ceil(RADIUS_QUANTILE * (double)all.count) - 1]];
    }
    *reach = reach_including(fmaxf(distance, LEAST_RADIUS * LEAST_RADIUS));
    return true;
}

/* Check the arena. */
static Rows sample_of(Growth *growth, const Points *class)
{
    if (class->count > WHOLE_CLASS)
        notes_add(growth->job->notes, "mcdc-mf-smote formed or weighed its clusters on a sample of %d rows of a class",
                  WHOLE_CLASS);
    return rows_sample(&growth->arena, class->count, WHOLE_CLASS, &growth->rng);
}

static bool cluster_defects(Growth *growth, Terrain *terrain, GError **error)
{
    Arena *arena = &growth->arena;
    size_t count = terrain->defects.count;
    Rows sampled = sample_of(growth, &terrain->defects);
    Points sample = points_take(arena, &terrain->defects, sampled);
    bool *core = arena_new(arena, bool, sample.count);
    terrain->core = arena_new(arena, bool, count);
    terrain->clusters = (Clusters){1, arena_new(arena, uint32_t, count)};
    Clusters found;
    if (!arena_ok(arena, error) || !choose_reach(growth->job->params, &sample, &terrain->reach, error) ||
        !dbscan(arena, &sample, terrain->reach, terrain->least, &found, core, error))
        return false;

    if (!found.count) {
        notes_add(growth->job->notes, "mcdc-mf-smote found no cluster of defects, and treated them all as one");
        memset(terrain->core, true, count);
        return true;
    }
    terrain->clusters.count = found.count;
    for (size_t i = 0; i < sample.count; i++) {
        terrain->core[sampled.at[i]] = core[i];
        terrain->clusters.labels[sampled.at[i]] = found.labels[i];
    }
    return sample.count == count ||
           dbscan_attach(&terrain->defects, terrain->reach, terrain->core, terrain->clusters.labels, error);
}

typedef struct {
    const Terrain *terrain;
    Rows cores;      /* cluster by cluster, so that a good part meets each cluster's in one run */
    uint32_t *after; /* for each good part, 1 + the last cluster that counted it */
    int *counts;
} Census;

static float count_intruder(void *context, size_t query, uint32_t row, G_GNUC_UNUSED float distance)
{
    const Census *census = context;
    uint32_t cluster = census->terrain->clusters.labels[census->cores.at[row]];
    if (census->after[query] != cluster + 1)
        g_atomic_int_inc(&census->counts[cluster]);
    census->after[query] = cluster + 1;
    return census->terrain->reach;
}

/* D: for each cluster, the good parts within reach of its cores. */
static bool count_intruders(Growth *growth, const Terrain *terrain, const Bins *members, double *intruders,
                            GError **error)
{
    Arena *arena = &growth->arena;
    Points good = points_take(arena, &terrain->good, sample_of(growth, &terrain->good));
    Census census = {terrain, rows_new(arena, terrain->defects.count), arena_new(arena, uint32_t, good.count),
                     arena_new(arena, int, members->count)};
    for (size_t i = 0; census.cores.at && i < members->starts[members->count]; i++)
        if (terrain->core[members->rows[i]])
            rows_add(&census.cores, members->rows[i]);
    Points cores = points_take(arena, &terrain->defects, census.cores);
    Search search = {&good, terrain->reach, NULL, count_intruder, &census};
    if (!arena_ok(arena, error) || !points_search(&cores, &search, (Effort){0}, error))
        return false;
    for (size_t c = 0; c < members->count; c++)
        intruders[c] = census.counts[c] * (double)terrain->good.count / (double)good.count;
    return true;
}

/* Adds beta x each cluster's share of a term, and returns whether that was anything. */
static bool add_shares(double *weights, double beta, const double *term, size_t count)
{
    double total = 0;
    for (size_t c = 0; c < count; c++)
        total += term[c];
    for (size_t c = 0; total > 0 && c < count; c++)
        weights[c] += beta * term[c] / total;
    return beta * total > 0;
}

/* W = b1 N / sum N + b2 Q / sum Q + b3 S / sum S, for N members, S of them in bursts, and Q = N^2 / (N + D). */
static const double *weigh_clusters(Growth *growth, const Terrain *terrain, const Bins *members, GError **error)
{
    const McdcParams *params = growth->job->params;
    size_t count = members->count;
    const bool *burst = find_bursts(growth);
    double *intruders = arena_new(&growth->arena, double, count);
    double *sizes = arena_new(&growth->arena, double, count);
    double *purities = arena_new(&growth->arena, double, count);
    double *bursts = arena_new(&growth->arena, double, count);
    double *weights = arena_new(&growth->arena, double, count);
    if (!arena_ok(&growth->arena, error) || (count > 1 && !count_intruders(growth, terrain, members, intruders, error)))
        return NULL;
    for (size_t c = 0; c < count; c++) {
        Rows rows = bins_rows(members, c);
        sizes[c] = (double)rows.count;
        purities[c] = sizes[c] * sizes[c] / (sizes[c] + intruders[c]);
        for (size_t i = 0; i < rows.count; i++)
            bursts[c] += burst[rows.at[i]];
    }
    bool weighed = add_shares(weights, params->size_weight, sizes, count);
    weighed |= add_shares(weights, params->purity_weight, purities, count);
    weighed |= add_shares(weights, params->burst_weight, bursts, count);
    return weighed ? weights : sizes;
}

/* The blends that are still to be found. */
typedef struct {
    const Bins *members;
    Rows rows;
    uint32_t *cluster_of; /* each blend */
    size_t *allowances;   /* of proposals, for each cluster */
} Pending;

/* a + u (b - a) for two members, with u below `furthest`; or a copy of one, once the cluster has used its allowance. */
static void propose(Growth *growth, Pending *pending, double furthest)
{
    size_t proposed = 0;
    bool copied = false;
    for (size_t i = 0; i < pending->rows.count; i++) {
        uint32_t row = pending->rows.at[i];
        uint32_t cluster = pending->cluster_of[row];
        Rows members = bins_rows(pending->members, cluster);
        size_t a = rng_below(&growth->rng, members.count);
        size_t b = a;
        if (pending->allowances[cluster]) {
            pending->allowances[cluster]--;
            b = (a + 1 + rng_below(&growth->rng, members.count - 1)) % members.count;
            pending->rows.at[proposed++] = row;
        } else {
            copied = true;
        }
        double u = furthest * rng_uniform(&growth->rng);
        blend_between(blends_at(&growth->blends, row), members.at[a], members.at[b], u);
    }
    pending->rows.count = proposed;
    if (copied)
        notes_add(growth->job->notes, "mcdc-mf-smote found too few places clear of good parts, and copied defects");
}

static bool fill_quotas(Growth *growth, const Terrain *terrain, const Bins *members, const size_t *quotas,
                        GError **error)
{
    const McdcParams *params = growth->job->params;
    Arena *arena = &growth->arena;
    size_t count = growth->blends.count;
    Pending pending = {members, rows_all(arena, count), arena_new(arena, uint32_t, count),
                       arena_new(arena, size_t, members->count)};
    bool *valid = arena_new(arena, bool, count);
    if (!growth_reserve(growth, 2, error))
        return false;
    for (size_t c = 0, row = 0; c < members->count; c++) {
        pending.allowances[c] = params->proposals * quotas[c];
        for (size_t i = 0; i < quotas[c]; i++)
            pending.cluster_of[row++] = c;
    }

    Effort effort = growth_effort(growth);
    effort.pairs = VALIDITY_PAIRS;
    g_autoptr(Validity) validity = validity_new(terrain, params->strict, count, effort, error);
    if (!validity)
        return false;
    for (int halvings = 0; pending.rows.count; halvings = (halvings + 1) % params->jump) {
        propose(growth, &pending, ldexp(1, -halvings));
        if (!validity_judge(validity, &growth->blends, pending.rows, valid, error))
            return false;
        Rows judged = pending.rows;
        pending.rows.count = 0;
        for (size_t i = 0; i < judged.count; i++)
            if (!valid[judged.at[i]])
                rows_add(&pending.rows, judged.at[i]);
    }
    return true;
}

static bool plan(Growth *growth, GError **error)
{
    const McdcParams *params = growth->job->params;
    Arena *arena = &growth->arena;
    Space space = growth_space(growth);
    Terrain terrain = {
        .defects = points_place(arena, &space, growth->x, growth->defects),
        .good = points_place(arena, &space, growth->x, growth->good),
        .least = params->min_points,
    };
    if (!cluster_defects(growth, &terrain, error))
        return false;
    Bins members = bins_new(arena, terrain.clusters.labels, terrain.defects.count, terrain.clusters.count);
    const double *weights = weigh_clusters(growth, &terrain, &members, error);
    if (!weights)
        return false;
    return fill_quotas(growth, &terrain, &members, apportion(arena, weights, members.count, growth->blends.count),
                       error);
}

static Samples *resample(const Resampling *job, GError **error)
{
    const McdcParams *params = job->params;
    return oversample(job, params->ratio, plan, error);
}

const Resampler mcdc_mf_smote_resampler = {
    {"mcdc-mf-smote", "Grows dense clusters of defects, most those that come in bursts, away from good parts",
     mcdc_params, sizeof(McdcParams), NULL},
    resample,
};
