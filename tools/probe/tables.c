/* Tables for Python. */
#include "io/signals.h"
#include "io/write.h"
#include "probe.h"

Table *probe_table_read(const char *path)
{
    return table_read((const char *[]){path, NULL}, NULL, probe_error());
}

bool probe_table_write(const Table *table, const char *path)
{
    return table_write(table, path, probe_error());
}

size_t probe_table_rows(const Table *table)
{
    return table->rows;
}

/* NULL past the last column. */
const char *probe_column_name(const Table *table, size_t column)
{
    return column < table->column_count ? table->columns[column]->name : NULL;
}

/* Copies numbers, times or a category's codes, and returns the type. */
const char *probe_column_values(const Table *table, size_t index, double *out)
{
    const Column *column = table->columns[index];
    for (size_t row = 0; row < table->rows; row++)
        out[row] = column->codes ? column->codes[row] : column->numbers[row];
    return column_type_name(column->type);
}

const char *probe_column_level(const Table *table, size_t column, size_t code)
{
    return table->columns[column]->levels[code];
}

Table *probe_table_with_signals(const char *path, const char *pattern)
{
    g_autoptr(Table) table = probe_table_read(path);
    bool added = table && table_add_signals(table, pattern, &(ReadOptions){0}, &(Reduction){0}, probe_error());
    return added ? g_steal_pointer(&table) : NULL;
}
