#include "cli/workbench.h"
#include "report/selection.h"

static struct {
    char *method;
    char **settings;
} given;

static const GOptionEntry options[] = {
    TEXT_OPTION("method", 0, &given.method, "NAME", "The selector; `assay methods` lists them"),
    LIST_OPTION("set", &given.settings, "KEY=VALUE", "A parameter of the method"),
    {0},
};

static bool run(Invocation *call, GError **error)
{
    g_auto(Workbench) bench = {0};
    if (!workbench_init(&bench, call, selectors, "selector", given.method, given.settings, error))
        return false;
    const Selector *selector = (const Selector *)bench.params->method;
    g_autoptr(Selection) selection =
        selector->select(&(Selecting){bench.samples, bench.params->values, call->seed, call->notes}, error);
    json_auto_t *result = selection ? selection_to_json(selector, selection, bench.dataset) : NULL;
    return result && command_print(call, result, page_selection, error);
}

const Command select_command = {
    .name = "select",
    .operands = "DATA...",
    .summary = "Choose the columns that predict the target",
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .reads_tables = true,
    .takes_roles = true,
    .options = options,
    .run = run,
};
