/* SMOTE (Chawla, Bowyer, Hall and Kegelmeyer, 2002): new defects on the lines between neighbouring ones. */
#include "resample/smote.h"

#include "resample/methods.h"

typedef struct {
    double ratio;
    int neighbours;
} SmoteParams;

static const ParamSpec smote_params[] = {
    PARAM_RATIO(SmoteParams),
    PARAM_NEIGHBOURS(SmoteParams, "5"),
    {0},
};

bool smote_breed(Growth *growth, const Space *space, Brood brood, size_t k, size_t first, GError **error)
{
    g_auto(Arena) arena = {0};
    Rows rows = rows_pick(&arena, growth->defects, brood.members);
    Points points = points_place(&arena, space, growth->x, rows);
    Rows starts = rows_new(&arena, rows.count);
    if (!arena_ok(&arena, error))
        return false;
    for (size_t i = 0; i < rows.count; i++)
        if (brood.quotas[i])
            rows_add(&starts, i);

    Neighbours near;
    if (!neighbours_within(&arena, &points, starts, k, growth_effort(growth), &near, error))
        return false;
    growth_note_neighbours(growth, &near, k);
    for (size_t s = 0; s < starts.count; s++) {
        uint32_t a = starts.at[s];
        for (size_t made = 0; made < brood.quotas[a]; made++) {
            uint32_t b = near.rows[s * near.k + rng_below(&growth->rng, near.k)];
            blend_between(blends_at(&growth->blends, first++), brood.members.at[a], brood.members.at[b],
                          rng_uniform(&growth->rng));
        }
    }
    return true;
}

size_t *smote_deal(Growth *growth, size_t count, Rows eligible, size_t total)
{
    size_t *quotas = arena_new(&growth->arena, size_t, count);
    if (arena_ok(&growth->arena, NULL))
        for (size_t i = 0; i < total; i++)
            quotas[eligible.at[rng_below(&growth->rng, eligible.count)]]++;
    return quotas;
}

bool smote_plan(Growth *growth, const Space *space, const size_t *quotas, size_t k, GError **error)
{
    Rows all = rows_all(&growth->arena, growth->defects.count);
    if (!quotas)
        quotas = smote_deal(growth, all.count, all, growth->blends.count);
    return growth_reserve(growth, 2, error) && smote_breed(growth, space, (Brood){all, quotas}, k, 0, error);
}

double *smote_exposure(Growth *growth, const Space *space, size_t k, GError **error)
{
    double *exposure = arena_new(&growth->arena, double, growth->defects.count);
    if (!arena_ok(&growth->arena, error))
        return NULL;
    g_auto(Arena) arena = {0};
    Points all = points_place(&arena, space, growth->x, rows_all(&arena, growth->x->rows));
    Neighbours near;
    if (!neighbours_within(&arena, &all, growth->defects, k, growth_effort(growth), &near, error))
        return NULL;
    growth_note_neighbours(growth, &near, k);
    for (size_t i = 0; i < growth->defects.count; i++) {
        size_t good = 0;
        for (size_t n = 0; n < near.k; n++)
            good += growth->job->train->y[near.rows[i * near.k + n]] == 0;
        exposure[i] = (double)good / (double)near.k;
    }
    return exposure;
}

static bool plan(Growth *growth, GError **error)
{
    const SmoteParams *params = growth->job->params;
    Space space = growth_space(growth);
    return smote_plan(growth, &space, NULL, params->neighbours, error);
}

static Samples *resample(const Resampling *job, GError **error)
{
    const SmoteParams *params = job->params;
    return oversample(job, params->ratio, plan, error);
}

const Resampler smote_resampler = {
    {"smote", "Adds defects between neighbouring ones", smote_params, sizeof(SmoteParams), NULL},
    resample,
};
