/* Finding the points within reach of a query, exactly, without working out most distances.
 *
 * A coarse copy of the numbers, in 16 bits, multiplies twice as fast as floats. Rounding moves a distance by a known
 * amount at most and categories only add to it, so the coarse distance proves most points out of reach. The others get
 * their true distance. */
#pragma once

#include "numeric/panels.h"

/* Told of a point that is nearer to the query than its reach. Returns the query's reach from then on, which may not
 * grow; 0 ends its search. Calls for one query come from one thread. */
typedef float (*Visit)(void *context, size_t query, uint32_t row, float distance);

typedef struct {
    Panels exact;
    const uint32_t *rows; /* for each slot, or NONE */
    size_t words;         /* of a coarse point, each with two coordinates */
    int32_t *coarse;      /* in panels */
    int32_t *half_norms;  /* minus half of each coarse point's squared length */
    float scale;          /* coarse steps to the unit */
} Sieve;

/* A query on its way through a sieve. */
typedef struct {
    size_t query;
    const float *point;
    const int32_t *coarse;
    int32_t norm;
    int32_t bar; /* a point may be within reach only if its dot product and half norm add up to more */
    float reach;
} Seeker;

/* A slot for each of `rows`, whose count is a multiple of PANEL and which must outlive the sieve. Check the arena. */
Sieve sieve_new(Arena *arena, const Points *points, Rows rows);

/* `coarse` is room for sieve->words. */
Seeker seeker_new(const Sieve *sieve, size_t query, const float *point, float reach, int32_t *coarse);

void seeker_set_reach(Seeker *seeker, const Sieve *sieve, float reach);

/* Visits, in order, the points of slots begin .. end - 1 that are within reach of each seeker. Both are multiples of
 * PANEL. Overwrites the list of seekers. */
SIMD_DECLARE(void, sieve_scan,
             (const Sieve *sieve, size_t begin, size_t end, Seeker **seekers, size_t count, Visit visit,
              void *context));
