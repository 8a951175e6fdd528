/* A column offers a list of cuts, each with the sums on its left; these come from a histogram, or in a small node
 * from comparing every pair of rows. The gains of a list are then worked out as vectors. Random cuts, being one to
 * a column, fill a vector with columns instead. */
#include "learn/cart_split.h"
#include "base/lanes.h"

enum { SMALL_NODE = 32 }; /* rows */

/* Missing values are on the right. The padding after `count` has every row on the left, so it never wins. */
typedef struct {
    size_t count;
    Tally all, missing;
    float bins[BINS + LANES];
    float weights[BINS + LANES];
    float sums[BINS + LANES];
    float rows[BINS + LANES];
} Cuts;

/* One side of a cut in each lane. */
typedef struct {
    Floats weights, sums, rows;
} Sides;

static inline Floats where(Ints mask, float value)
{
    return (Floats)(mask & (Ints)floats_splat(value));
}

static inline void add_where(Sides *sides, Ints mask, const Drawn *drawn)
{
    sides->weights += where(mask, drawn->weight);
    sides->sums += where(mask, drawn->weighted_y);
    sides->rows += where(mask, 1);
}

static inline Tally tally_of(const Drawn *drawn)
{
    typedef int32_t Bits __attribute__((vector_size(sizeof(Tally))));
    Bits bits;
    memcpy(&bits, drawn, sizeof bits);
    return (Tally)((bits & (Bits){-1, -1, 0, 0}) | (Bits)(Tally){0, 0, 1, 0});
}

static inline void set_cut(Cuts *cuts, size_t index, size_t bin, Tally left)
{
    cuts->bins[index] = (float)(int)bin;
    cuts->weights[index] = left[TALLY_WEIGHT];
    cuts->sums[index] = left[TALLY_SUM];
    cuts->rows[index] = left[TALLY_ROWS];
}

static inline void end_cuts(Cuts *cuts, size_t count)
{
    cuts->count = count;
    floats_store(cuts->bins + count, floats_splat(MISSING_BIN));
    floats_store(cuts->weights + count, floats_splat(0));
    floats_store(cuts->sums + count, floats_splat(0));
    floats_store(cuts->rows + count, floats_splat(cuts->all[TALLY_ROWS]));
}

/* -1 where a side would be too small. */
static inline Floats gains_of(Sides left, Tally all, float min_leaf)
{
    Floats excess = left.sums - left.weights * (all[TALLY_SUM] / all[TALLY_WEIGHT]);
    Floats spread = left.weights * (all[TALLY_WEIGHT] - left.weights);
    Ints allowed = (left.rows >= min_leaf) & (all[TALLY_ROWS] - left.rows >= min_leaf) & (spread > 0);
    return floats_select(allowed, excess * excess / spread * all[TALLY_WEIGHT], floats_splat(-1));
}

/* Where missing values go if a node saw none. */
static inline bool left_is_heavier(float left_weight, Tally all)
{
    return 2 * left_weight > all[TALLY_WEIGHT];
}

/* The greatest lane, where none is NaN. */
static inline float greatest(Floats values)
{
    float most = values[0];
    for (int lane = 1; lane < LANES; lane++)
        most = values[lane] > most ? values[lane] : most;
    return most;
}

static uint8_t next_bin(const Cuts *cuts, float bin)
{
    Floats next = floats_splat(MISSING_BIN);
    for (size_t i = 0; i < cuts->count; i += LANES) {
        Floats bins = floats_load(cuts->bins + i);
        next = floats_select(bins > bin, floats_min(bins, next), next);
    }
    return (uint8_t)-greatest(-next);
}

static void try_side(const Cuts *cuts, bool missing_left, float min_leaf, uint32_t column, CartSplit *best)
{
    Tally moved = missing_left ? cuts->missing : (Tally){0};
    Floats most = floats_splat(-1);
    Floats places = {0};
    for (size_t i = 0; i < cuts->count; i += LANES) {
        Sides left = {floats_load(cuts->weights + i) + moved[TALLY_WEIGHT],
                      floats_load(cuts->sums + i) + moved[TALLY_SUM], floats_load(cuts->rows + i) + moved[TALLY_ROWS]};
        Floats gains = gains_of(left, cuts->all, min_leaf);
        places = floats_select(gains > most, floats_splat((float)(int)i), places);
        most = floats_max(gains, most);
    }
    if (!ints_bits(most > best->gain))
        return;

    float gain = greatest(most);
    int lane = __builtin_ctz(ints_bits(most == gain));
    int cut = (int)places[lane] + lane;
    if (cuts->missing[TALLY_ROWS] == 0)
        missing_left = left_is_heavier(cuts->weights[cut], cuts->all);
    *best = (CartSplit){gain, column, (uint8_t)cuts->bins[cut], next_bin(cuts, cuts->bins[cut]), missing_left};
}

