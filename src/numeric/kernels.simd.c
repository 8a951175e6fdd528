/* Every kernel is a function of a dot product, since -|x - z|^2 / 2 = x . z - |x|^2 / 2 - |z|^2 / 2. A tile of dot
 * products stays in registers until it has become kernel values. */
#include "numeric/kernels.h"

#include "base/lanes.h"

#include <math.h>

enum {
    TILE_ROWS = 4,
    TILE_VECTORS = 2,
    TILE = TILE_ROWS * TILE_VECTORS,
    INTERLEAVED = 4,     /* exponentials whose intermediate values fit in the registers */
    BAND_ROWS = 64,      /* rows that pass over one chunk of the basis while it is in the first cache */
    CHUNK_FLOATS = 5120, /* the size of that chunk */
    LONGEST_CHUNK = 512, /* in rows of the basis; float32 sums run no further */
};
G_STATIC_ASSERT(BASIS_STEP % (TILE_VECTORS * LANES) == 0);

/* Values stay within 2^-60 .. 2^60 in size, so that no sum of them overflows or is slowed by subnormal numbers. */
static const float EXPONENT_LIMIT = 60;
static const float VALUE_LIMIT = 0x1p60F;

typedef float Quad __attribute__((vector_size(16)));
typedef uint32_t Bits __attribute__((vector_size(SIMD_BYTES)));

/* One band of rows against one chunk of the basis. */
typedef struct {
    bool radial;
    int degree;
    float scale, offset;
    Matrix x;
    float half_norms[BAND_ROWS];
    const Basis *basis;
    size_t begin, end;
} Patch;

static inline Floats clamp(Floats values, float low, float high)
{
    return floats_min(floats_max(values, floats_splat(low)), floats_splat(high));
}

/* Replaces each value by 2^(scale x value), to a relative 2e-7. Adding 1.5 x 2^23 leaves the nearest whole number in
 * the low bits, from where it is shifted into the exponent; a minimax polynomial gives the power of the remainder. Each
 * step is taken for several vectors in turn, since one alone would keep the processor waiting. */
G_ALWAYS_INLINE static inline void exponentiate(Floats *values, int count, float scale, float farthest)
{
    static const float terms[] = {0.00132647273F, 0.00967151299F, 0.0555073358F, 0.240222424F, 0.693147004F, 1};
    const Floats rounder = floats_splat(0x1.8p23F);
    Floats wholes[INTERLEAVED];
    Floats powers[INTERLEAVED];
    for (int i = 0; i < count; i++) {
        values[i] = clamp(values[i], farthest, 0);
        wholes[i] = floats_fma(values[i], floats_splat(scale), rounder);
    }
    for (int i = 0; i < count; i++) {
        values[i] = floats_fma(values[i], floats_splat(scale), rounder - wholes[i]);
        powers[i] = floats_splat(terms[0]);
    }
    for (size_t t = 1; t < G_N_ELEMENTS(terms); t++)
        for (int i = 0; i < count; i++)
            powers[i] = floats_fma(values[i], powers[i], floats_splat(terms[t]));
    for (int i = 0; i < count; i++)
        values[i] = (Floats)((Bits)powers[i] + ((Bits)wholes[i] << 23));
}

static inline Floats polynomial(const Patch *patch, Floats dot)
{
    Floats base = floats_fma(dot, floats_splat(patch->scale), floats_splat(patch->offset));
    Floats power = base;
    for (int i = 1; i < patch->degree; i++)
        power *= base;
    return clamp(power, -VALUE_LIMIT, VALUE_LIMIT);
}

/* The values of `rows` rows from `first` on. The last two arguments are constants, so that the loops unroll. */
G_ALWAYS_INLINE static inline void fill_tiles(const Patch *patch, size_t first, float *restrict out, size_t stride,
                                              int rows, bool radial)
{
    const Matrix own = patch->x;
    const Basis basis = *patch->basis;
    const float scale = patch->scale;
    const float farthest = -EXPONENT_LIMIT / scale;
    const int count = rows * TILE_VECTORS;
    for (size_t j = patch->begin, end = patch->end; j < end; j += TILE_VECTORS * LANES, out += TILE_VECTORS * LANES) {
        Floats tile[TILE];
        for (int i = 0; i < count; i++) {
            Floats theirs = floats_load(basis.half_norms + j + i % TILE_VECTORS * LANES);
            tile[i] = radial ? -patch->half_norms[first + i / TILE_VECTORS] - theirs : (Floats){0};
        }

        const float *x = own.values + first;
        const float *z = basis.x.values + j;
        for (size_t c = 0; c < own.columns; c++, x += own.stride, z += basis.x.stride)
            for (int i = 0; i < count; i++)
                tile[i] =
                    floats_fma(floats_splat(x[i / TILE_VECTORS]), floats_load(z + i % TILE_VECTORS * LANES), tile[i]);

#pragma GCC unroll 2
        for (int i = 0; i < count; i += INTERLEAVED)
            if (radial)
                exponentiate(tile + i, MIN(count, INTERLEAVED), scale, farthest);
#pragma GCC unroll 8
        for (int i = 0; i < count; i++)
            floats_store(out + i / TILE_VECTORS * stride + i % TILE_VECTORS * LANES,
                         radial ? tile[i] : polynomial(patch, tile[i]));
    }
}

