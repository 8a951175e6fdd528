/* Bursts: stretches of time with unusually many defects. */
#pragma once

#include "base/arena.h"

/* Windows are [start + j x step, start + j x step + length), in seconds. */
typedef struct {
    double start; /* no later than any time */
    double length, step;
    size_t calm; /* a window with more defects than this is hot */
} Windows;

/* For each of the defects' times, whether it is in a hot window. Time O(count). Check the arena. */
bool *bursts_mark(Arena *arena, const double *times, size_t count, Windows windows);
