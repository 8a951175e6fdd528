#pragma once

#include <stddef.h>

/* Pearson's r over the pairs in which neither is missing; NaN if either side is constant. */
double correlation(const double *a, const double *b, size_t count);
