#include "report/resampled_table.h"

static bool names_rows(const Dataset *dataset, const Column *column)
{
    for (size_t i = 0; i < dataset->left_out->len; i++) {
        const LeftOut *left_out = &g_array_index(dataset->left_out, LeftOut, i);
        if (left_out->column == column)
            return g_str_equal(left_out->reason, "id") || g_str_equal(left_out->reason, "counter");
    }
    return false;
}

/* A cell that was copied from the parent keeps the parent's digits, which float32 would have blurred. */
static void write_synthetic(Column *column, const Input *input, const float *values, const Samples *resampled)
{
    for (size_t i = resampled->real_rows; i < resampled->x.rows; i++)
        if (input_encode(input, column->numbers[i]) != values[i])
            column->numbers[i] = input_decode(input, values[i]);
}

Table *resampled_table(const Dataset *dataset, const Inputs *inputs, const Samples *resampled, GError **error)
{
    const Table *source = dataset->table;
    size_t rows = resampled->x.rows;
    g_auto(Arena) arena = {0};
    uint32_t *parents = arena_copy(&arena, resampled->origin, rows);
    uint32_t *real_only = arena_new(&arena, uint32_t, rows);
    bool *kept = arena_new(&arena, bool, source->rows);
    if (!arena_ok(&arena, error))
        return NULL;
    for (size_t i = 0; i < resampled->real_rows; i++)
        kept[resampled->origin[i]] = true;
    for (size_t row = 0, i = 0; row < source->rows; row++)
        if (kept[row])
            parents[i++] = row;
    for (size_t i = 0; i < rows; i++)
        real_only[i] = i < resampled->real_rows ? parents[i] : NO_ROW;

    g_autoptr(Table) table = table_new(source->source, rows);
    for (size_t c = 0, feature = 0; c < source->column_count; c++) {
        const Column *original = source->columns[c];
        Column *column = table_add_copy(table, original, names_rows(dataset, original) ? real_only : parents, error);
        if (!column)
            return NULL;
        if (feature == inputs->count || dataset->features->pdata[feature] != original)
            continue;
        if (column->type != COLUMN_CATEGORY)
            write_synthetic(column, &inputs->items[feature], matrix_column(&resampled->x, feature), resampled);
        feature++;
    }
    double *synthetic = table_add_numbers(table, "synthetic", error);
    for (size_t i = 0; synthetic && i < rows; i++)
        synthetic[i] = i >= resampled->real_rows;
    return synthetic ? g_steal_pointer(&table) : NULL;
}
