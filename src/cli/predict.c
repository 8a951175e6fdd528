#include "cli/command.h"
#include "model/model_file.h"
#include "report/page.h"
#include "report/prediction_table.h"

static struct {
    char *output;
    char *budget;
    gboolean sort;
    gboolean only_inspect;
    char **carry;
} given;

static const GOptionEntry options[] = {
    TEXT_OPTION("output", 'o', &given.output, "FILE", "Where to write the predictions (default: standard output)"),
    TEXT_OPTION("budget", 0, &given.budget, "SHARE",
                "Mark exactly this share of the batch, not by the model's threshold"),
    FLAG_OPTION("sort", &given.sort, "Riskiest first"),
    FLAG_OPTION("only-inspect", &given.only_inspect, "Only the parts to inspect"),
    LIST_OPTION("carry", &given.carry, "COLUMN", "Copy an input column to the output"),
    {0},
};

/* Blanks are scored like any others, so a dead sensor would otherwise pass unnoticed. */
static void note_blanks(const Invocation *call, const Inputs *inputs, const Table *table)
{
    for (const Input *input = inputs->items; input < inputs->items + inputs->count; input++) {
        const Column *column = input->matters ? table_find(table, input->name) : NULL;
        size_t blanks = 0;
        for (size_t row = 0; column && row < table->rows; row++)
            blanks += column_is_missing(column, row);
        double share = blanks ? (double)blanks / table->rows : 0;
        if (share > 2 * input->blank_share + 0.2)
            notes_add(call->notes, "\"%s\" matters, and is blank for %s of these parts, against %s in training.",
                      input->name, show_share(share).chars, show_share(input->blank_share).chars);
    }
}

static void note_surprises(const Invocation *call, const Model *model, const Table *table, const Predictions *said)
{
    if (model->id && !table_find(table, model->id))
        notes_add(call->notes, "%s has no column \"%s\", so the predictions have no ids.", table->source, model->id);
    if (json_is_false(json_object_get(json_object_get(model->about, "test"), "beats_chance")))
        notes_add(call->notes, "This model was not shown to beat chance.");
    note_blanks(call, model->inputs, table);
    size_t unfamiliar = 0;
    for (size_t i = 0; i < said->count; i++)
        unfamiliar += said->unfamiliar[i];
    if (unfamiliar)
        notes_add(call->notes, "Parts unlike any in training, and marked unfamiliar: %s of %s.",
                  show_count(unfamiliar).chars, show_count(said->count).chars);
}

static bool run(Invocation *call, GError **error)
{
    double budget = NAN;
    if (!parse_share("--budget", given.budget, &budget, error) || !check_output(call, given.output, error))
        return false;
    g_autoptr(Model) model = model_load(call->operands[0], error);
    Schema *schema = reading_schema(&call->reading);
    if (!model || !model_inform_schema(model, false, schema, error))
        return false;
    if (!target_has_risk(model->target) && (given.budget || given.sort || given.only_inspect))
        return FAIL(error, ERROR_USAGE,
                    "--budget, --sort and --only-inspect need risks, and this model only predicts a "
                    "measurement; train it with --limits LOW:HIGH");
    for (char **pattern = given.carry; pattern && *pattern; pattern++)
        schema_keep_text(schema, *pattern);

    g_autoptr(Table) table = command_read(call, 1, error);
    g_autoptr(Predictions) said = table ? model_predict(model, table, NULL, table->rows, error) : NULL;
    if (!said || (given.budget && !predictions_mark_share(said, budget, error)))
        return false;
    note_surprises(call, model, table, said);
    g_autoptr(Table) out =
        prediction_table(model, table, said, &(Listing){given.sort, given.only_inspect, given.carry}, error);
    return out && command_write_table(call, out, given.output, error);
}

const Command predict_command = {
    .name = "predict",
    .operands = "MODEL DATA...",
    .summary = "Score new parts, and mark those to inspect",
    .fewest_operands = 2,
    .most_operands = SIZE_MAX,
    .reads_tables = true,
    .options = options,
    .run = run,
};
