/* The range of a list of readings, less the odd wild one: a typing error, or a sensor's code for no reading. */
#pragma once

#include <stddef.h>

typedef struct {
    double median;
    double spread;    /* between the quartiles */
    double low, high; /* of the ordinary values */
    size_t wild;      /* how many lie outside that */
} Ordinary;

/* Missing values are skipped; with no others, all is 0. A value is wild if it lies beyond the middle 90% by six times
 * their width, unless so many do that they are part of the process. The median and quartiles come from an even sample.
 */
Ordinary ordinary_of(const double *values, size_t count);
