/* From the model's inputs to the columns that one learner sees: imputing, scaling and coding categories. A transform
 * is fitted on a fold's training rows and stored beside the form that was trained on its output. */
#pragma once

#include "features/samples.h"

typedef enum {
    CODING_NATIVE,   /* missing values stay, and so do categories of up to NATIVE_LEVELS levels */
    CODING_STANDARD, /* all numbers, none missing: mean 0 and deviation 1, or 0 and 1 for a category's level */
    CODING_UNIT,     /* all numbers, none missing, from 0 to 1 */
} Coding;

/* Codes and "missing" fit in a byte. */
enum { NATIVE_LEVELS = 254 };

typedef enum {
    TERM_COPY,   /* the input as it is */
    TERM_SCALED, /* (input - centre) x scale, clipped to low .. high; a missing input gives `fill` */
    TERM_LEVEL,  /* 1 where the category has the code `other`, or is missing if `other` is its number of levels */
    TERM_LOOKUP, /* lookups[other + code]; a missing category gives `fill` */
    TERM_KINDS,
} TermKind;

/* One output column. Stored in model files as it is. */
typedef struct {
    uint32_t kind;
    uint32_t input;
    uint32_t other;
    float centre, scale;
    float low, high;
    float fill;
} Term;

typedef struct {
    Arena arena;
    size_t term_count;
    Term *terms;
    size_t lookup_count;
    float *lookups;
} Transform;

/* Fits a transform of the listed input columns (all, if `inputs` is NULL), and returns through `coded` the training
 * rows as the learner should see them. `coded` shares arrays with `train`, which must outlive it. */
Transform *transform_fit(const Samples *train, Coding coding, const uint32_t *inputs, size_t input_count, uint64_t seed,
                         Samples **coded, GError **error);

void transform_free(Transform *transform);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Transform, transform_free)

/* The transformed rows: in the arena, which must be checked, or x itself where the transform changes nothing. */
Matrix transform_view(const Transform *transform, const Matrix *x, Arena *arena);

/* Whether a loaded transform stays within matrices of this shape, and within its own lookups. */
bool transform_suits(const Transform *transform, const Matrix *x);

/* Sets read[c] for each input column that it reads. */
void transform_mark_inputs(const Transform *transform, bool *read);
