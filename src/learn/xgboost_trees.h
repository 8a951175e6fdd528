#pragma once

#include "learn/grove.h"

/* Adds the trees of a model that XGBoost wrote as UBJSON. A node's cover is its sum of Hessians. */
void xgboost_read_trees(const char *model, size_t size, Grove *grove);
