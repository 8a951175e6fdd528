/* A selector chooses the columns that learners see. Adding one is a file, and a line in selectors.c. */
#pragma once

#include "base/notes.h"
#include "base/params.h"
#include "features/samples.h"

typedef struct {
    const Samples *train; /* with missing values and categories, and perhaps synthetic rows */
    const void *params;   /* the struct that the method's specs describe */
    uint64_t seed;
    Notes *notes;
} Selecting;

typedef struct {
    double step; /* a number of columns, or an iteration */
    double loss;
} CurvePoint;

typedef struct {
    Arena arena;
    size_t count;      /* at least 1 */
    uint32_t *columns; /* those chosen, best first */
    double *scores;    /* for every input column; higher is better */
    size_t curve_length;
    CurvePoint *curve; /* how the search went, for methods that search */
} Selection;

static inline void selection_free(Selection *selection)
{
    if (!selection)
        return;
    arena_clear(&selection->arena);
    g_free(selection);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Selection, selection_free)

typedef struct {
    Method method;
    const char *score_name; /* what `scores` holds, as a heading */
    const char *step_name;  /* the curve's axes, as headings; NULL if there is never a curve */
    const char *loss_name;
    Selection *(*select)(const Selecting *job, GError **error);
} Selector;

/* Every selector's Method, then NULL. */
extern const Method *const selectors[];
