#pragma once

#include "features/samples.h"

/* Each column's F statistic against the target, by weight, in O(n d); 0 where either is constant. For a number it is
 * (n - 2) r^2 / (1 - r^2), with the mean in place of missing values. For a category, whose missing values are one
 * more level, it is that of the analysis of variance, rescaled to about the F of a number of equal significance.
 * The scores come from the arena. */
double *f_scores(Arena *arena, const Samples *samples, GError **error);
