#include "io/signals.h"

#include "base/tasks.h"
#include "table/values.h"

typedef struct {
    GPtrArray *paths;     /* distinct */
    GPtrArray *summaries; /* for each path */
    const ReadOptions *options;
    const Reduction *reduction;
} Files;

/* "" if a cell is missing, or would lead to another folder. */
static char *path_for(char **pieces, const char ***labels, size_t row)
{
    g_autoptr(GString) path = g_string_new(NULL);
    for (size_t i = 0; pieces[i]; i++) {
        const char *piece = labels[i] ? labels[i][row] : pieces[i];
        if (labels[i] && (!piece || strchr(piece, '/') || g_str_equal(piece, "..")))
            return g_strdup("");
        g_string_append(path, piece);
    }
    return g_strdup(path->str);
}

static uint32_t *list_paths(const Table *table, const char *pattern, GPtrArray *paths, Arena *arena, GError **error)
{
    /* The pieces at odd places name columns. */
    g_auto(GStrv) pieces = g_regex_split_simple("\\{([^{}]*)\\}", pattern, G_REGEX_RAW, 0);
    size_t count = g_strv_length(pieces);
    g_autofree const char ***labels = g_new0(const char **, count + 1);
    for (size_t i = 1; i < count; i += 2) {
        const Column *column = table_require(table, pieces[i], error);
        if (!column)
            return NULL;
        labels[i] = values_as(values_of(column, table->rows, arena), COLUMN_CATEGORY, table->rows, arena).labels;
    }
    uint32_t *path_of_row = arena_new(arena, uint32_t, table->rows);
    if (!arena_ok(arena, error))
        return NULL;

    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t row = 0; row < table->rows; row++) {
        g_autofree char *path = path_for(pieces, labels, row);
        const uint32_t *earlier = g_hash_table_lookup(seen, path);
        path_of_row[row] = earlier ? *earlier : paths->len;
        if (!earlier) {
            g_hash_table_insert(seen, path, &path_of_row[row]);
            g_ptr_array_add(paths, g_steal_pointer(&path));
        }
    }
    return path_of_row;
}

static bool reduce_file(void *context, size_t index, GError **error)
{
    const Files *files = context;
    const char *path = files->paths->pdata[index];
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return true;
    g_autoptr(Table) curves = table_read((const char *[]){path, NULL}, files->options, error);
    files->summaries->pdata[index] = curves ? curves_summarise(curves, files->reduction, error) : NULL;
    return files->summaries->pdata[index];
}

bool table_add_signals(Table *table, const char *pattern, const ReadOptions *options, const Reduction *reduction,
                       GError **error)
{
    g_auto(Arena) arena = {0};
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) summaries = g_ptr_array_new_with_free_func(summaries_free);
    const uint32_t *path_of_row = list_paths(table, pattern, paths, &arena, error);
    g_ptr_array_set_size(summaries, (int)paths->len);
    if (!path_of_row || !tasks_run(paths->len, reduce_file, &(Files){paths, summaries, options, reduction}, error))
        return false;

    size_t absent = 0;
    const char *first_absent = NULL;
    for (size_t row = 0; row < table->rows; row++)
        if (!summaries->pdata[path_of_row[row]] && !absent++)
            first_absent = paths->pdata[path_of_row[row]];
    if (absent && absent == table->rows)
        return FAIL(error, ERROR_DATA, "no row has a file like %s; the first would be \"%s\"", pattern, first_absent);
    if (absent)
        notes_add(reduction->notes, "%s: no file for %zu of %zu rows, whose new cells are missing; the first is \"%s\"",
                  pattern, absent, table->rows, first_absent);
    return table_add_summaries(table, (GArray *const *)summaries->pdata, path_of_row, reduction, error);
}
