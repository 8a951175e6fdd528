#include "resample/blend.h"

#include "base/tasks.h"

#include <math.h>

/* With more distinct values than this, a tree's bins cannot tell the gaps between them. */
enum { MOST_STEPS = 512, TABLE_BITS = 11 };

/* The values that a column keeps returning to, ascending; none if it is continuous. */
typedef struct {
    size_t count;
    float values[MOST_STEPS];
} Steps;

static int compare_floats(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static void find_steps(const float *values, size_t rows, Steps *steps)
{
    uint32_t table[1 << TABLE_BITS] = {0}; /* of inverted bits, so that an empty place reads as NaN */
    size_t distinct = 0;
    size_t present = 0;
    steps->count = 0;
    for (size_t i = 0; i < rows; i++) {
        if (isnan(values[i]))
            continue;
        present++;
        uint32_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        size_t place = bits * 0x9e3779b1U >> (32 - TABLE_BITS);
        while (table[place] && table[place] != ~bits)
            place = (place + 1) % G_N_ELEMENTS(table);
        if (table[place])
            continue;
        if (distinct == MOST_STEPS)
            return;
        table[place] = ~bits;
        steps->values[distinct++] = values[i];
    }
    if (2 * distinct <= present) {
        steps->count = distinct;
        qsort(steps->values, distinct, sizeof(float), compare_floats);
    }
}

static float nearest_step(const Steps *steps, float value)
{
    const float *below = steps->values;
    for (size_t span = steps->count; span > 1; span -= span / 2)
        below += below[span / 2] <= value ? span / 2 : 0;
    bool last = below == steps->values + steps->count - 1;
    return below[!last && below[1] - value < value - below[0]];
}

/* Missing where the main parent is. Another parent that is missing leaves its weight to the main one. */
static inline float blend(const float *values, const Parent *parents, size_t count)
{
    double main = values[parents[0].defect];
    double value = main;
    for (size_t p = 1; p < count; p++) {
        double towards = values[parents[p].defect] - main;
        value += isnan(towards) ? 0 : parents[p].weight * towards;
    }
    return (float)value;
}

typedef struct {
    const Samples *train;
    Rows defects;
    const Blends *blends;
    Samples *out;
} Appending;

static bool fill_column(void *context, size_t column, GError **error)
{
    const Appending *work = context;
    const Matrix *x = &work->train->x;
    const Blends blends = *work->blends;
    const float *real = matrix_column(x, column);
    float *made = mempcpy(matrix_column(&work->out->x, column), real, x->rows * sizeof(float));
    work->out->x.levels[column] = x->levels[column];

    g_auto(Arena) arena = {0};
    float *values = arena_new(&arena, float, work->defects.count);
    if (!arena_ok(&arena, error))
        return false;
    for (size_t i = 0; i < work->defects.count; i++)
        values[i] = real[work->defects.at[i]];

    if (x->levels[column] || blends.each == 1) {
        for (size_t i = 0; i < blends.count; i++)
            made[i] = values[blends_at(&blends, i)->defect];
        return true;
    }
    for (size_t i = 0; i < blends.count; i++)
        made[i] = blends.each == 2 ? blend(values, blends.parents + 2 * i, 2)
                                   : blend(values, blends_at(&blends, i), blends.each);
    Steps steps;
    find_steps(real, x->rows, &steps);
    for (size_t i = 0; steps.count && i < blends.count; i++)
        made[i] = isnan(made[i]) ? made[i] : nearest_step(&steps, made[i]);
    return true;
}

/* The real rows' items, and then those of the main parents. */
static inline void *inherit(const Appending *work, const void *items, size_t size)
{
    size_t rows = work->train->x.rows;
    char *all = items ? arena_alloc(&work->out->arena, rows + work->blends->count, size) : NULL;
    if (!all)
        return NULL;
    char *made = mempcpy(all, items, rows * size);
    for (size_t i = 0; i < work->blends->count; i++)
        memcpy(made + i * size, (const char *)items + work->defects.at[blends_at(work->blends, i)->defect] * size,
               size);
    return all;
}

Samples *blends_append(const Samples *train, Rows defects, const Blends *blends, GError **error)
{
    g_autoptr(Samples) out = g_new0(Samples, 1);
    Appending work = {train, defects, blends, out};
    out->goal = train->goal;
    out->x = matrix_new(&out->arena, train->x.rows + blends->count, train->x.columns);
    out->y = inherit(&work, train->y, sizeof(float));
    out->weight = inherit(&work, train->weight, sizeof(float));
    out->time = inherit(&work, train->time, sizeof(double));
    out->group = inherit(&work, train->group, sizeof(uint32_t));
    out->origin = inherit(&work, train->origin, sizeof(uint32_t));
    out->real_rows = train->real_rows;
    if (!arena_ok(&out->arena, error) || !tasks_run(train->x.columns, fill_column, &work, error))
        return NULL;
    return g_steal_pointer(&out);
}
