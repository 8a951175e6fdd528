/* A `test` object, from figures_to_json, as text. */
#pragma once

#include "base/json.h"

/* Two lines: whether the model beats chance, and what it achieves. `others` is NULL, or the test without the parts that
 * were sure to fail. */
void page_verdict(GString *page, const json_t *test, const json_t *others);

/* The second of those lines alone. */
void page_achievement(GString *page, const json_t *test, const char *prefix);

/* Every figure, with its interval and the baseline. */
void page_figures(GString *page, const json_t *test);
