#include "resample/methods.h"

const Method *const resamplers[] = {
    &symprod_resampler.method,        &mcdc_mf_smote_resampler.method,
    &smote_resampler.method,          &borderline_smote_resampler.method,
    &adasyn_resampler.method,         &kmeans_smote_resampler.method,
    &random_over_resampler.method,    &random_under_resampler.method,
    &furthest_under_resampler.method, NULL,
};
