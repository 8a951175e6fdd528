#include "numeric/ordinary.h"

#include "numeric/moments.h"
#include "numeric/order.h"

enum { SAMPLE = 255, WIDTHS_BEYOND = 6, ROWS_PER_WILD = 200 };

Ordinary ordinary_of(const double *values, size_t count)
{
    Moments all = moments_of(values, count);
    if (!all.count)
        return (Ordinary){0};
    double sample[SAMPLE];
    size_t sampled = 0;
    for (size_t i = 0, filled = 0, step = all.count / SAMPLE + 1; i < count; i++)
        if (!isnan(values[i]) && filled++ % step == 0)
            sample[sampled++] = values[i];
    sort_few(sample, sampled);

    double from = sample[sampled / 20];
    double to = sample[sampled - 1 - sampled / 20];
    Moments inside = {0};
    for (size_t i = 0; i < count; i++)
        if (values[i] >= from - WIDTHS_BEYOND * (to - from) && values[i] <= to + WIDTHS_BEYOND * (to - from))
            moments_add(&inside, values[i]);
    if (from == to || all.count - inside.count > 1 + all.count / ROWS_PER_WILD)
        inside = all;
    return (Ordinary){sample[sampled / 2], sample[sampled * 3 / 4] - sample[sampled / 4], inside.low, inside.high,
                      all.count - inside.count};
}
