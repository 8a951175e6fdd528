/* Borderline-SMOTE (Han, Wang and Mao, 2005): SMOTE from the defects in danger, those whose nearest rows are at least
 * half good parts but not all. */
#include "resample/methods.h"
#include "resample/smote.h"

typedef struct {
    double ratio;
    int neighbours;
    int surroundings;
} BorderlineParams;

static const ParamSpec borderline_params[] = {
    PARAM_RATIO(BorderlineParams),
    PARAM_NEIGHBOURS(BorderlineParams, "5"),
    PARAM_INT(BorderlineParams, surroundings, 2, 100, "10", "Nearest rows that say whether a defect is on the border"),
    {0},
};

static bool plan(Growth *growth, GError **error)
{
    const BorderlineParams *params = growth->job->params;
    Space space = growth_space(growth);
    Rows in_danger = rows_new(&growth->arena, growth->defects.count);
    const double *exposure = smote_exposure(growth, &space, params->surroundings, error);
    if (!exposure)
        return false;
    for (size_t i = 0; i < growth->defects.count; i++)
        if (exposure[i] >= 0.5 && exposure[i] < 1)
            rows_add(&in_danger, i);

    const size_t *quotas = NULL;
    if (in_danger.count)
        quotas = smote_deal(growth, growth->defects.count, in_danger, growth->blends.count);
    else
        notes_add(growth->job->notes, "borderline-smote found no defect on the border, and used plain SMOTE");
    return smote_plan(growth, &space, quotas, params->neighbours, error);
}

static Samples *resample(const Resampling *job, GError **error)
{
    const BorderlineParams *params = job->params;
    return oversample(job, params->ratio, plan, error);
}

const Resampler borderline_smote_resampler = {
    {"borderline-smote", "SMOTE from the defects that border on good parts", borderline_params,
     sizeof(BorderlineParams), NULL},
    resample,
};
