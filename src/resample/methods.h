/* The entries of the table in resamplers.c. */
#pragma once

#include "resample/resampler.h"

extern const Resampler symprod_resampler, mcdc_mf_smote_resampler;
extern const Resampler smote_resampler, borderline_smote_resampler, adasyn_resampler, kmeans_smote_resampler;
extern const Resampler random_over_resampler, random_under_resampler, furthest_under_resampler;
