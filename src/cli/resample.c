#include "cli/workbench.h"
#include "report/page.h"
#include "report/resampled_table.h"
#include "resample/resampler.h"

static struct {
    char *output;
    char *method;
    char **settings;
} given;

static const GOptionEntry options[] = {
    TEXT_OPTION("output", 'o', &given.output, "FILE", "Where to write the table (default: standard output)"),
    TEXT_OPTION("method", 0, &given.method, "NAME", "The resampler; `assay methods` lists them"),
    LIST_OPTION("set", &given.settings, "KEY=VALUE", "A parameter of the method, such as ratio=0.5"),
    {0},
};

static void note_counts(const Invocation *call, const Samples *resampled)
{
    size_t defects = samples_count_defects(resampled);
    size_t synthetic = resampled->x.rows - resampled->real_rows;
    notes_add(call->notes, "The table has %s good parts and %s defects, of which %s are synthetic.",
              show_count(resampled->x.rows - defects).chars, show_count(defects).chars, show_count(synthetic).chars);
    notes_add(call->notes,
              "Any test on a resampled table flatters the model. To train, give `assay train` the original "
              "table and --set resample.method=%s.",
              given.method);
}

static bool run(Invocation *call, GError **error)
{
    if (call->roles.id)
        schema_keep_text(reading_schema(&call->reading), call->roles.id);
    g_auto(Workbench) bench = {0};
    if (!check_output(call, given.output, error) ||
        !workbench_init(&bench, call, resamplers, "resampler", given.method, given.settings, error))
        return false;
    if (bench.samples->goal != GOAL_PASS_FAIL)
        return FAIL(error, ERROR_DATA, "column \"%s\" is a measurement, and only pass/fail results can be resampled",
                    call->roles.target);

    const Resampler *resampler = (const Resampler *)bench.params->method;
    g_autoptr(Samples) resampled =
        resampler->resample(&(Resampling){bench.samples, bench.params->values, call->seed, call->notes}, error);
    g_autoptr(Table) table = resampled ? resampled_table(bench.dataset, bench.inputs, resampled, error) : NULL;
    if (!table)
        return false;
    note_counts(call, resampled);
    return command_write_table(call, table, given.output, error);
}

const Command resample_command = {
    .name = "resample",
    .operands = "DATA...",
    .summary = "Write a table with defects and good parts in balance",
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .reads_tables = true,
    .takes_roles = true,
    .options = options,
    .run = run,
};
