#include "table/profile.h"

#include "numeric/order.h"
#include "table/label.h"

enum { FEWEST_REPEATS = 3, FEWEST_OTHER_VALUES = 5 };

static bool is_customary(double value)
{
    static const double codes[] = {99, 999, 9999, 99999, 999999, 999.9, 9999.9, 32767, 32768, 65535};
    for (size_t i = 0; i < G_N_ELEMENTS(codes); i++)
        if (fabs(value) == codes[i])
            return true;
    return false;
}

/* `ranked` is the row of an extreme value, and `step` leads from it through the rest. The others' span leaves out their
 * outer hundredths, so that a few wild readings hide nothing. */
static Sentinel judge_extreme(const double *values, const uint32_t *ranked, ptrdiff_t step, ptrdiff_t count)
{
    double extreme = values[*ranked];
    ptrdiff_t repeats = 0;
    size_t other_values = 0;
    for (ptrdiff_t i = 0; i < count; i++) {
        repeats += values[ranked[i * step]] == extreme;
        other_values += i && values[ranked[i * step]] != values[ranked[(i - 1) * step]];
    }
    if (other_values < FEWEST_OTHER_VALUES || repeats < (is_customary(extreme) ? 1 : FEWEST_REPEATS))
        return (Sentinel){0};
    ptrdiff_t trimmed = (count - repeats) / 100;
    double nearest = values[ranked[repeats * step]];
    double span = fabs(values[ranked[(repeats + trimmed) * step]] - values[ranked[(count - 1 - trimmed) * step]]);
    return fabs(extreme - nearest) > (is_customary(extreme) ? 1 : 2) * span ? (Sentinel){extreme, repeats}
                                                                            : (Sentinel){0};
}

bool column_find_sentinel(const Column *column, size_t rows, Sentinel *sentinel, GError **error)
{
    *sentinel = (Sentinel){0};
    g_auto(Arena) arena = {0};
    const uint32_t *order = order_ascending(&arena, column->numbers, rows);
    while (order && rows && isnan(column->numbers[order[rows - 1]]))
        rows--;
    if (order && rows)
        *sentinel = judge_extreme(column->numbers, order + rows - 1, -1, (ptrdiff_t)rows);
    if (order && rows && !sentinel->count)
        *sentinel = judge_extreme(column->numbers, order, 1, (ptrdiff_t)rows);
    return arena_ok(&arena, error);
}

static uint64_t cell_bits(const Column *column, size_t row)
{
    uint64_t bits = UINT64_MAX;
    double value = column->codes ? column->codes[row] : column->numbers[row] + 0.0;
    if (!isnan(value))
        memcpy(&bits, &value, sizeof bits);
    return bits;
}

bool table_find_duplicates(const Table *table, const Column *const *columns, size_t column_count,
                           Duplicates *duplicates, GError **error)
{
    g_auto(Arena) arena = {0};
    uint64_t *hashes = arena_new(&arena, uint64_t, table->rows);
    size_t mask = ((size_t)2 << g_bit_storage(table->rows)) - 1;
    const uint64_t **slots = arena_new(&arena, const uint64_t *, mask + 1);
    if (!arena_ok(&arena, error))
        return false;
    for (size_t i = 0; i < column_count; i++)
        for (size_t row = 0; row < table->rows; row++)
            hashes[row] = hash_mix(hash_mix(hashes[row], i + 1), cell_bits(columns[i], row));

    duplicates->count = 0;
    for (size_t row = 0; row < table->rows; row++) {
        size_t at = hashes[row] & mask;
        while (slots[at] && *slots[at] != hashes[row])
            at = (at + 1) & mask;
        if (slots[at] && !duplicates->count++)
            duplicates->first = row;
        if (!slots[at])
            slots[at] = &hashes[row];
        if (duplicates->originals)
            duplicates->originals[row] = slots[at] - hashes;
    }
    return true;
}
