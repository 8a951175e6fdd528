/* The frame that over-samplers share. A method only plans the blends; counting, the trivial cases and writing the rows
 * are done here. */
#pragma once

#include "numeric/neighbours.h"
#include "resample/blend.h"
#include "resample/classes.h"

typedef struct {
    Arena arena;
    const Resampling *job;
    const Matrix *x;
    Rows defects, good; /* there are at least two defects */
    Rng rng;
    Blends blends; /* its count, at least 1, is given; the method fills in the rest */
} Growth;

typedef bool (*PlanBlends)(Growth *growth, GError **error);

/* All the rows, and as many synthetic defects as bring the classes to `ratio`. */
Samples *oversample(const Resampling *job, double ratio, PlanBlends plan, GError **error);

/* Makes room for blends of `each` parents. */
bool growth_reserve(Growth *growth, size_t each, GError **error);

/* The plan that copies defects at random. */
bool growth_copy(Growth *growth, GError **error);

/* The space of all the rows. Check the arena. */
Space growth_space(Growth *growth);

/* What a search for neighbours may cost. */
Effort growth_effort(Growth *growth);

/* Adds a note if there were fewer neighbours than the method asked for. */
void growth_note_neighbours(const Growth *growth, const Neighbours *found, size_t asked);

/* Divides `total` in proportion to the weights, which are not all 0, by largest remainder. Check the arena. */
size_t *apportion(Arena *arena, const double *weights, size_t count, size_t total);
