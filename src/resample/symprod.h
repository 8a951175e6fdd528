/* SyMProD's choice of the defects to grow from, apart from the random blending so that it can be checked. */
#pragma once

#include "resample/growth.h"

typedef struct {
    Rows defects;    /* places in the list of defects; at least two */
    Points points;   /* of those */
    double *chances; /* adding up to 1 */
} Seeds;

/* The job's parameters are SyMProD's. The seeds are kept in the growth's arena. */
bool symprod_seeds(Growth *growth, Seeds *seeds, GError **error);
