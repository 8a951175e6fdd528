/* The public types are the internal ones under other names: AssayModel is a Model, and AssayPredictions a Table. */
#include "assay/assay.h"

#include "base/tasks.h"
#include "io/read.h"
#include "model/model_file.h"
#include "report/prediction_table.h"
#include "train/train.h"

static void pass_on(const GError *cause, char **error)
{
    if (cause && error)
        *error = g_strdup(cause->message);
}

const char *assay_version(void)
{
    return ASSAY_VERSION;
}

void assay_set_threads(size_t threads)
{
    tasks_set_threads(threads);
}

void assay_text_free(char *text)
{
    g_free(text);
}

static Table *read_file(const char *path, const Schema *schema, Notes *notes, GError **error)
{
    return table_read((const char *[]){path, NULL}, &(ReadOptions){.schema = schema, .notes = notes}, error);
}

static Model *train_file(const char *path, const AssayTraining *given, GError **error)
{
    if (!(given->budget >= 0 && given->budget <= 1))
        return FAIL_NULL(error, ERROR_USAGE, "the budget is a share, from 0 to 1");
    char *defects[] = {(char *)given->defect, NULL};
    Roles roles = {.target = (char *)given->target,
                   .defect = given->defect ? defects : NULL,
                   .time = (char *)given->time,
                   .id = (char *)given->id,
                   .group = (char *)given->group};
    g_autoptr(Schema) schema = schema_new();
    roles_inform_schema(&roles, schema);
    g_autoptr(Recipe) recipe = recipe_load(given->recipe ? given->recipe : "auto", error);
    g_autoptr(Notes) notes = notes_new();
    g_autoptr(Table) table = recipe ? read_file(path, schema, notes, error) : NULL;
    Training training = {.recipe = recipe,
                         .rule = {RULE_BUDGET, given->budget > 0 ? given->budget : STANDARD_BUDGET},
                         .test_share = STANDARD_TEST_SHARE};
    return table ? train(table, &roles, &training, (Run){.seed = given->seed, .notes = notes}, error) : NULL;
}

AssayModel *assay_train_file(const char *path, const AssayTraining *training, char **error)
{
    g_autoptr(GError) cause = NULL;
    Model *model = train_file(path, training, &cause);
    pass_on(cause, error);
    return (AssayModel *)model;
}

AssayModel *assay_model_load(const char *path, char **error)
{
    g_autoptr(GError) cause = NULL;
    Model *model = model_load(path, &cause);
    pass_on(cause, error);
    return (AssayModel *)model;
}

bool assay_model_save(const AssayModel *model, const char *path, char **error)
{
    g_autoptr(GError) cause = NULL;
    bool saved = model_save((const Model *)model, path, &cause);
    pass_on(cause, error);
    return saved;
}

void assay_model_free(AssayModel *model)
{
    model_free((Model *)model);
}

char *assay_model_describe(const AssayModel *model)
{
    return json_dumps(((const Model *)model)->about, JSON_INDENT(2));
}

static Table *predict_file(const Model *model, const char *path, GError **error)
{
    g_autoptr(Schema) schema = schema_new();
    g_autoptr(Table) table =
        model_inform_schema(model, false, schema, error) ? read_file(path, schema, NULL, error) : NULL;
    g_autoptr(Predictions) said = table ? model_predict(model, table, NULL, table->rows, error) : NULL;
    return said ? prediction_table(model, table, said, &(Listing){0}, error) : NULL;
}

AssayPredictions *assay_predict_file(const AssayModel *model, const char *path, char **error)
{
    g_autoptr(GError) cause = NULL;
    Table *predictions = predict_file((const Model *)model, path, &cause);
    pass_on(cause, error);
    return (AssayPredictions *)predictions;
}

void assay_predictions_free(AssayPredictions *predictions)
{
    if (predictions)
        table_free((Table *)predictions);
}

size_t assay_predictions_rows(const AssayPredictions *predictions)
{
    return ((const Table *)predictions)->rows;
}

const double *assay_predictions_column(const AssayPredictions *predictions, const char *name)
{
    const Column *column = table_find((const Table *)predictions, name);
    return column ? column->numbers : NULL;
}
