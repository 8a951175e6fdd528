#include "resample/methods.h"

const Method *const resamplers[] = {
    &random_under_resampler.method,
    NULL,
};
