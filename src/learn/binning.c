#include "learn/binning.h"

#include "base/rng.h"
#include "base/tasks.h"
#include "numeric/order.h"

enum {
    SAMPLE_ROWS = 16384, /* place a number's bins */
    CODED_ROWS = 2048,   /* in a task */
};

typedef struct {
    const Samples *train;
    uint64_t seed;
    BinnedRows *bins;
} Binning;

/* At least `low`, and below `high`. */
static float halfway(float low, float high)
{
    float middle = (float)(((double)low + high) / 2);
    return middle < high ? middle : low;
}

/* A bin closes once it has its share of the values that remain, or when each of those can have a bin to itself. */
static void place_bins(BinnedColumn *column, const float *values, const uint32_t *order, size_t count)
{
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++)
        distinct += i == 0 || values[order[i]] != values[order[i - 1]];
    for (size_t i = 0; i < count; column->count++) {
        size_t free_bins = MISSING_BIN - column->count;
        size_t full = i + (count - i + free_bins - 1) / free_bins;
        column->low[column->count] = values[order[i]];
        do {
            float value = column->high[column->count] = values[order[i]];
            while (i < count && values[order[i]] == value)
                i++;
            distinct--;
        } while (i < full && distinct >= free_bins);
    }
}

/* The sample is drawn from the values present, and has both extremes, so that a rare value is not overlooked. */
static bool bin_number(BinnedColumn *column, const float *values, size_t rows, Rng rng, GError **error)
{
    g_auto(Arena) scratch = {0};
    float *sample = arena_new(&scratch, float, rows + 2);
    if (!arena_ok(&scratch, error))
        return false;
    size_t count = 0;
    float low = INFINITY;
    float high = -INFINITY;
    for (size_t i = 0; i < rows; i++) {
        sample[count] = values[i];
        count += !isnan(values[i]);
        low = values[i] < low ? values[i] : low;
        high = values[i] > high ? values[i] : high;
    }
    column->has_missing = count < rows;
    if (count > SAMPLE_ROWS) {
        for (size_t i = 0; i < SAMPLE_ROWS; i++)
            sample[i] = sample[i * count / SAMPLE_ROWS + rng_below(&rng, count / SAMPLE_ROWS)];
        count = SAMPLE_ROWS;
        sample[count++] = low;
        sample[count++] = high;
    }
    const uint32_t *order = order_ascending_floats(&scratch, sample, count);
    if (!arena_ok(&scratch, error))
        return false;
    place_bins(column, sample, order, count);
    return true;
}

static bool bin_category(BinnedColumn *column, const float *values, const Samples *train, GError **error)
{
    double weights[BINS] = {0};
    double means[BINS] = {0};
    for (size_t i = 0; i < train->x.rows; i++) {
        weights[level_of(values[i])] += samples_weight(train, i);
        means[level_of(values[i])] += samples_weight(train, i) * train->y[i];
    }
    for (size_t level = 0; level < MISSING_LEVEL; level++)
        means[level] = weights[level] > 0 ? means[level] / weights[level] : NAN;
    g_auto(Arena) scratch = {0};
    const uint32_t *order = order_ascending(&scratch, means, MISSING_LEVEL);
    if (!arena_ok(&scratch, error))
        return false;
    column->has_missing = weights[MISSING_LEVEL] > 0;
    memset(column->ranks, MISSING_BIN, sizeof column->ranks);
    for (; column->count < MISSING_LEVEL && weights[order[column->count]] > 0; column->count++) {
        column->ranks[order[column->count]] = column->count;
        column->low[column->count] = column->high[column->count] = (float)column->count;
    }
    return true;
}

static bool bin_column(void *context, size_t input, GError **error)
{
    const Binning *binning = context;
    const Matrix *x = &binning->train->x;
    BinnedColumn *column = &binning->bins->columns[input];
    column->input = input;
    column->is_category = x->levels[input] > 0;
    if (column->is_category)
        return bin_category(column, matrix_column(x, input), binning->train, error);
    return bin_number(column, matrix_column(x, input), x->rows, rng_stream(binning->seed, input), error);
}

