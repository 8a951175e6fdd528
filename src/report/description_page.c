#include "report/description.h"

#include "report/page.h"
#include "report/summary.h"
#include "table/calendar.h"

enum { MOST_SENTINELS_SHOWN = 12 };

static void add_remark(GString *remarks, const char *before, const char *text)
{
    if (text)
        g_string_append_printf(remarks, "%s%s%s", remarks->len ? "; " : "", before, text);
}

static void remark_on_levels(GString *remarks, const json_t *column, double rows)
{
    double levels = json_number_at(column, "levels");
    const json_t *commonest = json_object_get(column, "commonest");
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s label%s", show_count(levels).chars, plural(levels));
    for (size_t i = 0; i < json_array_size(commonest); i++) {
        const json_t *level = json_array_get(commonest, i);
        g_autofree char *label = span_excerpt(span_of(json_string_at(level, "label")));
        g_string_append_printf(text, "%s %s %s", i ? "," : ":", label,
                               show_share(json_number_at(level, "count") / rows).chars);
        if (json_number_at(level, "count") == 1 && levels > (double)json_array_size(commonest))
            break;
    }
    add_remark(remarks, "", levels == rows && rows > 1 ? "all different" : text->str);
}

static void remark_on_times(GString *remarks, const json_t *column)
{
    char text[3 * TIME_SIZE];
    char *end = stpcpy(time_write(text, json_number_at(column, "minimum"), false), " to ");
    *time_write(end, json_number_at(column, "maximum"), false) = '\0';
    add_remark(remarks, "", text);
}

static char *remarks_on(const json_t *column, double rows)
{
    GString *remarks = g_string_new(NULL);
    const json_t *reading = json_object_get(column, "reading");
    const json_t *strays = json_object_get(column, "strays");
    add_remark(remarks, "", json_is_true(json_object_get(column, "constant")) ? "constant" : NULL);
    if (json_object_get(column, "levels"))
        remark_on_levels(remarks, column, rows);
    if (g_str_equal(json_string_at(column, "type"), "time") && json_object_get(column, "minimum"))
        remark_on_times(remarks, column);
    add_remark(remarks, "= ", json_string_at(reading, "formula"));
    add_remark(remarks, "", g_strcmp0(json_string_at(reading, "decimal"), ",") == 0 ? "decimal comma" : NULL);
    add_remark(remarks, "", json_object_get(reading, "clock") ? "h:m:s, in seconds" : NULL);
    add_remark(remarks, "", json_string_at(reading, "date_order"));
    add_remark(remarks, "from ", json_string_at(reading, "time_count"));
    add_remark(remarks, "time of day from ", json_string_at(reading, "time_of_day"));
    if (strays)
        g_string_append_printf(remarks, "%s%s stray, such as \"%s\"", remarks->len ? "; " : "",
                               show_count(json_number_at(strays, "count")).chars, json_string_at(strays, "first"));
    return g_string_free_and_steal(remarks);
}

static void page_columns(GString *page, const json_t *columns, double rows)
{
    static const char *const figures[] = {"mean", "minimum", "maximum", "variation"};
    Grid grid = {.alignments = "llrrrrrl"};
    grid_row(&grid, "column", "type", "missing", "mean", "minimum", "maximum", "variation", "");
    for (size_t c = 0; c < json_array_size(columns); c++) {
        const json_t *column = json_array_get(columns, c);
        grid_cell(&grid, "%s", json_string_at(column, "name"));
        grid_cell(&grid, "%s", json_string_at(column, "type"));
        grid_cell(&grid, "%s", show_count(json_number_at(column, "missing")).chars);
        for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
            double figure =
                g_str_equal(json_string_at(column, "type"), "number") ? json_number_at(column, figures[i]) : NAN;
            grid_cell(&grid, "%s",
                      isnan(figure) ? "" : show_number(figure, i + 1 < G_N_ELEMENTS(figures) ? 6 : 3).chars);
        }
        g_autofree char *remarks = remarks_on(column, rows);
        grid_cell(&grid, "%s", remarks);
    }
    page_grid(page, &grid);
}

static void page_sentinels(GString *page, const json_t *columns)
{
    size_t count = 0;
    for (size_t c = 0; c < json_array_size(columns); c++) {
        const json_t *column = json_array_get(columns, c);
        const json_t *sentinel = json_object_get(column, "sentinel");
        if (!sentinel || ++count > MOST_SENTINELS_SHOWN)
            continue;
        if (count == 1)
            page_heading(page, "Values far from all the others, which may mean no reading");
        g_autofree char *value = g_strdup_printf("%s=%s", json_string_at(column, "name"),
                                                 number_text(json_number_at(sentinel, "value")).chars);
        g_autofree char *quoted = g_shell_quote(value);
        double cells = json_number_at(sentinel, "count");
        page_line(page, "  --missing %s would blank %s cell%s", quoted, show_count(cells).chars, plural(cells));
    }
    if (count > MOST_SENTINELS_SHOWN)
        page_line(page, "  and %zu more, which --json lists", count - MOST_SENTINELS_SHOWN);
}

static void page_duplicates(GString *page, const char *what, const json_t *duplicates)
{
    if (json_number_at(duplicates, "count") > 0)
        page_line(page, "  Rows that repeat an earlier %s: %s, first at %s.", what,
                  show_count(json_number_at(duplicates, "count")).chars, json_string_at(duplicates, "first"));
}

void page_description(GString *page, const json_t *description)
{
    const json_t *columns = json_object_get(description, "columns");
    const json_t *files = json_object_get(description, "files");
    double rows = json_number_at(description, "rows");
    for (size_t i = 0; i < json_array_size(files); i++)
        page_line(page, "%s: %s", json_string_at(json_array_get(files, i), "name"),
                  json_string_at(json_array_get(files, i), "layout"));
    page_line(page, "%s row%s, %zu column%s", show_count(rows).chars, plural(rows), json_array_size(columns),
              plural((double)json_array_size(columns)));
    page_columns(page, columns, rows);
    page_heading(page, "Data");
    page_data(page, json_object_get(description, "target"), json_object_get(description, "data"));
    page_duplicates(page, "row", json_object_get(description, "duplicate_rows"));
    page_duplicates(page, "id", json_object_get(description, "duplicate_ids"));
    page_left_out(page, json_object_get(description, "left_out"));
    page_sentinels(page, columns);
    page_sentences(page, "Check these", json_object_get(description, "findings"));
    page_heading(page,
                 json_object_get(description, "target") ? "To train" : "To train, once you have checked the target");
    page_line(page, "  %s", json_string_at(description, "suggestion"));
}
