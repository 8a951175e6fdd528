/* What a clustering method finds. */
#pragma once

#include "numeric/panels.h"

typedef struct {
    size_t count;
    uint32_t *labels; /* for each point: its cluster, or NONE for noise */
} Clusters;
