/* Sorting by radix, in O(n). Equal keys keep their order, and NaN comes last. */
#pragma once

#include "base/arena.h"

/* The indexes 0 .. count - 1, from the lowest key or from the highest. NULL if the arena fails. */
uint32_t *order_ascending(Arena *arena, const double *keys, size_t count);
uint32_t *order_descending(Arena *arena, const double *keys, size_t count);
uint32_t *order_ascending_floats(Arena *arena, const float *keys, size_t count);

/* The indexes 0 .. count - 1 as they come. */
uint32_t *order_identity(Arena *arena, size_t count);

/* Sorts a short list that has no NaN in place, with no allocation to fail. */
void sort_few(double *values, size_t count);