/* Fills a whole tile's rows if so many are left, or else one. Returns how many. */
static size_t fill_rows(const Patch *patch, size_t first, float *out, size_t stride)
{
    bool whole = first + TILE_ROWS <= patch->x.rows;
    if (patch->radial && whole)
        fill_tiles(patch, first, out, stride, TILE_ROWS, true);
    else if (patch->radial)
        fill_tiles(patch, first, out, stride, 1, true);
    else if (whole)
        fill_tiles(patch, first, out, stride, TILE_ROWS, false);
    else
        fill_tiles(patch, first, out, stride, 1, false);
    return whole ? TILE_ROWS : 1;
}

/* Adds quads of lanes first, which takes fewer instructions than floats_sum. */
static inline float folded_sum(Floats values)
{
    Quad quads[LANES / 4];
    memcpy(quads, &values, sizeof values);
    for (int i = 1; i < LANES / 4; i++)
        quads[0] += quads[i];
    return (quads[0][0] + quads[0][2]) + (quads[0][1] + quads[0][3]);
}

void SIMD_NAME(half_norms)(const Matrix *x, float *out)
{
    for (size_t first = 0; first < x->rows; first += BAND_ROWS) {
        size_t rows = MIN(BAND_ROWS, x->rows - first);
        double squares[BAND_ROWS] = {0};
        for (size_t c = 0; c < x->columns; c++) {
            const float *column = matrix_column(x, c) + first;
            for (size_t i = 0; i < rows; i++)
                squares[i] += (double)column[i] * column[i];
        }
        for (size_t i = 0; i < rows; i++)
            out[first + i] = (float)(squares[i] / 2);
    }
}

/* The band that starts at row `first`, before its first chunk. */
static Patch band_at(const Kernel *kernel, const Matrix *x, size_t first, const Basis *basis)
{
    bool radial = kernel->kind == KERNEL_RBF;
    bool linear = kernel->kind == KERNEL_LINEAR;
    Patch patch = {
        .radial = radial,
        .degree = linear ? 1 : kernel->degree,
        .scale = linear ? 1 : kernel->gamma * (radial ? 2 * M_LOG2E : 1),
        .offset = !linear,
        .x = matrix_slice(x, first, MIN(first + BAND_ROWS, x->rows)),
        .basis = basis,
    };
    SIMD_NAME(half_norms)(&patch.x, patch.half_norms);
    return patch;
}

static bool next_chunk(Patch *patch)
{
    size_t length = MIN(basis_padded(CHUNK_FLOATS / (patch->x.columns + 1) + 1), LONGEST_CHUNK);
    patch->begin = patch->end;
    patch->end = MIN(patch->begin + length, basis_padded(patch->basis->x.rows));
    return patch->begin < patch->end;
}

void SIMD_NAME(kernel_block)(const Kernel *kernel, const Matrix *x, const Basis *basis, float *out, size_t stride)
{
    for (size_t first = 0; first < x->rows; first += BAND_ROWS) {
        Patch patch = band_at(kernel, x, first, basis);
        while (next_chunk(&patch))
            for (size_t i = 0; i < patch.x.rows;)
                i += fill_rows(&patch, i, out + (first + i) * stride + patch.begin, stride);
    }
}

/* out[r x sums] += the dot product of `weights` with row r of `values`. */
G_ALWAYS_INLINE static inline void add_dots(const float *values, int rows, const float *weights, size_t length,
                                            double *out, size_t sums)
{
    Floats tile[TILE] = {0};
    for (size_t j = 0; j < length; j += TILE_VECTORS * LANES)
        for (int i = 0; i < rows * TILE_VECTORS; i++) {
            size_t at = j + i % TILE_VECTORS * LANES;
            tile[i] =
                floats_fma(floats_load(values + i / TILE_VECTORS * length + at), floats_load(weights + at), tile[i]);
        }
    for (int r = 0; r < rows; r++)
        out[r * sums] += folded_sum(tile[2 * r] + tile[2 * r + 1]);
}

static void add_patch(const Patch *patch, const float *weights, size_t sums, double *out)
{
    _Alignas(SIMD_BYTES) float values[TILE_ROWS * LONGEST_CHUNK];
    size_t stride = basis_padded(patch->basis->x.rows);
    size_t length = patch->end - patch->begin;
    for (size_t i = 0; i < patch->x.rows;) {
        size_t rows = fill_rows(patch, i, values, length);
        for (size_t s = 0; s < sums; s++) {
            const float *own = weights + s * stride + patch->begin;
            if (rows == TILE_ROWS)
                add_dots(values, TILE_ROWS, own, length, out + i * sums + s, sums);
            else
                add_dots(values, 1, own, length, out + i * sums + s, sums);
        }
        i += rows;
    }
}

void SIMD_NAME(kernel_add_sums)(const Kernel *kernel, const Matrix *x, const Basis *basis, const float *weights,
                                size_t sums, double *out)
{
    for (size_t first = 0; first < x->rows; first += BAND_ROWS) {
        Patch patch = band_at(kernel, x, first, basis);
        while (next_chunk(&patch))
            add_patch(&patch, weights, sums, out + first * sums);
    }
}
