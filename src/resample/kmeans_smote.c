/* k-means SMOTE (Douzas, Bacao and Last, 2018): cluster all rows, and run SMOTE inside the clusters that are rich in
 * defects, most where those are sparse. */
#include "numeric/kmeans.h"
#include "resample/methods.h"
#include "resample/smote.h"

#include <math.h>

enum {
    ROUNDS = 10,
    LEAST_DEFECTS = 3,
    SPREAD_SAMPLE = 448, /* defects, which make 100,000 pairs */
};

typedef struct {
    double ratio;
    int neighbours;
    int clusters;
    double richness;
} KmeansSmoteParams;

static const ParamSpec kmeans_smote_params[] = {
    PARAM_RATIO(KmeansSmoteParams),
    PARAM_NEIGHBOURS(KmeansSmoteParams, "2"),
    PARAM_INT(KmeansSmoteParams, clusters, 1, 1000, "8", "Clusters that the rows are divided into"),
    PARAM_REAL(KmeansSmoteParams, richness, 0, 1, "0.5", "Least share of defects in a cluster that gets new ones"),
    {0},
};

/* The defects of each cluster that is rich enough. The other bins are empty. */
static bool find_rich_clusters(Growth *growth, const Space *space, Bins *rich, GError **error)
{
    const KmeansSmoteParams *params = growth->job->params;
    g_auto(Arena) arena = {0};
    Points all = points_place(&arena, space, growth->x, rows_all(&arena, growth->x->rows));
    size_t *sizes = arena_new(&arena, size_t, params->clusters);
    size_t *defects = arena_new(&arena, size_t, params->clusters);
    uint32_t *labels = arena_new(&arena, uint32_t, growth->defects.count);
    Clusters clusters;
    Points centres;
    if (!arena_ok(&arena, error) ||
        !kmeans(&arena, &all, params->clusters, ROUNDS, rng_next(&growth->rng), &clusters, &centres, error))
        return false;

    for (size_t i = 0; i < all.count; i++) {
        sizes[clusters.labels[i]]++;
        defects[clusters.labels[i]] += growth->job->train->y[i] == 1;
    }
    for (size_t i = 0; i < growth->defects.count; i++) {
        uint32_t label = clusters.labels[growth->defects.at[i]];
        bool enough = defects[label] >= LEAST_DEFECTS && defects[label] >= params->richness * sizes[label];
        labels[i] = enough ? label : NONE;
    }
    *rich = bins_new(&growth->arena, labels, growth->defects.count, clusters.count);
    return arena_ok(&growth->arena, error);
}

/* The logarithm of (mean distance)^e / m for m members, with imbalanced-learn's exponent. Check the arena. */
static double log_sparsity(Growth *growth, const Space *space, Rows members)
{
    Arena *arena = &growth->arena;
    Rows sample = rows_pick(arena, members, rows_sample(arena, members.count, SPREAD_SAMPLE, &growth->rng));
    Points points = points_place(arena, space, growth->x, rows_pick(arena, growth->defects, sample));
    const double *totals = total_distances(arena, &points, rows_all(arena, points.count));
    if (!arena_ok(arena, NULL))
        return NAN;
    double mean = 0;
    for (size_t i = 0; i < points.count; i++)
        mean += totals[i] / (double)(points.count * (points.count - 1));
    double m = (double)members.count;
    return 0.16 * pow(log(m) / log(1.6), 1.8) * log(mean) - log(m);
}

/* Whether any cluster has a weight. Check the arena. */
static bool weigh_clusters(Growth *growth, const Space *space, const Bins *rich, double *weights)
{
    double highest = -INFINITY;
    for (size_t c = 0; c < rich->count; c++) {
        Rows members = bins_rows(rich, c);
        weights[c] = members.count ? log_sparsity(growth, space, members) : -INFINITY;
        highest = fmax(highest, weights[c]);
    }
    for (size_t c = 0; c < rich->count; c++)
        weights[c] = exp(weights[c] - highest);
    return isfinite(highest);
}

static bool plan(Growth *growth, GError **error)
{
    const KmeansSmoteParams *params = growth->job->params;
    Arena *arena = &growth->arena;
    Space space = growth_space(growth);
    double *weights = arena_new(arena, double, params->clusters);
    Bins rich;
    if (!arena_ok(arena, error) || !find_rich_clusters(growth, &space, &rich, error))
        return false;
    if (!weigh_clusters(growth, &space, &rich, weights)) {
        notes_add(growth->job->notes, "kmeans-smote found no cluster rich in distinct defects, and used plain SMOTE");
        return smote_plan(growth, &space, NULL, params->neighbours, error);
    }

    const size_t *quotas = apportion(arena, weights, rich.count, growth->blends.count);
    if (!growth_reserve(growth, 2, error))
        return false;
    for (size_t c = 0, first = 0; c < rich.count; first += quotas[c++]) {
        if (!quotas[c])
            continue;
        Rows members = bins_rows(&rich, c);
        Brood brood = {members, smote_deal(growth, members.count, rows_all(arena, members.count), quotas[c])};
        if (!arena_ok(arena, error) || !smote_breed(growth, &space, brood, params->neighbours, first, error))
            return false;
    }
    return true;
}

static Samples *resample(const Resampling *job, GError **error)
{
    const KmeansSmoteParams *params = job->params;
    return oversample(job, params->ratio, plan, error);
}

const Resampler kmeans_smote_resampler = {
    {"kmeans-smote", "SMOTE inside the clusters that are rich in defects", kmeans_smote_params,
     sizeof(KmeansSmoteParams), NULL},
    resample,
};