/* A number's bin is the count of edges below it, and NaN passes them all. The searches advance together, so that they
 * overlap. */
static void code_numbers(const BinnedColumn *column, const float *values, size_t count, uint32_t *found)
{
    float edges[BINS];
    for (size_t bin = 0; bin < BINS; bin++)
        edges[bin] = bin + 1 < column->count ? halfway(column->high[bin], column->low[bin + 1]) : INFINITY;
    memset(found, 0, count * sizeof *found);
    for (uint32_t step = BINS / 2; step; step /= 2)
        for (size_t i = 0; i < count; i++)
            found[i] += step * !(values[i] <= edges[found[i] + step - 1]);
}

static void code_rows(void *context, size_t begin, size_t end)
{
    const Binning *binning = context;
    const BinnedRows *bins = binning->bins;
    for (size_t c = 0; c < bins->count; c++) {
        const BinnedColumn *column = &bins->columns[c];
        const float *values = matrix_column(&binning->train->x, column->input) + begin;
        uint32_t found[CODED_ROWS];
        if (!column->is_category)
            code_numbers(column, values, end - begin, found);
        uint8_t *codes = bins->codes + begin * bins->count + c;
        for (size_t i = 0; i < end - begin; i++)
            codes[i * bins->count] = column->is_category ? column->ranks[level_of(values[i])] : found[i];
    }
}

/* Two sets for each cut of a category: levels that no row has go right in the first and left in the second, as
 * missing values do. */
static void fill_sets(const BinnedColumn *column, LevelSet *sets)
{
    for (size_t set = 0; set < 2 * (size_t)column->count; set++)
        for (size_t level = 0; level < MISSING_LEVEL; level++)
            if (column->ranks[level] == MISSING_BIN ? set % 2 : column->ranks[level] <= set / 2)
                level_set_add(&sets[column->first_set + set], level);
}

bool binned_fill(BinnedRows *bins, const Samples *train, uint64_t seed, GError **error)
{
    Binning binning = {train, seed, bins};
    bins->columns = arena_new(&bins->arena, BinnedColumn, train->x.columns);
    if (!arena_ok(&bins->arena, error) || !tasks_run(train->x.columns, bin_column, &binning, error))
        return false;
    for (size_t c = 0; c < train->x.columns; c++) {
        BinnedColumn *column = &bins->columns[c];
        if (column->count + column->has_missing < 2)
            continue;
        column->first_set = bins->set_count;
        bins->set_count += column->is_category ? 2 * column->count : 0;
        bins->columns[bins->count++] = *column;
    }

    bins->codes = arena_alloc(&bins->arena, train->x.rows, bins->count);
    bins->sets = arena_new(&bins->arena, LevelSet, bins->set_count);
    if (!arena_ok(&bins->arena, error))
        return false;
    tasks_run_blocks(train->x.rows, CODED_ROWS, code_rows, &binning);
    for (size_t c = 0; c < bins->count; c++)
        if (bins->columns[c].is_category)
            fill_sets(&bins->columns[c], bins->sets);
    return true;
}

TreeNode binned_node(const BinnedColumn *column, uint8_t below, uint8_t above, bool missing_left)
{
    TreeNode node = {.input = column->input, .missing_left = missing_left};
    if (column->is_category) {
        uint32_t cut = above == MISSING_BIN ? column->count - 1 : (below + above - 1U) / 2;
        node.kind = NODE_CATEGORY;
        node.set = column->first_set + 2 * cut + missing_left;
    } else {
        node.kind = NODE_NUMBER;
        node.threshold = above == MISSING_BIN ? FLT_MAX : halfway(column->high[below], column->low[above]);
    }
    return node;
}
