#include "support/plant.h"

#include "base/text.h"
#include "io/read.h"
#include "support/check.h"

static const char QUICK_RECIPE[] = "[lightgbm]\ntrees=60\nleaves=6\nmin_leaf=10\npatience=20\n[elastic-net]\n";

static Part simulate_part(const Plant *plant, size_t number)
{
    Part part = {.number = number, .rng = rng_stream(plant->seed, number)};
    for (size_t c = 0; c < G_N_ELEMENTS(part.x); c++)
        part.x[c] = rng_normal(&part.rng);
    part.machine = rng_below(&part.rng, 4);
    double effect = part.x[0] + 0.7 * part.x[1] + 0.5 * fabs(part.x[2]) + (part.machine == 3) - 0.65;
    part.size = plant->no_signal ? 1.5 * rng_normal(&part.rng) : effect + 0.7 * rng_normal(&part.rng);
    part.defect = part.size > 1.8;
    return part;
}

const char *plant_file(Plant plant)
{
    g_autoptr(GString) csv = g_string_new(plant.added);
    g_string_append(csv, "x0,x1,x2,x3,machine,result\n");
    for (size_t number = 0; number < plant.parts; number++) {
        Part part = simulate_part(&plant, number);
        if (plant.add)
            plant.add(&part, csv);
        for (size_t c = 0; c < G_N_ELEMENTS(part.x); c++)
            g_string_append_printf(csv, "%s,", number_text(part.x[c]).chars);
        g_string_append_printf(csv, "M%zu,%s\n", part.machine,
                               plant.measured ? number_text(part.size).chars
                               : part.defect  ? "NG"
                                              : "OK");
    }
    static int files;
    g_autofree char *name = g_strdup_printf("plant-%d.csv", ++files);
    return scratch_file(name, csv->str);
}

static Table *read_as(const char *path, const Schema *schema)
{
    g_autoptr(GError) error = NULL;
    Table *table = table_read((const char *[]){path, NULL}, &(ReadOptions){.schema = schema}, &error);
    assert_no_error(error);
    return table;
}

Table *read_with_roles(const char *path, Roles *roles)
{
    roles->target = roles->target ? roles->target : "result";
    g_autoptr(Schema) schema = schema_new();
    roles_inform_schema(roles, schema);
    return read_as(path, schema);
}

Model *try_to_train(const char *path, Order order, GError **error)
{
    g_autoptr(Table) table = read_with_roles(path, &order.roles);
    g_autoptr(Recipe) recipe = recipe_parse("test", order.recipe ? order.recipe : QUICK_RECIPE, error);
    bool has_rule = order.rule.kind != RULE_BUDGET || order.rule.value > 0;
    Training training = {.recipe = recipe,
                         .rule = has_rule ? order.rule : (Rule){RULE_BUDGET, 0.2},
                         .test_share = order.cross_validate ? 0 : STANDARD_TEST_SHARE,
                         .tune = order.tune};
    return recipe ? train(table, &order.roles, &training, (Run){.seed = order.seed}, error) : NULL;
}

Model *train_on(const char *path, Order order)
{
    g_autoptr(GError) error = NULL;
    Model *model = try_to_train(path, order, &error);
    assert_no_error(error);
    return model;
}

Predictions *predict_on(const Model *model, const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Schema) schema = schema_new();
    assert_true(model_inform_schema(model, false, schema, NULL));
    g_autoptr(Table) table = read_as(path, schema);
    Predictions *predictions = model_predict(model, table, NULL, table->rows, &error);
    assert_no_error(error);
    return predictions;
}

const json_t *json_at(const json_t *json, const char *path)
{
    g_auto(GStrv) steps = g_strsplit(path, ".", -1);
    for (char **step = steps; *step; step++)
        json = json_is_array(json) ? json_array_get(json, g_ascii_strtoull(*step, NULL, 10))
                                   : json_object_get(json, *step);
    return json;
}

double number_at(const json_t *json, const char *path)
{
    const json_t *value = json_at(json, path);
    return json_is_number(value)    ? json_number_value(value)
           : json_is_boolean(value) ? (double)json_is_true(value)
                                    : NAN;
}

const char *text_at(const json_t *json, const char *path)
{
    const char *text = json_string_value(json_at(json, path));
    return text ? text : "";
}

const char *reason_left_out(const json_t *about, const char *column)
{
    const json_t *list = json_object_get(about, "left_out");
    for (size_t i = 0; i < json_array_size(list); i++)
        if (g_str_equal(text_at(json_array_get(list, i), "name"), column))
            return text_at(json_array_get(list, i), "reason");
    return "";
}

double share_marked(const Predictions *predictions)
{
    size_t marked = 0;
    for (size_t i = 0; i < predictions->count; i++)
        marked += predictions->inspect[i];
    return (double)marked / predictions->count;
}
