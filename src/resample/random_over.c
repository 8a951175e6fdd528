/* Random over-sampling: copy defects, drawn with replacement. */
#include "resample/growth.h"
#include "resample/methods.h"

static Samples *resample(const Resampling *job, GError **error)
{
    const RatioParams *params = job->params;
    return oversample(job, params->ratio, growth_copy, error);
}

const Resampler random_over_resampler = {
    {"random-over", "Copies defects at random", ratio_params, sizeof(RatioParams), NULL},
    resample,
};
