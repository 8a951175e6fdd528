#include "base/rng.h"

#include <math.h>

double rng_normal(Rng *rng)
{
    double radius = sqrt(-2 * log(rng_uniform(rng)));
    return radius * cos(2 * M_PI * rng_uniform(rng));
}

void rng_draw(Rng *rng, uint32_t *items, size_t count, size_t wanted)
{
    for (size_t i = 0; i < wanted && i + 1 < count; i++) {
        size_t pick = i + rng_below(rng, count - i);
        uint32_t item = items[pick];
        items[pick] = items[i];
        items[i] = item;
    }
}
