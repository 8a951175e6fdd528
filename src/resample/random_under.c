/* Random under-sampling: keep a uniform sample of the good parts. */
#include "resample/classes.h"
#include "resample/methods.h"

static bool choose(const Resampling *job, Rows good, size_t wanted, bool *kept, G_GNUC_UNUSED GError **error)
{
    Rng rng = rng_stream(job->seed, 0);
    rng_draw(&rng, good.at, good.count, wanted);
    for (size_t i = 0; i < wanted; i++)
        kept[good.at[i]] = true;
    return true;
}

static Samples *resample(const Resampling *job, GError **error)
{
    const RatioParams *params = job->params;
    return undersample(job, params->ratio, choose, error);
}

const Resampler random_under_resampler = {
    {"random-under", "Drops good parts at random", ratio_params, sizeof(RatioParams), NULL},
    resample,
};
