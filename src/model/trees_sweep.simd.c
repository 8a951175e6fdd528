/* The sweep that trees_scoring.h describes. */
#include "model/byte_lanes.h"
#include "model/trees_scoring.h"

enum {
    VECTORS = 8, /* of rows, which stay in registers through a tree */
    TILE = VECTORS * SIMD_BYTES,
    COUNTED = 4,        /* vectors of floats that are compared with a threshold together */
    TREES_TOGETHER = 4, /* their leaves are added in one pass over the sums */
};

typedef struct {
    int8_t bytes[TILE];
} Plane;

static void gauge_numbers(const Gauge *gauge, const float *values, Plane *restrict planes)
{
    int32_t below[TILE];
    for (size_t row = 0; row < TILE; row += (size_t)COUNTED * LANES) {
        Ints counts[COUNTED] = {0};
        for (size_t t = 0; t < gauge->count; t++) {
            Floats threshold = floats_splat(gauge->thresholds[t]);
            for (size_t v = 0; v < COUNTED; v++)
                counts[v] -= threshold < floats_load(values + row + v * LANES);
        }
        memcpy(below + row, counts, sizeof counts);
    }
    for (size_t row = 0; row < TILE; row++) {
        planes[0].bytes[row] = (int8_t)(INT8_MIN + below[row]);
        planes[1].bytes[row] = (int8_t)(INT8_MIN + (below[row] | (isnan(values[row]) ? UINT8_MAX : 0)));
    }
}

/* The second half of a set is marked by the sign, which makes a lookup in the other half give 0. */
static void gauge_levels(const float *values, Plane *restrict planes)
{
    for (size_t row = 0; row < TILE; row++) {
        unsigned level = level_of(values[row]);
        planes[0].bytes[row] = (int8_t)((level / 8 % 16) | (level & 128));
        planes[1].bytes[row] = (int8_t)(1U << (level % 8));
    }
}

static void gauge_inputs(const Sweep *sweep, const Matrix *tile, Plane *planes)
{
    float padded[TILE] = {0};
    for (size_t g = 0; g < sweep->gauge_count; g++) {
        const Gauge *gauge = &sweep->gauges[g];
        const float *values = matrix_column(tile, gauge->input);
        if (tile->rows < TILE)
            values = memcpy(padded, values, tile->rows * sizeof *values);
        if (gauge->count)
            gauge_numbers(gauge, values, planes + 2 * g);
        else
            gauge_levels(values, planes + 2 * g);
    }
}

static inline Bytes outside_set(const LevelSet *set, const Plane *planes, size_t row)
{
    Bytes place = bytes_load(planes[0].bytes + row);
    Bytes byte = bytes_lookup(set->bits, place) | bytes_lookup(set->bits + 16, place ^ INT8_MIN);
    return (byte & bytes_load(planes[1].bytes + row)) == 0;
}

static void find_leaves(const Sweep *sweep, size_t tree, const Plane *planes, uint8_t *found)
{
    Bytes leaf[VECTORS] = {0};
    const SweepSplit *end = sweep->splits + sweep->starts[tree + 1];
    for (const SweepSplit *split = sweep->splits + sweep->starts[tree]; split < end; split++) {
        const Plane *plane = planes + split->plane;
        Bytes first = bytes_splat((int8_t)split->first_leaf);
        Bytes right = bytes_splat((int8_t)split->right_leaf);
        if (split->set) {
            for (size_t v = 0; v < VECTORS; v++)
                leaf[v] =
                    bytes_select((leaf[v] == first) & outside_set(split->set, plane, v * SIMD_BYTES), right, leaf[v]);
        } else {
            Bytes cut = bytes_splat(split->cut);
            for (size_t v = 0; v < VECTORS; v++)
                leaf[v] = bytes_select((leaf[v] == first) & (bytes_load(plane->bytes + v * SIMD_BYTES) > cut), right,
                                       leaf[v]);
        }
    }
    for (size_t v = 0; v < VECTORS; v++)
        bytes_store(found + v * SIMD_BYTES, leaf[v]);
}

static inline void add_trees(const Sweep *sweep, size_t first, size_t count, const Plane *planes, size_t rows,
                             double *sums)
{
    uint8_t found[TREES_TOGETHER][TILE];
    const double *leaves[TREES_TOGETHER];
    for (size_t t = 0; t < count; t++) {
        find_leaves(sweep, first + t, planes, found[t]);
        leaves[t] = sweep->leaves + sweep->starts[first + t] + first + t;
    }
    for (size_t row = 0; row < rows; row++) {
        double sum = sums[row];
        for (size_t t = 0; t < count; t++)
            sum += leaves[t][found[t][row]];
        sums[row] = sum;
    }
}

void SIMD_NAME(sweep_trees)(const Sweep *sweep, const Matrix *x, double *sums)
{
    Plane *planes = g_aligned_alloc(2 * sweep->gauge_count, sizeof(Plane), SIMD_BYTES);
    for (size_t row = 0; row < x->rows; row += TILE) {
        Matrix tile = matrix_slice(x, row, MIN(row + TILE, x->rows));
        gauge_inputs(sweep, &tile, planes);
        size_t t = 0;
        for (; t + TREES_TOGETHER <= sweep->tree_count; t += TREES_TOGETHER)
            add_trees(sweep, t, TREES_TOGETHER, planes, tile.rows, sums + row);
        for (; t < sweep->tree_count; t++)
            add_trees(sweep, t, 1, planes, tile.rows, sums + row);
    }
    g_aligned_free(planes);
}
