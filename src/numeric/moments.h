/* Running count, mean, spread and range of the values that are not missing. */
#pragma once

#include <math.h>
#include <stddef.h>

/* Start from {0}. Sums are taken about the first value, so 300 +- 0.0001 loses no digits. */
typedef struct {
    size_t count;
    double origin;
    double sum;
    double squares;
    double low, high;
} Moments;

static inline void moments_add(Moments *moments, double value)
{
    if (isnan(value))
        return;
    if (moments->count++ == 0)
        moments->origin = moments->low = moments->high = value;
    double offset = value - moments->origin;
    moments->sum += offset;
    moments->squares += offset * offset;
    moments->low = value < moments->low ? value : moments->low;
    moments->high = value > moments->high ? value : moments->high;
}

/* NaN with no values, like the deviation. */
static inline double moments_mean(const Moments *moments)
{
    return moments->origin + moments->sum / (double)moments->count;
}

/* Of the values themselves: the divisor is n. */
static inline double moments_deviation(const Moments *moments)
{
    double mean_offset = moments->sum / (double)moments->count;
    double variance = moments->squares / (double)moments->count - mean_offset * mean_offset;
    return variance < 0 ? 0 : sqrt(variance);
}

static inline Moments moments_of(const double *values, size_t count)
{
    Moments moments = {0};
    for (size_t i = 0; i < count; i++)
        moments_add(&moments, values[i]);
    return moments;
}

static inline Moments moments_of_floats(const float *values, size_t count)
{
    Moments moments = {0};
    for (size_t i = 0; i < count; i++)
        moments_add(&moments, values[i]);
    return moments;
}
