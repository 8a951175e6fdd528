#include "cli/command.h"
#include "report/description.h"

static bool run(Invocation *call, GError **error)
{
    g_autoptr(Table) table = command_read(call, 0, error);
    g_autoptr(Dataset) dataset = table ? dataset_new(table, &call->roles, error) : NULL;
    json_auto_t *description = dataset ? describe(dataset, error) : NULL;
    return description && command_print(call, description, page_description, error);
}

const Command describe_command = {
    .name = "describe",
    .operands = "DATA...",
    .summary = "Show what was read, column by column, and what looks wrong",
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .reads_tables = true,
    .takes_roles = true,
    .run = run,
};
