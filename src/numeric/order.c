#include "numeric/order.h"

#include <math.h>

enum { DIGIT_BITS = 8, DIGITS = 64 / DIGIT_BITS, BUCKETS = 1 << DIGIT_BITS };

typedef struct {
    uint64_t *keys;
    uint32_t *indexes;
} Keyed;

/* An unsigned integer that sorts as the value does. */
static uint64_t sortable(double value)
{
    if (isnan(value))
        return UINT64_MAX;
    union {
        double value;
        uint64_t bits;
    } magnitude = {fabs(value)};
    const uint64_t zero = UINT64_C(1) << 63;
    return value < 0 ? zero - magnitude.bits : zero + magnitude.bits;
}

static unsigned digit_of(uint64_t key, int digit)
{
    return (key >> (digit * DIGIT_BITS)) & (BUCKETS - 1);
}

/* Returns the indexes in order, which are those of `from` or of `to`. */
static const uint32_t *radix_sort(Keyed from, Keyed to, size_t count)
{
    uint32_t counts[DIGITS][BUCKETS] = {0};
    for (size_t i = 0; i < count; i++)
        for (int digit = 0; digit < DIGITS; digit++)
            counts[digit][digit_of(from.keys[i], digit)]++;

    for (int digit = 0; digit < DIGITS && count > 1; digit++) {
        uint32_t *next = counts[digit];
        if (next[digit_of(from.keys[0], digit)] == count)
            continue;
        for (uint32_t bucket = 0, start = 0; bucket < BUCKETS; bucket++) {
            start += next[bucket];
            next[bucket] = start - next[bucket];
        }
        for (size_t i = 0; i < count; i++) {
            uint32_t place = next[digit_of(from.keys[i], digit)]++;
            to.keys[place] = from.keys[i];
            to.indexes[place] = from.indexes[i];
        }
        Keyed sorted = to;
        to = from;
        from = sorted;
    }
    return from.indexes;
}

uint32_t *order_identity(Arena *arena, size_t count)
{
    uint32_t *order = arena_new(arena, uint32_t, count);
    for (size_t i = 0; order && i < count; i++)
        order[i] = i;
    return order;
}

static uint32_t *order_by(Arena *arena, const void *keys, bool floats, double sign, size_t count)
{
    g_auto(Arena) scratch = {0};
    Keyed from = {arena_new(&scratch, uint64_t, count), order_identity(&scratch, count)};
    Keyed to = {arena_new(&scratch, uint64_t, count), arena_new(&scratch, uint32_t, count)};
    if (!arena_ok(&scratch, NULL)) {
        arena->refused = scratch.refused;
        return NULL;
    }
    for (size_t i = 0; i < count; i++)
        from.keys[i] = sortable(sign * (floats ? ((const float *)keys)[i] : ((const double *)keys)[i]));
    return arena_duplicate(arena, radix_sort(from, to, count), count, sizeof(uint32_t));
}

uint32_t *order_ascending(Arena *arena, const double *keys, size_t count)
{
    return order_by(arena, keys, false, 1, count);
}

uint32_t *order_descending(Arena *arena, const double *keys, size_t count)
{
    return order_by(arena, keys, false, -1, count);
}

uint32_t *order_ascending_floats(Arena *arena, const float *keys, size_t count)
{
    return order_by(arena, keys, true, 1, count);
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

void sort_few(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_doubles);
}
