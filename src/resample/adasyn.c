/* ADASYN (He, Bai, Garcia and Li, 2008): SMOTE, with each defect's quota in proportion to the good parts among its
 * nearest rows. */
#include "resample/methods.h"
#include "resample/smote.h"

typedef struct {
    double ratio;
    int neighbours;
} AdasynParams;

static const ParamSpec adasyn_params[] = {
    PARAM_RATIO(AdasynParams),
    PARAM_INT(AdasynParams, neighbours, 1, 100, "5",
              "Nearest rows that set a quota, and nearest defects to blend with"),
    {0},
};

static bool plan(Growth *growth, GError **error)
{
    const AdasynParams *params = growth->job->params;
    Space space = growth_space(growth);
    const double *exposure = smote_exposure(growth, &space, params->neighbours, error);
    if (!exposure)
        return false;
    bool any_exposed = false;
    for (size_t i = 0; i < growth->defects.count; i++)
        any_exposed |= exposure[i] > 0;

    const size_t *quotas = NULL;
    if (any_exposed)
        quotas = apportion(&growth->arena, exposure, growth->defects.count, growth->blends.count);
    else
        notes_add(growth->job->notes, "adasyn found no good part near any defect, and used plain SMOTE");
    return smote_plan(growth, &space, quotas, params->neighbours, error);
}

static Samples *resample(const Resampling *job, GError **error)
{
    const AdasynParams *params = job->params;
    return oversample(job, params->ratio, plan, error);
}

const Resampler adasyn_resampler = {
    {"adasyn", "SMOTE, most from the defects with most good parts around them", adasyn_params, sizeof(AdasynParams),
     NULL},
    resample,
};
