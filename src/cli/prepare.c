#include "base/file.h"
#include "cli/command.h"

static struct {
    char *output;
    char *steps;
} given;

static const GOptionEntry options[] = {
    TEXT_OPTION("output", 'o', &given.output, "FILE", "Where to write the table (default: standard output)"),
    TEXT_OPTION("save-steps", 0, &given.steps, "FILE", "Also write these steps to a file, for --steps"),
    {0},
};

/* The files that steps read are inputs as much as the operands are. */
static bool check_outputs(const Invocation *call, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)call->operands);
    for (const Step *step = (const Step *)call->reading.steps->data; step->name; step++)
        if (g_str_equal(step->name, "join") || g_str_equal(step->name, "signals"))
            g_strv_builder_add(builder, step->value);
    g_auto(GStrv) inputs = g_strv_builder_end(builder);
    Invocation whole = {.operands = inputs};
    return check_output(&whole, given.output, error) && check_output(&whole, given.steps, error);
}

static bool run(Invocation *call, GError **error)
{
    call->reading.assembles = true;
    /* Whether --- is a result or the lack of one is for the command that reads our table to judge. */
    schema_set(reading_schema(&call->reading), "*", "dashes", json_true());
    g_autoptr(Table) table = check_outputs(call, error) ? command_read(call, 0, error) : NULL;
    if (!table || !command_write_table(call, table, given.output, error))
        return false;
    g_autoptr(GString) steps = reading_steps_text(&call->reading);
    return !given.steps || file_write(given.steps, steps->str, steps->len, error);
}

const Command prepare_command = {
    .name = "prepare",
    .operands = "DATA...",
    .summary = "Assemble one clean table from exports, lab sheets and sensor curves",
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .reads_tables = true,
    .options = options,
    .more_options = assembly_options,
    .run = run,
};
