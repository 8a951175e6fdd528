/* What `assay select` says. */
#pragma once

#include "features/dataset.h"
#include "select/selector.h"

json_t *selection_to_json(const Selector *selector, const Selection *selection, const Dataset *dataset);

void page_selection(GString *page, const json_t *selection);
