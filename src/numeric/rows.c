#include "numeric/rows.h"

#include "numeric/order.h"

Rows rows_all(Arena *arena, size_t count)
{
    return (Rows){order_identity(arena, count), count};
}

Rows rows_marked(Arena *arena, const bool *marks, size_t count, bool mark)
{
    Rows rows = rows_new(arena, count);
    for (size_t i = 0; rows.at && i < count; i++)
        if (marks[i] == mark)
            rows_add(&rows, i);
    return rows;
}

Rows rows_pick(Arena *arena, Rows rows, Rows places)
{
    Rows picked = {arena_new(arena, uint32_t, places.count), places.count};
    if (arena_ok(arena, NULL))
        for (size_t i = 0; i < places.count; i++)
            picked.at[i] = rows.at[places.at[i]];
    return picked;
}

Rows rows_join(Arena *arena, Rows first, Rows second)
{
    Rows joined = {arena_new(arena, uint32_t, first.count + second.count), first.count + second.count};
    if (arena_ok(arena, NULL))
        for (size_t i = 0; i < joined.count; i++)
            joined.at[i] = i < first.count ? first.at[i] : second.at[i - first.count];
    return joined;
}

/* Knuth's selection sampling. */
Rows rows_sample(Arena *arena, size_t count, size_t most, Rng *rng)
{
    size_t wanted = MIN(count, most);
    Rows sample = rows_new(arena, wanted);
    for (size_t i = 0; sample.at && sample.count < wanted; i++)
        if (rng_below(rng, count - i) < wanted - sample.count)
            rows_add(&sample, i);
    return sample;
}

Bins bins_new(Arena *arena, const uint32_t *labels, size_t rows, size_t bins)
{
    /* Counted two places on, so that filling the bins leaves each start in its own place. */
    size_t *starts = arena_new(arena, size_t, bins + 2);
    uint32_t *sorted = arena_new(arena, uint32_t, rows);
    if (!arena_ok(arena, NULL))
        return (Bins){0};
    for (size_t i = 0; i < rows; i++)
        if (labels[i] < bins)
            starts[labels[i] + 2]++;
    for (size_t bin = 0; bin < bins; bin++)
        starts[bin + 2] += starts[bin + 1];
    for (size_t i = 0; i < rows; i++)
        if (labels[i] < bins)
            sorted[starts[labels[i] + 1]++] = i;
    return (Bins){bins, starts, sorted};
}