static inline void try_cuts(const Searcher *searcher, const Cuts *cuts, uint32_t column, CartSplit *best)
{
    try_side(cuts, false, searcher->min_leaf, column, best);
    if (cuts->missing[TALLY_ROWS] > 0)
        try_side(cuts, true, searcher->min_leaf, column, best);
}

/* Inlined for each count of columns, so that the inner loop is unrolled. */
G_ALWAYS_INLINE static inline void fill_histograms(Searcher *searcher, const Drawn *rows, size_t count,
                                                   const uint32_t *columns, size_t column_count)
{
    const BinnedRows bins = *searcher->bins;
    uint32_t chosen[COLUMNS_TOGETHER];
    memcpy(chosen, columns, column_count * sizeof *chosen);
    for (const Drawn *drawn = rows; drawn < rows + count; drawn++) {
        __builtin_prefetch(binned_row(&bins, drawn[PREFETCH_ROWS].row) + chosen[0]);
        const uint8_t *row = binned_row(&bins, drawn->row);
        Tally tally = tally_of(drawn);
        for (size_t c = 0; c < column_count; c++) {
            size_t bin = row[chosen[c]];
            searcher->histograms[c][bin] += tally;
            searcher->occupied[c][bin] = -1;
        }
    }
}

/* A cut after each occupied bin. Leaves the histogram empty. */
static void drain_histogram(Tally *histogram, int8_t *occupied, Cuts *cuts)
{
    cuts->missing = histogram[MISSING_BIN];
    histogram[MISSING_BIN] = (Tally){0};
    Tally left = {0};
    size_t count = 0;
    for (size_t first = 0; first < BINS; first += 64) {
        uint64_t bits = 0;
        for (size_t i = 0; i < 64; i += SIMD_BYTES)
            bits |= bytes_bits(bytes_load(occupied + first + i)) << i;
        for (; bits; bits &= bits - 1) {
            size_t bin = first + __builtin_ctzll(bits);
            left += histogram[bin];
            histogram[bin] = (Tally){0};
            set_cut(cuts, count++, bin, left);
        }
    }
    count -= occupied[MISSING_BIN] != 0;
    for (size_t bin = 0; bin < BINS; bin += SIMD_BYTES)
        bytes_store(occupied + bin, (Bytes){0});
    cuts->all = left + cuts->missing;
    end_cuts(cuts, count);
}

static void search_histograms(Searcher *searcher, const Drawn *rows, size_t count, const uint32_t *columns,
                              size_t column_count, CartSplit *best)
{
#pragma GCC unroll 8
    for (size_t fixed = 1; fixed <= COLUMNS_TOGETHER; fixed++)
        if (column_count == fixed)
            fill_histograms(searcher, rows, count, columns, fixed);
    for (size_t c = 0; c < column_count; c++) {
        Cuts cuts;
        drain_histogram(searcher->histograms[c], searcher->occupied[c], &cuts);
        try_cuts(searcher, &cuts, columns[c], best);
    }
}

/* A cut at each row's own bin. */
static void compare_pairs(const Drawn *rows, size_t count, Cuts *cuts)
{
    for (size_t first = 0; first < count; first += LANES) {
        Floats bins = floats_load(cuts->bins + first);
        Sides left = {0};
        for (size_t i = 0; i < count; i++)
            add_where(&left, cuts->bins[i] <= bins, &rows[i]);
        floats_store(cuts->weights + first, left.weights);
        floats_store(cuts->sums + first, left.sums);
        floats_store(cuts->rows + first, left.rows);
    }
}

static void search_pairs(const Searcher *searcher, const Drawn *rows, size_t count, const uint32_t *columns,
                         size_t column_count, CartSplit *best)
{
    Cuts cuts[COLUMNS_TOGETHER];
    Tally all = {0};
    for (size_t c = 0; c < column_count; c++)
        cuts[c].missing = (Tally){0};
    for (size_t i = 0; i < count; i++) {
        const uint8_t *codes = binned_row(searcher->bins, rows[i].row);
        all += tally_of(&rows[i]);
        for (size_t c = 0; c < column_count; c++) {
            cuts[c].bins[i] = codes[columns[c]];
            if (codes[columns[c]] == MISSING_BIN)
                cuts[c].missing += tally_of(&rows[i]);
        }
    }
    for (size_t c = 0; c < column_count; c++) {
        cuts[c].all = all;
        end_cuts(&cuts[c], count);
    }
    for (size_t c = 0; c < column_count; c++)
        compare_pairs(rows, count, &cuts[c]);
    for (size_t c = 0; c < column_count; c++)
        try_cuts(searcher, &cuts[c], columns[c], best);
}

