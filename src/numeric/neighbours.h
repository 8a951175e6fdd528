/* The k nearest neighbours. In an exact search, ties go to the lower row. Results are kept in the arena. */
#pragma once

#include "numeric/search.h"

typedef struct {
    size_t k;         /* as asked, or as many as there are */
    uint32_t *rows;   /* k for each query, nearest first */
    float *distances; /* likewise */
} Neighbours;

bool neighbours_of(Arena *arena, const Points *queries, const Points *among, size_t k, Effort effort, Neighbours *found,
                   GError **error);

/* The neighbours of some of the points among the others. A point is not its own neighbour, but its duplicate is. */
bool neighbours_within(Arena *arena, const Points *points, Rows queries, size_t k, Effort effort, Neighbours *found,
                       GError **error);
