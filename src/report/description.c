#include "report/description.h"

#include "features/suspects.h"
#include "numeric/moments.h"
#include "report/page.h"
#include "report/summary.h"
#include "train/about.h"

static json_t *describe_column(const Table *table, const Column *column)
{
    size_t missing = 0;
    for (size_t row = 0; row < table->rows; row++)
        missing += column_is_missing(column, row);
    json_t *json = json_pack("{s:s, s:s, s:I}", "name", column->name, "type", column_type_name(column->type), "missing",
                             (json_int_t)missing);
    if (column->type == COLUMN_CATEGORY) {
        json_object_set_new(json, "levels", json_integer((json_int_t)column->level_count));
    } else if (missing < table->rows) {
        Moments moments = moments_of(column->numbers, table->rows);
        json_object_update_new(json, json_pack("{s:o, s:f, s:f}", "mean", json_maybe(moments_mean(&moments)), "minimum",
                                               moments.low, "maximum", moments.high));
    }
    return json;
}

json_t *describe(const Dataset *dataset, GError **error)
{
    g_auto(Suspects) suspects = {0};
    if (!suspects_find(&suspects, dataset, error))
        return NULL;
    const Table *table = dataset->table;
    json_t *columns = json_array();
    for (size_t c = 0; c < table->column_count; c++)
        json_array_append_new(columns, describe_column(table, table->columns[c]));
    return json_pack("{s:I, s:o, s:o*, s:o, s:o, s:o}", "rows", (json_int_t)table->rows, "columns", columns, "target",
                     dataset->target ? target_to_json(dataset->target) : NULL, "data", dataset_to_json(dataset),
                     "left_out", left_out_to_json(dataset), "findings",
                     json_strings((char *const *)suspects.findings->pdata));
}

void page_description(GString *page, const json_t *description)
{
    const json_t *columns = json_object_get(description, "columns");
    page_line(page, "%s rows, %zu columns", show_count(json_number_at(description, "rows")).chars,
              json_array_size(columns));
    Grid grid = {.alignments = "llrrrr"};
    grid_row(&grid, "column", "type", "missing", "mean", "minimum", "maximum");
    for (size_t c = 0; c < json_array_size(columns); c++) {
        const json_t *column = json_array_get(columns, c);
        bool number = g_str_equal(json_string_at(column, "type"), "number");
        grid_row(&grid, json_string_at(column, "name"), json_string_at(column, "type"),
                 show_count(json_number_at(column, "missing")).chars,
                 number ? show_number(json_number_at(column, "mean"), 6).chars : "",
                 number ? show_number(json_number_at(column, "minimum"), 6).chars : "",
                 number ? show_number(json_number_at(column, "maximum"), 6).chars : "");
    }
    page_grid(page, &grid);
    page_heading(page, "Data");
    page_data(page, json_object_get(description, "target"), json_object_get(description, "data"));
    page_left_out(page, json_object_get(description, "left_out"));
    page_sentences(page, "Check these", json_object_get(description, "findings"));
}