/* The bin, from `low` to before `high`, of a value drawn evenly from their span; or `low` if there is no span. */
static inline uint32_t draw_bin(Rng *rng, const BinnedColumn *column, uint32_t low, uint32_t high)
{
    double share = rng_uniform(rng);
    float value = (float)((1 - share) * column->high[low] + share * column->low[high]);
    for (uint32_t step = BINS / 2; step; step /= 2) {
        uint32_t next = MIN(low + step, high);
        low += step * ((next < high) & (column->high[next] <= value));
    }
    return low;
}

/* A random cut for each lane. Where the rows span one bin, it parts that from the missing values. Returns through
 * `above` the bins that follow the cuts. */
static Floats draw_cuts(Searcher *searcher, const float *bins, size_t count, const uint32_t *columns,
                        size_t column_count, Floats *above)
{
    Floats low = floats_splat(MISSING_BIN);
    Floats high = {0};
    for (size_t i = 0; i < count; i++) {
        Floats row = floats_load(bins + i * COLUMNS_TOGETHER);
        low = floats_min(low, row);
        high = floats_max(high, floats_select(row < (float)MISSING_BIN, row, (Floats){0}));
    }
    Floats cuts = {0};
    for (size_t c = 0; c < column_count; c++)
        cuts[c] = (float)(int)draw_bin(&searcher->rng, &searcher->bins->columns[columns[c]], (int)low[c], (int)high[c]);
    *above = floats_select(cuts < high, cuts + 1, floats_splat(MISSING_BIN));
    return cuts;
}

/* Up to LANES columns, one to a lane, whose bins have been gathered. */
static void try_random_cuts(Searcher *searcher, const float *bins, const Drawn *rows, size_t count,
                            const uint32_t *columns, size_t column_count, CartSplit *best)
{
    Floats above;
    Floats cuts = draw_cuts(searcher, bins, count, columns, column_count, &above);
    Sides left = {0};
    Sides missing = {0};
    Tally all = {0};
    for (size_t i = 0; i < count; i++) {
        Floats row = floats_load(bins + i * COLUMNS_TOGETHER);
        add_where(&left, row <= cuts, &rows[i]);
        add_where(&missing, row == (float)MISSING_BIN, &rows[i]);
        all += tally_of(&rows[i]);
    }
    Sides both = {left.weights + missing.weights, left.sums + missing.sums, left.rows + missing.rows};
    Floats without = gains_of(left, all, searcher->min_leaf);
    Floats gains = floats_max(without, gains_of(both, all, searcher->min_leaf));
    size_t top = 0;
    for (size_t c = 1; c < column_count; c++)
        top = gains[c] > gains[top] ? c : top;
    if (gains[top] > best->gain) {
        bool missing_left = missing.rows[top] > 0 ? gains[top] > without[top] : left_is_heavier(left.weights[top], all);
        *best = (CartSplit){gains[top], columns[top], (uint8_t)cuts[top], (uint8_t)above[top], missing_left};
    }
}

/* Extremely randomised trees (Geurts, Ernst and Wehenkel, 2006). */
static void search_at_random(Searcher *searcher, const Drawn *rows, size_t count, const uint32_t *columns,
                             size_t column_count, CartSplit *best)
{
    uint32_t chosen[COLUMNS_TOGETHER];
    for (size_t c = 0; c < COLUMNS_TOGETHER; c++)
        chosen[c] = columns[MIN(c, column_count - 1)];
    float *gathered = searcher->gathered;
    for (size_t i = 0; i < count; i++)
        for (size_t c = 0; c < COLUMNS_TOGETHER; c++)
            gathered[i * COLUMNS_TOGETHER + c] = binned_row(searcher->bins, rows[i].row)[chosen[c]];
    for (size_t c = 0; c < column_count; c += LANES)
        try_random_cuts(searcher, gathered + c, rows, count, columns + c, MIN(column_count - c, LANES), best);
}

void SIMD_NAME(cart_search)(Searcher *searcher, const Drawn *rows, size_t count, const uint32_t *columns,
                            size_t column_count, CartSplit *best)
{
    if (searcher->random_cuts)
        search_at_random(searcher, rows, count, columns, column_count, best);
    else if (count <= SMALL_NODE)
        search_pairs(searcher, rows, count, columns, column_count, best);
    else
        search_histograms(searcher, rows, count, columns, column_count, best);
}
