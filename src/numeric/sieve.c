#include "numeric/sieve.h"

#include "base/tasks.h"

#include <math.h>

enum { ROUNDING_BLOCK = 4096 };

/* No coarse point is longer than this before rounding, so that no sum overflows. */
static const float RADIUS = 16000;

static int32_t rounded(float value)
{
    return (int32_t)(value + copysignf(0.5F, value));
}

/* Writes words `step` apart, and returns the squared length. */
static int32_t coarsen(const float *point, size_t numbers, float scale, int32_t *words, size_t step)
{
    int32_t norm = 0;
    for (size_t c = 0; c < numbers; c += 2) {
        int32_t low = rounded(point[c] * scale);
        int32_t high = c + 1 < numbers ? rounded(point[c + 1] * scale) : 0;
        words[c / 2 * step] = high * 0x10000 + (low & 0xffff);
        norm += low * low + high * high;
    }
    return norm;
}

typedef struct {
    const Points *points;
    Sieve *sieve;
} Rounding;

static void coarsen_slots(void *context, size_t begin, size_t end)
{
    const Points *points = ((Rounding *)context)->points;
    const Sieve *sieve = ((Rounding *)context)->sieve;
    for (size_t slot = begin; slot < end; slot++) {
        int32_t *words = sieve->coarse + panel_offset(slot, sieve->words);
        uint32_t row = sieve->rows[slot];
        int32_t norm =
            row == NONE ? INT32_MAX : coarsen(points_at(points, row), points->numbers, sieve->scale, words, PANEL);
        sieve->half_norms[slot] = -(norm / 2);
    }
}

Sieve sieve_new(Arena *arena, const Points *points, Rows rows)
{
    size_t words = (points->numbers + 1) / 2;
    Sieve sieve = {
        .exact = panels_new(arena, points, rows),
        .rows = rows.at,
        .words = words,
        .coarse = arena_alloc(arena, rows.count, words * sizeof(int32_t)),
        .half_norms = arena_new(arena, int32_t, rows.count),
    };
    if (!arena_ok(arena, NULL))
        return sieve;
    sieve.scale = RADIUS / fmaxf(points_longest(points), 1e-6F);
    tasks_run_blocks(rows.count, ROUNDING_BLOCK, coarsen_slots, &(Rounding){points, &sieve});
    return sieve;
}

Seeker seeker_new(const Sieve *sieve, size_t query, const float *point, float reach, int32_t *coarse)
{
    /* A query from outside the points' ball is drawn in to its surface, which brings it nearer to every one of them. */
    float length = point_length(point, sieve->exact.numbers);
    float scale = length * sieve->scale > RADIUS ? RADIUS / length : sieve->scale;
    Seeker seeker = {query, point, coarse, .norm = coarsen(point, sieve->exact.numbers, scale, coarse, 1)};
    seeker_set_reach(&seeker, sieve, reach);
    return seeker;
}

void seeker_set_reach(Seeker *seeker, const Sieve *sieve, float reach)
{
    /* Rounding both points moves each coordinate's difference by a step at most. The rest is for floats' own error. */
    double coarse_reach = 1.001 * (sieve->scale * sqrtf(reach) + sqrtf(sieve->exact.numbers)) + 1;
    double bar = (seeker->norm - coarse_reach * coarse_reach) / 2 - 1;
    seeker->reach = reach;
    seeker->bar = reach > 0 ? (int32_t)MAX(bar, -1e9) : INT32_MAX;
}
