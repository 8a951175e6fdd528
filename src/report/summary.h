/* The JSON results of the commands, as text for a quality engineer. */
#pragma once

#include "base/json.h"

/* From a model's `about`: what `train` prints, and what `show` prints. */
void page_training(GString *page, const json_t *about);
void page_model(GString *page, const json_t *about);

void page_evaluation(GString *page, const json_t *evaluation);

/* Parts of those, from the objects with the same keys. */
void page_data(GString *page, const json_t *target, const json_t *data);
void page_left_out(GString *page, const json_t *left_out);
void page_sentences(GString *page, const char *heading, const json_t *sentences);
