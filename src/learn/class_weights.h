#pragma once

#include "features/samples.h"

/* Each row's weight, scaled so that both classes have half of the total. A measurement, or a lone class, keeps its
 * weights. NULL if the arena fails. */
float *balanced_weights(Arena *arena, const Samples *samples);
