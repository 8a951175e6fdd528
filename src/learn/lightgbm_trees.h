#pragma once

#include "learn/grove.h"

/* Adds the trees of a model that LightGBM wrote as text. A node's cover is its number of rows. */
void lightgbm_read_trees(const char *model, Grove *grove);
