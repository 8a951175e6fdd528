/* The options that say how to read tables, which every command shares. */
#pragma once

#include "io/read.h"

typedef struct {
    char *encoding;
    Schema *schema;
} Reading;

/* --encoding is accepted by every command; the rest only where `reads_tables`. */
void reading_add_options(Reading *reading, GOptionContext *context, bool reads_tables);

/* For roles and models to add what they know, before the table is read. */
Schema *reading_schema(Reading *reading);

Table *reading_read(Reading *reading, char **paths, Notes *notes, GError **error);
