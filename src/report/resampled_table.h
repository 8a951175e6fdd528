#pragma once

#include "features/inputs.h"
#include "features/samples.h"

/* Resampled rows in the original columns, units and labels, with a last column `synthetic`. The real rows come first,
 * in the input's order. A synthetic row has no id, and takes what was not resampled from its main parent. */
Table *resampled_table(const Dataset *dataset, const Inputs *inputs, const Samples *resampled, GError **error);
