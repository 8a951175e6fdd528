/* A resampler changes the balance of defects and good parts. Adding one is a file, and a line in resamplers.c. */
#pragma once

#include "base/notes.h"
#include "base/params.h"
#include "features/samples.h"

typedef struct {
    const Samples *train; /* real rows of both classes, with missing values and categories, on any scale */
    const void *params;   /* the struct that the method's specs describe */
    uint64_t seed;
    Notes *notes;
} Resampling;

typedef struct {
    Method method;

    /* The real rows that are kept, unchanged and in their order, then the synthetic ones. */
    Samples *(*resample)(const Resampling *job, GError **error);
} Resampler;

/* Every resampler's Method, then NULL. */
extern const Method *const resamplers[];
