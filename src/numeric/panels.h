/* Points laid out for vector instructions: PANEL of them side by side, coordinate after coordinate. */
#pragma once

#include "base/simd.h"
#include "numeric/points.h"

enum { PANEL = 16 };

/* In place of a row number or a label: there is none. */
#define NONE UINT32_MAX

typedef struct {
    size_t slots; /* a multiple of PANEL */
    size_t numbers, categories;
    float *values;
} Panels;

static inline size_t whole_panels(size_t count)
{
    return (count + PANEL - 1) / PANEL * PANEL;
}

/* Where a slot's first value is, if each slot has `width` of them. The next is PANEL further on. */
static inline size_t panel_offset(size_t slot, size_t width)
{
    return slot / PANEL * PANEL * width + slot % PANEL;
}

/* A slot for each listed point. Those listed as NONE, and those that fill the last panel, hold zeros. Check the arena.
 */
Panels panels_new(Arena *arena, const Points *points, Rows rows);

/* The distance from `point` to each slot. */
SIMD_DECLARE(void, panels_distances, (const Panels *panels, const float *point, float *distances));

/* The sum of the true distances, not their squares, from `point` to slots begin .. end - 1. `begin` starts a panel. */
SIMD_DECLARE(double, panels_total_distance, (const Panels *panels, const float *point, size_t begin, size_t end));

/* For each point, the sum of its true distances to the listed points. Check the arena. */
double *total_distances(Arena *arena, const Points *points, Rows to);
