#include "report/selection.h"

#include "report/page.h"
#include "report/summary.h"
#include "train/about.h"

json_t *selection_to_json(const Selector *selector, const Selection *selection, const Dataset *dataset)
{
    json_t *columns = json_array();
    for (size_t i = 0; i < selection->count; i++) {
        const Column *column = dataset->features->pdata[selection->columns[i]];
        json_array_append_new(columns, json_pack("{s:s, s:o}", "name", column->name, "score",
                                                 json_maybe(selection->scores[selection->columns[i]])));
    }
    json_t *curve = json_array();
    for (const CurvePoint *point = selection->curve; point && point < selection->curve + selection->curve_length;
         point++)
        json_array_append_new(curve, json_pack("[f, o]", point->step, json_maybe(point->loss)));
    return json_pack("{s:s, s:I, s:s, s:o, s:s?, s:s?, s:o, s:o}", "method", selector->method.name, "candidates",
                     (json_int_t)dataset->features->len, "score", selector->score_name, "columns", columns, "step",
                     selector->step_name, "loss", selector->loss_name, "curve", curve, "left_out",
                     left_out_to_json(dataset));
}

/* A point that repeats the one before it says nothing. */
static void page_curve(GString *page, const json_t *selection)
{
    const json_t *curve = json_object_get(selection, "curve");
    if (!json_array_size(curve))
        return;
    page_heading(page, "The search");
    Grid grid = {.alignments = "rr"};
    grid_row(&grid, json_string_at(selection, "step"), json_string_at(selection, "loss"));
    double previous = NAN;
    for (size_t i = 0; i < json_array_size(curve); i++) {
        const json_t *point = json_array_get(curve, i);
        double loss = json_number_value(json_array_get(point, 1));
        if (loss != previous)
            grid_row(&grid, show_count(json_number_value(json_array_get(point, 0))).chars, show_number(loss, 4).chars);
        previous = loss;
    }
    page_grid(page, &grid);
}

void page_selection(GString *page, const json_t *selection)
{
    const json_t *columns = json_object_get(selection, "columns");
    page_line(page, "%s chose %zu of %s columns.", json_string_at(selection, "method"), json_array_size(columns),
              show_count(json_number_at(selection, "candidates")).chars);
    Grid grid = {.alignments = "lr"};
    grid_row(&grid, "column", json_string_at(selection, "score"));
    for (size_t c = 0; c < json_array_size(columns); c++) {
        const json_t *column = json_array_get(columns, c);
        grid_row(&grid, json_string_at(column, "name"), show_number(json_number_at(column, "score"), 4).chars);
    }
    page_grid(page, &grid);
    page_curve(page, selection);
    page_left_out(page, json_object_get(selection, "left_out"));
}
