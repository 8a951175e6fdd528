/* Whole files. The path "-" is standard input or output. */
#pragma once

#include "base/error.h"

/* A regular file is mapped; anything else is read to its end. */
GBytes *file_read(const char *path, GError **error);

/* A regular file is replaced whole or not at all, and keeps its permissions. Pipes and devices are written to. */
bool file_write(const char *path, const void *bytes, size_t size, GError **error);

/* What a message calls the path. */
const char *file_display_name(const char *path);
