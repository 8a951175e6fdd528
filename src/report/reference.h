/* The reference of methods and parameters, drawn from their declarations. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* Every method, or those called `name`. */
json_t *reference_of_methods(const char *name, GError **error);

/* As Markdown, which reads well in a terminal too. docs/parameters.md is this page. */
void page_methods(GString *page, const json_t *reference);
