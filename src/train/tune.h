/* Grid search, on the training rows only. Stages are searched one after another, each over all combinations of its own
 * parameters with the earlier stages' best fixed: a member by its own out-of-fold predictions, and anything else by the
 * whole recipe's. If some members are `if-chosen`, the members are then chosen too. */
#pragma once

#include "train/fit.h"

/* The recipe with the best settings applied. Appends every trial to `trials`, unless that is NULL. */
Recipe *tune(const Lesson *lesson, const Recipe *recipe, Run run, json_t *trials, GError **error);

bool recipe_is_tunable(const Recipe *recipe);
