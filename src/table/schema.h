/* What is known about columns before they are read: from the user's options, or from a model, which stores how its
 * training table was read. Whatever a schema leaves open, the reader infers. Patterns are as in table_match. */
#pragma once

#include "base/json.h"
#include "table/table.h"

typedef struct Schema Schema;

Schema *schema_new(void);
void schema_free(Schema *schema);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Schema, schema_free)

void schema_set_type(Schema *schema, const char *pattern, ColumnType type);

/* Makes column_text work for these columns. This is never stored. */
void schema_keep_text(Schema *schema, const char *pattern);

/* Everything needed to read the named columns of tomorrow's file as they were read in `table`. `names` ends with NULL.
 */
json_t *schema_capture(const Table *table, const char *const *names);

/* Takes on what schema_capture returned, trusting nothing in it. What the schema already says wins. */
bool schema_restore(Schema *schema, const json_t *captured, GError **error);
