/* A column offers a list of cuts, each with the sums on its left; these come from a histogram, or in a small node
 * from comparing every pair of rows. The gains of a list are then worked out as vectors. */
#include "learn/cart_split.h"
#include "base/lanes.h"

enum {
    SMALL_NODE = 32, /* rows; a multiple of LANES */
    PREFETCH_ROWS = 16,
};

/* Lanes past `count` hold no rows, or all of them. Missing values are on the right. */
typedef struct {
    size_t count;
    Tally all, missing;
    float bins[BINS + LANES];
    float weights[BINS + LANES];
    float sums[BINS + LANES];
    float rows[BINS + LANES];
} Cuts;

static inline Tally tally_of(const Drawn *drawn)
{
    typedef int32_t Bits __attribute__((vector_size(sizeof(Tally))));
    Bits bits;
    memcpy(&bits, drawn, sizeof bits);
    return (Tally)((bits & (Bits){-1, -1, 0, 0}) | (Bits)(Tally){0, 0, 1, 0});
}

static inline const uint8_t *codes_of(const Bins *bins, const Drawn *drawn)
{
    return bins->codes + drawn->row * bins->count;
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

/* Of the cuts from `first`, with `moved` added to their left sides; -1 where a side would be too small. */
static inline Floats gains_of(const Cuts *cuts, size_t first, Tally moved, float min_leaf)
{
    Tally all = cuts->all;
    Floats left = floats_load(cuts->weights + first) + moved[TALLY_WEIGHT];
    Floats right = all[TALLY_WEIGHT] - left;
    Floats rows = floats_load(cuts->rows + first) + moved[TALLY_ROWS];
    Floats excess = floats_load(cuts->sums + first) + moved[TALLY_SUM] - left * (all[TALLY_SUM] / all[TALLY_WEIGHT]);
    Floats spread = left * right;
    Ints allowed = (rows >= min_leaf) & (all[TALLY_ROWS] - rows >= min_leaf) & (spread > 0);
    return floats_select(allowed, excess * excess / spread * all[TALLY_WEIGHT], floats_splat(-1));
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
        Floats gains = gains_of(cuts, i, moved, min_leaf);
        places = floats_select(gains > most, floats_splat((float)(int)i), places);
        most = floats_max(gains, most);
    }
    if (!ints_bits(most > best->gain))
        return;

    float gain = greatest(most);
    int lane = __builtin_ctz(ints_bits(most == gain));
    int cut = (int)places[lane] + lane;
    /* A node that saw no missing value sends them to its heavier side. */
    if (cuts->missing[TALLY_ROWS] == 0)
        missing_left = 2 * cuts->weights[cut] > cuts->all[TALLY_WEIGHT];
    *best = (CartSplit){gain, column, (uint8_t)cuts->bins[cut], next_bin(cuts, cuts->bins[cut]), missing_left};
}

static inline void try_cuts(const Searcher *searcher, const Cuts *cuts, uint32_t column, CartSplit *best)
{
    try_side(cuts, false, searcher->min_leaf, column, best);
    if (cuts->missing[TALLY_ROWS] > 0)
        try_side(cuts, true, searcher->min_leaf, column, best);
}

static inline __attribute__((always_inline)) void fill_histograms(Searcher *searcher, const Drawn *rows, size_t count,
                                                                  const uint32_t *columns, size_t column_count)
{
    const Bins bins = *searcher->bins;
    uint32_t at[COLUMNS_TOGETHER];
    memcpy(at, columns, column_count * sizeof *at);
    for (size_t i = 0; i < count; i++) {
        const uint8_t *ahead = codes_of(&bins, &rows[MIN(i + PREFETCH_ROWS, count - 1)]);
        __builtin_prefetch(ahead);
        __builtin_prefetch(ahead + bins.count - 1);
        const uint8_t *codes = codes_of(&bins, &rows[i]);
        Tally tally = tally_of(&rows[i]);
        for (size_t c = 0; c < column_count; c++) {
            size_t bin = codes[at[c]];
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
    memset(occupied, 0, BINS);
    cuts->all = left + cuts->missing;
    end_cuts(cuts, count);
}

static void search_histograms(Searcher *searcher, const Drawn *rows, size_t count, const uint32_t *columns,
                              size_t column_count, CartSplit *best)
{
    /* Each count of columns gets a loop of its own, unrolled. */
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

static inline Floats where(Ints mask, float value)
{
    return (Floats)(mask & (Ints)floats_splat(value));
}

/* A cut at each row's own bin. */
static void compare_pairs(const Drawn *rows, size_t count, Cuts *cuts)
{
    for (size_t first = 0; first < count; first += LANES) {
        Floats bins = floats_load(cuts->bins + first);
        Floats weights = {0};
        Floats sums = {0};
        Ints left_rows = {0};
        for (size_t i = 0; i < count; i++) {
            Ints left = cuts->bins[i] <= bins;
            weights += where(left, rows[i].weight);
            sums += where(left, rows[i].weighted_y);
            left_rows -= left;
        }
        floats_store(cuts->weights + first, weights);
        floats_store(cuts->sums + first, sums);
        floats_store(cuts->rows + first, __builtin_convertvector(left_rows, Floats));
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
        const uint8_t *codes = codes_of(searcher->bins, &rows[i]);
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

/* One cut, drawn evenly from the bins that the rows span (Geurts, Ernst and Wehenkel, 2006). Where that is one bin,
 * the cut parts it from the missing values. */
static void search_at_random(Searcher *searcher, const Drawn *rows, size_t count, uint32_t column, CartSplit *best)
{
    const Bins *bins = searcher->bins;
    uint8_t low = MISSING_BIN;
    uint8_t end = 0; /* one past the highest bin, which wraps round for missing */
    for (size_t i = 0; i < count; i++) {
        uint8_t bin = codes_of(bins, &rows[i])[column];
        low = MIN(low, bin);
        end = MAX(end, (uint8_t)(bin + 1));
    }
    if (low == MISSING_BIN)
        return;
    size_t cut = low + rng_below(&searcher->rng, end - 1 - low);

    enum { LEFT, RIGHT, MISSING };
    Tally sides[3] = {0};
    for (size_t i = 0; i < count; i++) {
        uint8_t bin = codes_of(bins, &rows[i])[column];
        sides[(bin > cut) + (bin == MISSING_BIN)] += tally_of(&rows[i]);
    }
    Cuts cuts;
    cuts.missing = sides[MISSING];
    cuts.all = sides[LEFT] + sides[RIGHT] + sides[MISSING];
    set_cut(&cuts, 0, cut, sides[LEFT]);
    end_cuts(&cuts, 1);
    cuts.bins[1] = cut + 1 < end ? cut + 1 : MISSING_BIN;
    try_cuts(searcher, &cuts, column, best);
}

void SIMD_NAME(cart_search)(Searcher *searcher, const Drawn *rows, size_t count, const uint32_t *columns,
                            size_t column_count, CartSplit *best)
{
    if (searcher->random_cuts)
        for (size_t c = 0; c < column_count; c++)
            search_at_random(searcher, rows, count, columns[c], best);
    else if (count <= SMALL_NODE)
        search_pairs(searcher, rows, count, columns, column_count, best);
    else
        search_histograms(searcher, rows, count, columns, column_count, best);
}
