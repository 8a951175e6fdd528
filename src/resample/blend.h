/* Synthetic defects, each a weighted mean of real ones. So that nothing but its position tells a synthetic row from a
 * real one, it takes from its main parent the categories, the missing cells, the weight, time, group and origin; and in
 * a column that holds only a few values, such as a count or a setting, it takes the nearest of those. */
#pragma once

#include "features/samples.h"
#include "numeric/rows.h"

typedef struct {
    uint32_t defect; /* a place in the list of defects */
    float weight;
} Parent;

typedef struct {
    size_t count;
    size_t each;     /* parents to a row, whose weights add up to 1 */
    Parent *parents; /* the main one, which is the heaviest, first */
} Blends;

static inline Parent *blends_at(const Blends *blends, size_t row)
{
    return blends->parents + row * blends->each;
}

/* The parents of a + u (b - a). */
static inline void blend_between(Parent parents[2], uint32_t a, uint32_t b, double u)
{
    bool nearer_b = u > 0.5;
    parents[nearer_b] = (Parent){a, (float)(1 - u)};
    parents[!nearer_b] = (Parent){b, (float)u};
}

/* All the rows of `train`, and then the blends. */
Samples *blends_append(const Samples *train, Rows defects, const Blends *blends, GError **error);
