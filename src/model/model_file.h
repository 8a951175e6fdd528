/* Models on disk; docs/library.md gives the format. Loading runs no code and trusts nothing. */
#pragma once

#include "model/model.h"

enum { MODEL_FORMAT_VERSION = 1 };

GBytes *model_to_bytes(const Model *model, GError **error);
Model *model_from_bytes(GBytes *bytes, GError **error);

bool model_save(const Model *model, const char *path, GError **error);
Model *model_load(const char *path, GError **error);
