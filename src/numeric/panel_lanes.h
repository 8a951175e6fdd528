/* The innermost loops over one panel, for *.simd.c files. */
#pragma once

#include "base/lanes.h"
#include "numeric/panels.h"

enum { PANEL_VECTORS = PANEL / LANES };

#define UNROLLED _Pragma("GCC unroll 16")

/* Adds the dot products of `count` points with a panel's. All are 16-bit numbers, two coordinates to a word, and a
 * point's words are `step` apart. */
G_ALWAYS_INLINE static inline void add_products(Ints sums[][PANEL_VECTORS], const int32_t *const *points, int count,
                                                size_t step, const int32_t *panel, size_t words)
{
    for (size_t w = 0; w < words; w++, panel += PANEL) {
        UNROLLED
        for (int p = 0; p < count; p++) {
            Ints word = points[p][w * step] + (Ints){0};
            UNROLLED
            for (int v = 0; v < PANEL_VECTORS; v++)
                sums[p][v] += pair_products(word, ints_at(panel + v * LANES));
        }
    }
}

G_ALWAYS_INLINE static inline void add_squares(Floats sums[PANEL_VECTORS], float coordinate, const float *values)
{
    UNROLLED
    for (int v = 0; v < PANEL_VECTORS; v++) {
        Floats difference = coordinate - floats_load(values + v * LANES);
        sums[v] += difference * difference;
    }
}

/* The distances from `point` to the panel that begins at `slot`. */
G_ALWAYS_INLINE static inline void panel_distances(const Panels *panels, size_t slot, const float *point,
                                                   Floats distances[PANEL_VECTORS])
{
    size_t width = panels->numbers + panels->categories;
    const float *values = panels->values + slot * width;
    Floats even[PANEL_VECTORS] = {0}; /* two sums, so that neither waits for the other */
    Floats odd[PANEL_VECTORS] = {0};
    Ints differing[PANEL_VECTORS] = {0};
    size_t paired = panels->numbers / 2 * 2;
    for (size_t c = 0; c < paired; c += 2) {
        add_squares(even, point[c], values + c * PANEL);
        add_squares(odd, point[c + 1], values + (c + 1) * PANEL);
    }
    if (paired < panels->numbers)
        add_squares(even, point[paired], values + paired * PANEL);
    for (size_t c = panels->numbers; c < width; c++) {
        UNROLLED
        for (int v = 0; v < PANEL_VECTORS; v++)
            differing[v] -= floats_load(values + c * PANEL + v * LANES) != point[c];
    }
    UNROLLED
    for (int v = 0; v < PANEL_VECTORS; v++)
        distances[v] = even[v] + odd[v] + __builtin_convertvector(differing[v], Floats);
}

/* first, first + 1, ... */
static inline Ints ints_counting(int32_t first)
{
    static const int32_t steps[PANEL] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return first + ints_at(steps);
}
