/* Things that may make the figures look better than they are, but that only the plant can judge. */
#pragma once

#include "features/dataset.h"

typedef struct {
    Arena arena;
    GPtrArray *findings; /* sentences, then NULL */
    bool *sure_to_fail;  /* by part: it has a value with which every part fails; NULL if there is no such value */
} Suspects;

/* Adds to the dataset's own findings: results that come in runs along a counter, a measurement that is an exact sum or
 * difference of features or has wild values, and values (such as a mark on trial shots) whose parts all fail. */
bool suspects_find(Suspects *suspects, const Dataset *dataset, GError **error);

void suspects_clear(Suspects *suspects);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Suspects, suspects_clear)
