#include "numeric/correlation.h"

#include "numeric/moments.h"

double correlation(const double *a, const double *b, size_t count)
{
    Moments of_a = {0};
    Moments of_b = {0};
    double products = 0;
    for (size_t i = 0; i < count; i++) {
        if (isnan(a[i]) || isnan(b[i]))
            continue;
        moments_add(&of_a, a[i]);
        moments_add(&of_b, b[i]);
        products += (a[i] - of_a.origin) * (b[i] - of_b.origin);
    }
    double n = (double)of_a.count;
    double spreads = moments_deviation(&of_a) * moments_deviation(&of_b);
    return spreads > 0 ? (products / n - (of_a.sum / n) * (of_b.sum / n)) / spreads : NAN;
}
