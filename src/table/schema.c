#include "table/schema.h"

#include "table/calendar.h"

struct Schema {
    json_t *stated;  /* [pattern, key, value] for each fact, in order */
    json_t *trained; /* name: reading */
};

Schema *schema_new(void)
{
    Schema *schema = g_new0(Schema, 1);
    schema->stated = json_array();
    return schema;
}

void schema_free(Schema *schema)
{
    if (!schema)
        return;
    json_decref(schema->stated);
    json_decref(schema->trained);
    g_free(schema);
}

void schema_set(Schema *schema, const char *pattern, const char *key, json_t *value)
{
    json_array_append_new(schema->stated, json_pack("[sso]", pattern, key, value));
}

void schema_set_type(Schema *schema, const char *pattern, ColumnType type)
{
    schema_set(schema, pattern, "type", json_string(column_type_name(type)));
}

void schema_keep_text(Schema *schema, const char *pattern)
{
    schema_set(schema, pattern, "text", json_true());
}

/* Lists add up; any other value replaces the one before. */
static void add_fact(json_t *facts, const char *key, const json_t *value)
{
    if (json_array_extend(json_object_get(facts, key), (json_t *)value))
        json_object_set_new(facts, key, json_deep_copy(value));
}

json_t *schema_stated(const Schema *schema, const Table *table, const Column *column)
{
    json_t *facts = json_object();
    for (int exact = 0; schema && exact <= 1; exact++) {
        size_t i = 0;
        const json_t *fact = NULL;
        json_array_foreach (schema->stated, i, fact) {
            const char *pattern = json_string_value(json_array_get(fact, 0));
            if (g_str_equal(pattern, column->name) == exact && pattern_matches(table, pattern, column))
                add_fact(facts, json_string_value(json_array_get(fact, 1)), json_array_get(fact, 2));
        }
    }
    return facts;
}

json_t *schema_trained(const Schema *schema)
{
    return schema ? schema->trained : NULL;
}

static void capture_column(json_t *captured, const Table *table, const char *name)
{
    const Column *column = table_find(table, name);
    if (!column || json_object_get(captured, name))
        return;
    json_t *reading = json_deep_copy(column->reading);
    json_object_set_new(reading, "type", json_string(column_type_name(column->type)));
    json_object_set_new(captured, name, reading);
    size_t i = 0;
    const json_t *used = NULL;
    json_array_foreach (json_object_get(reading, "uses"), i, used)
        capture_column(captured, table, json_string_value(used));
}

json_t *schema_capture(const Table *table, const char *const *names)
{
    json_t *captured = json_object();
    for (; *names; names++)
        capture_column(captured, table, *names);
    return captured;
}

static bool is_sound(json_t *reading)
{
    const char *type = "";
    const char *format = NULL;
    if (json_unpack(reading, "{ss s?s}", "type", &type, "time_format", &format))
        return false;
    return span_is_any(span_of(type), "number|category|time") && (!format || time_format_is_valid(format));
}

bool schema_restore(Schema *schema, const json_t *captured, GError **error)
{
    if (!json_is_object(captured))
        return FAIL(error, ERROR_MODEL, "the model does not say how its table was read; train it again");
    json_auto_t *columns = json_deep_copy(captured);
    const char *name = NULL;
    json_t *reading = NULL;
    json_object_foreach (columns, name, reading)
        if (!is_sound(reading))
            return FAIL(error, ERROR_MODEL, "the model's account of column \"%s\" is damaged; train it again", name);
    if (schema->trained)
        json_object_update_missing(schema->trained, columns);
    else
        schema->trained = json_incref(columns);
    return true;
}
