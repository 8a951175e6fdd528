/* Rows of mixed type as points, with
 *
 *     distance^2 = sum of (standardised numeric difference)^2 + number of categories that differ.
 *
 * A missing number stands at its column's mean, and a missing category is a level of its own. Distances are squared
 * throughout this folder, except where a comment says otherwise. */
#pragma once

#include "numeric/matrix.h"
#include "numeric/rows.h"

typedef struct {
    uint32_t column;
    double centre, scale; /* for a number */
} Axis;

/* The columns that vary, numbers first. */
typedef struct {
    size_t numbers, categories;
    Axis *axes;
} Space;

/* Point by point: its numbers, then its categories' codes, where 0 is missing. A view, like a Matrix. */
typedef struct {
    size_t count;
    size_t numbers, categories;
    float *values;
} Points;

static inline size_t points_width(const Points *points)
{
    return points->numbers + points->categories;
}

static inline float *points_at(const Points *points, size_t index)
{
    return points->values + index * points_width(points);
}

static inline void points_put(const Points *points, size_t index, const float *point)
{
    memcpy(points_at(points, index), point, points_width(points) * sizeof(float));
}

/* Check the arena after each of these four. They do nothing if it has already failed. */

/* Standardises by the listed rows. */
Space space_fit(Arena *arena, const Matrix *x, Rows rows);

/* The listed rows as points. */
Points points_place(Arena *arena, const Space *space, const Matrix *x, Rows rows);

/* Zeros, of the same shape as `like`. */
Points points_new(Arena *arena, const Points *like, size_t count);

Points points_take(Arena *arena, const Points *points, Rows rows);

/* Between two points of that shape. For many at once, see panels.h. */
float points_distance(const Points *shape, const float *a, const float *b);

/* The true length of a point's numbers, and the greatest among the points. */
float point_length(const float *point, size_t numbers);
float points_longest(const Points *points);
