#include "cli/reading.h"

#include "cli/command.h"

void reading_add_options(Reading *reading, GOptionContext *context, G_GNUC_UNUSED bool reads_tables)
{
    const GOptionEntry options[] = {
        TEXT_OPTION("encoding", 0, &reading->encoding, "NAME", "The text encoding of tables (default: UTF-8)"),
        {0},
    };
    g_option_context_add_main_entries(context, options, NULL);
}

Schema *reading_schema(Reading *reading)
{
    if (!reading->schema)
        reading->schema = schema_new();
    return reading->schema;
}

Table *reading_read(Reading *reading, char **paths, Notes *notes, GError **error)
{
    ReadOptions options = {.encoding = reading->encoding, .schema = reading_schema(reading), .notes = notes};
    return table_read((const char *const *)paths, &options, error);
}
