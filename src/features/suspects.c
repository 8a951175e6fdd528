#include "features/suspects.h"

#include "base/text.h"

enum {
    PROBED_PARTS = 200,
    MOST_TERMS = 3,
    MOST_COLUMNS_FOR_THREE_TERMS = 100,
    MOST_FLAG_VALUES = 8, /* a number column with more distinct values is not searched for ones that always fail */
    FEWEST_FAILURES = 5,
    MOST_FINDINGS = 8,
};

typedef struct {
    const Dataset *dataset;
    size_t length;
    const Column *columns[MOST_TERMS];
    int signs[MOST_TERMS];
} Sum;

/* True of nine in ten of the probed parts, since some cells get corrected by hand. A term that is nearly always zero
 * adds up without meaning anything, but then a shorter sum, or a give-away, was found first. */
static bool adds_up(const Sum *sum)
{
    const Dataset *dataset = sum->dataset;
    size_t probes = MIN(dataset->count, PROBED_PARTS);
    size_t hits = 0;
    for (size_t i = 0, misses = 0; i < probes; i++) {
        size_t part = i * dataset->count / probes;
        double rest = dataset->y[part];
        double size = fabs(rest);
        for (size_t t = 0; t < sum->length; t++) {
            double value = dataset_value(dataset, sum->columns[t], part);
            rest -= sum->signs[t] * value;
            size += fabs(value);
        }
        bool hit = fabs(rest) <= 1e-9 * size;
        hits += hit;
        misses += !hit && !isnan(rest);
        if (misses > 2 + hits / 9)
            return false;
    }
    return hits >= probes / 2;
}

static bool complete_sum(Sum *sum, size_t term, size_t first_feature)
{
    if (term == sum->length)
        return adds_up(sum);
    const GPtrArray *features = sum->dataset->features;
    for (size_t f = first_feature; f < features->len; f++) {
        sum->columns[term] = features->pdata[f];
        for (int sign = 1; sign >= -1 && sum->columns[term]->type == COLUMN_NUMBER; sign -= 2) {
            sum->signs[term] = sign;
            if (complete_sum(sum, term + 1, f + 1))
                return true;
        }
    }
    return false;
}

static void find_sum(Suspects *suspects, const Dataset *dataset)
{
    size_t most = dataset->features->len <= MOST_COLUMNS_FOR_THREE_TERMS ? MOST_TERMS : 2;
    for (Sum sum = {.dataset = dataset, .length = 2}; sum.length <= most; sum.length++) {
        if (!complete_sum(&sum, 0, 0))
            continue;
        GString *text = g_string_new(NULL);
        g_string_printf(text, "\"%s\" is exactly", dataset->target->name);
        for (size_t t = 0; t < sum.length; t++)
            g_string_append_printf(text, " %s\"%s\"", sum.signs[t] < 0 ? "- " : t ? "+ " : "", sum.columns[t]->name);
        g_string_append(text, ". If one of these is only known afterwards, name it with --outcome.");
        g_ptr_array_add(suspects->findings, g_string_free_and_steal(text));
        return;
    }
}

/* Numbers the values of a column that has few: a category, or a flag written as a number. */
typedef struct {
    const Column *column;
    size_t count;
    double numbers[MOST_FLAG_VALUES];
} Values;

enum { NO_VALUE = -1, TOO_MANY_VALUES = -2 };

static int value_index(Values *values, double value)
{
    if (isnan(value))
        return NO_VALUE;
    if (values->column->type == COLUMN_CATEGORY)
        return (int)value;
    for (size_t i = 0; i < values->count; i++)
        if (values->numbers[i] == value)
            return (int)i;
    if (values->count == MOST_FLAG_VALUES)
        return TOO_MANY_VALUES;
    values->numbers[values->count] = value;
    return (int)values->count++;
}

static bool find_sure_failures(Suspects *suspects, const Dataset *dataset, const Column *column, GError **error)
{
    size_t capacity = column->type == COLUMN_CATEGORY ? column->level_count : MOST_FLAG_VALUES;
    g_auto(Arena) arena = {0};
    uint32_t (*tallies)[2] = arena_alloc(&arena, capacity, sizeof *tallies); /* good, defects */
    bool *always_fails = arena_new(&arena, bool, capacity);
    if (!arena_ok(&arena, error))
        return false;
    Values values = {.column = column};
    for (size_t part = 0; part < dataset->count; part++) {
        int index = value_index(&values, dataset_value(dataset, column, part));
        if (index == TOO_MANY_VALUES)
            return true;
        if (index != NO_VALUE)
            tallies[index][dataset->defect[part] == 1]++;
    }

    double rate = (double)dataset_count_defects(dataset, NULL, dataset->count) / dataset->count;
    bool any = false;
    for (size_t i = 0; i < capacity; i++) {
        uint32_t failures = tallies[i][1];
        always_fails[i] = !tallies[i][0] && failures >= FEWEST_FAILURES && pow(rate, failures) * capacity < 1e-4;
        any = any || always_fails[i];
        if (always_fails[i] && suspects->findings->len < MOST_FINDINGS)
            g_ptr_array_add(suspects->findings,
                            g_strdup_printf("All %u parts with \"%s\" = \"%s\" fail. If they are trial runs, or that "
                                            "value is written afterwards, they make the figures look better.",
                                            failures, column->name,
                                            column->type == COLUMN_CATEGORY ? column->levels[i]
                                                                            : number_text(values.numbers[i]).chars));
    }
    if (any && !suspects->sure_to_fail)
        suspects->sure_to_fail = arena_new(&suspects->arena, bool, dataset->count);
    for (size_t part = 0; any && suspects->sure_to_fail && part < dataset->count; part++) {
        int index = value_index(&values, dataset_value(dataset, column, part));
        suspects->sure_to_fail[part] |= index >= 0 && always_fails[index];
    }
    return arena_ok(&suspects->arena, error);
}

/* A mark on trial shots is often filled in only for them, and so was left out as a give-away; the shots remain. One
 * that marks nearly every defect is just the reason for rejection. */
static bool marks_some_defects(const Dataset *dataset, const LeftOut *left_out)
{
    if (!g_str_equal(left_out->reason, "give-away"))
        return false;
    size_t marked = 0;
    for (size_t part = 0; part < dataset->count; part++)
        marked += !isnan(dataset_value(dataset, left_out->column, part));
    return marked < 0.9 * dataset_count_defects(dataset, NULL, dataset->count);
}

bool suspects_find(Suspects *suspects, const Dataset *dataset, GError **error)
{
    suspects->findings = g_ptr_array_new_null_terminated(0, g_free, true);
    if (dataset->target && dataset->target->goal == GOAL_MEASUREMENT)
        find_sum(suspects, dataset);
    if (!dataset->defect)
        return true;

    for (size_t f = 0; f < dataset->features->len; f++)
        if (!find_sure_failures(suspects, dataset, dataset->features->pdata[f], error))
            return false;
    for (size_t i = 0; i < dataset->left_out->len; i++) {
        const LeftOut *left_out = &g_array_index(dataset->left_out, LeftOut, i);
        if (marks_some_defects(dataset, left_out) && !find_sure_failures(suspects, dataset, left_out->column, error))
            return false;
    }
    return true;
}

void suspects_clear(Suspects *suspects)
{
    arena_clear(&suspects->arena);
    g_clear_pointer(&suspects->findings, g_ptr_array_unref);
}
