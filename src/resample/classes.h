/* The two classes of a resampler's rows, and the frame that under-samplers share. */
#pragma once

#include "numeric/rows.h"
#include "resample/resampler.h"

/* Every resampler has this parameter. */
#define PARAM_RATIO(Struct)                                                                                            \
    PARAM_REAL(Struct, ratio, 0, 100, "1", "Defects wanted for each good part; 0 changes nothing")

/* The parameters of a method that has no others. */
typedef struct {
    double ratio;
} RatioParams;
extern const ParamSpec ratio_params[];

typedef struct {
    Rows defects, good; /* ascending, and neither is empty */
} Classes;

bool classes_find(Arena *arena, const Resampling *job, Classes *classes, GError **error);

/* Sets `kept` at `wanted` of the good rows, which is at least one and fewer than all. */
typedef bool (*ChooseGood)(const Resampling *job, Rows good, size_t wanted, bool *kept, GError **error);

/* Every defect, and as many good parts as bring the classes to `ratio`. */
Samples *undersample(const Resampling *job, double ratio, ChooseGood choose, GError **error);
