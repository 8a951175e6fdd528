/* Tables from files. */
#pragma once

#include "base/notes.h"
#include "table/schema.h"

/* All zero means: infer everything. */
typedef struct {
    const char *encoding; /* NULL for UTF-8 */
    const Schema *schema; /* or NULL */
    Notes *notes;         /* hears of anything skipped or assumed; or NULL */
} ReadOptions;

/* The rows of all the files, which have the same columns. `paths` ends with NULL, and "-" is standard input. */
Table *table_read(const char *const *paths, const ReadOptions *options, GError **error);
