/* What `assay describe` says of a table. */
#pragma once

#include "features/dataset.h"

json_t *describe(const Dataset *dataset, GError **error);

void page_description(GString *page, const json_t *description);
