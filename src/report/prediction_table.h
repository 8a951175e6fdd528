/* Predictions as the table that `predict` writes. */
#pragma once

#include "model/model.h"

typedef struct {
    bool sort; /* riskiest first */
    bool only_inspect;
    char **carry; /* patterns of input columns to copy, whose text must have been kept; or NULL */
} Listing;

/* The id, then the predictions, then the carried columns, then `unfamiliar`. A list that has lost the input's order and
 * has neither id nor carried column begins with `row`, counted from 1. */
Table *prediction_table(const Model *model, const Table *input, const Predictions *predictions, const Listing *listing,
                        GError **error);

/* An array with an object for each row. */
json_t *table_to_json(const Table *table);
