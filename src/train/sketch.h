/* A model remembers the smallest few hashes of its training parts, which are a uniform sample of them. That identifies
 * the data, and lets `evaluate` notice when it is shown parts that the model has learned from. */
#pragma once

#include "model/model.h"

json_t *sketch_of(const Model *model, const Dataset *dataset, GError **error);

/* Estimates how many of the dataset's parts were trained on. */
bool sketch_count_known(const json_t *sketch, const Model *model, const Dataset *dataset, double *known,
                        GError **error);
