/* Every kernel is a function of a dot product, since -|x - z|^2 / 2 = x . z - |x|^2 / 2 - |z|^2 / 2. A tile of dot
 * products stays in registers until it has become kernel values. */
#include "numeric/kernels.h"

#include "numeric/fused.h"

#include <math.h>

enum {
    TILE_ROWS = 4,
    TILE_VECTORS = 2,
    BAND_ROWS = 64,      /* rows that pass over one chunk of the basis while it is in the first cache */
    CHUNK_FLOATS = 5120, /* the size of that chunk */
    LONGEST_CHUNK = 512, /* in rows of the basis; float32 sums run no further */
};
G_STATIC_ASSERT(BASIS_STEP % (TILE_VECTORS * LANES) == 0);

/* Values stay within 2^-60 .. 2^60 in size, so that no sum of them overflows or is slowed by subnormal numbers. */
static const float EXPONENT_LIMIT = 60;
static const float VALUE_LIMIT = 0x1p60F;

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

/* 2^(scale x value) to a relative 2e-7. Adding 1.5 x 2^23 leaves the nearest whole number in the low bits, from where
 * it is shifted into the exponent; a minimax polynomial gives the power of the remainder. */
static inline Floats power_of_two(Floats value, Floats scale)
{
    const Floats rounder = floats_splat(0x1.8p23F);
    Floats whole = floats_fma(value, scale, rounder);
    Floats rest = floats_fma(value, scale, rounder - whole);
    Floats power = floats_fma(rest, floats_splat(0.00132647273F), floats_splat(0.00967151299F));
    power = floats_fma(rest, power, floats_splat(0.0555073358F));
    power = floats_fma(rest, power, floats_splat(0.240222424F));
    power = floats_fma(rest, power, floats_splat(0.693147004F));
    power = floats_fma(rest, power, floats_splat(1));
    return (Floats)((Bits)power + ((Bits)whole << 23));
}

static inline Floats clamp(Floats values, float low, float high)
{
    return floats_min(floats_max(values, floats_splat(low)), floats_splat(high));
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
    const Basis *basis = patch->basis;
    const Floats scale = floats_splat(patch->scale);
    const float farthest = -EXPONENT_LIMIT / patch->scale;
    for (size_t j = patch->begin; j < patch->end; j += TILE_VECTORS * LANES, out += TILE_VECTORS * LANES) {
        Floats dots[TILE_ROWS][TILE_VECTORS];
        for (int r = 0; r < rows; r++)
            for (int v = 0; v < TILE_VECTORS; v++)
                dots[r][v] = radial ? -patch->half_norms[first + r] - floats_load(basis->half_norms + j + v * LANES)
                                    : (Floats){0};

        const float *x = patch->x.values + first;
        const float *z = basis->x.values + j;
        for (size_t c = 0; c < patch->x.columns; c++, x += patch->x.stride, z += basis->x.stride)
            for (int r = 0; r < rows; r++)
                for (int v = 0; v < TILE_VECTORS; v++)
                    dots[r][v] = floats_fma(floats_splat(x[r]), floats_load(z + v * LANES), dots[r][v]);

#pragma GCC unroll 4
        for (int r = 0; r < rows; r++)
#pragma GCC unroll 2
            for (int v = 0; v < TILE_VECTORS; v++)
                floats_store(out + r * stride + v * LANES, radial ? power_of_two(clamp(dots[r][v], farthest, 0), scale)
                                                                  : polynomial(patch, dots[r][v]));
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

static float dot(const float *a, const float *b, size_t count)
{
    Floats sums[TILE_VECTORS] = {0};
    for (size_t j = 0; j < count; j += TILE_VECTORS * LANES)
        for (int v = 0; v < TILE_VECTORS; v++)
            sums[v] = floats_fma(floats_load(a + j + v * LANES), floats_load(b + j + v * LANES), sums[v]);
    return floats_sum(sums[0] + sums[1]);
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

static void add_patch(const Patch *patch, const float *weights, size_t sums, double *out)
{
    _Alignas(SIMD_BYTES) float values[TILE_ROWS * LONGEST_CHUNK];
    size_t stride = basis_padded(patch->basis->x.rows);
    size_t length = patch->end - patch->begin;
    for (size_t i = 0; i < patch->x.rows;) {
        size_t rows = fill_rows(patch, i, values, length);
        for (size_t r = 0; r < rows; r++, i++)
            for (size_t s = 0; s < sums; s++)
                out[i * sums + s] += dot(values + r * length, weights + s * stride + patch->begin, length);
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
