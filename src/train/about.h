/* What a model says about itself: the JSON that `train` and `show` print. docs/commands.md lists its fields. */
#pragma once

#include "metrics/threshold.h"
#include "model/model.h"
#include "train/recipe.h"

typedef struct {
    const Dataset *dataset;
    const Recipe *recipe;
    Rule rule;
    uint64_t seed;
    Notes *notes;
    json_t *members;
    json_t *trials;
    size_t held_out_splits; /* 0 if the outcomes are cross-validated */
    const Outcomes *outcomes;
} Account;

/* Sets the model's `about`, `schema` and `id`. */
bool model_add_account(Model *model, const Account *account, GError **error);

/* How the parts were counted and ordered, and the columns that are not features with their reasons. */
json_t *dataset_to_json(const Dataset *dataset);
json_t *left_out_to_json(const Dataset *dataset);
