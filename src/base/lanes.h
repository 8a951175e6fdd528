/* Vectors as wide as the instruction set that a *.simd.c is being compiled for. Arithmetic and comparisons are C's own
 * operators; a comparison gives a mask, with all bits set in the lanes where it holds. Whatever C cannot say is a
 * function here, so that intrinsics stay out of the loops. */
#pragma once

#include "base/simd.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <immintrin.h>
#endif

#define SIMD_JOIN(name, suffix) name##_##suffix
#define SIMD_SUFFIXED(name, suffix) SIMD_JOIN(name, suffix)
#define SIMD_NAME(name) SIMD_SUFFIXED(name, SIMD_SUFFIX)

/* The intrinsic `_mm*_name` of this width, where the compiler may use one. */
#if SIMD_BYTES == 64 && defined(__AVX512BW__)
#define INTRINSIC(name) _mm512_##name
typedef __m512i IntrinsicInts;
#elif SIMD_BYTES == 32 && defined(__AVX2__)
#define INTRINSIC(name) _mm256_##name
typedef __m256i IntrinsicInts;
#elif SIMD_BYTES == 16 && defined(__SSE2__)
#define INTRINSIC(name) _mm_##name
typedef __m128i IntrinsicInts;
#endif

enum { LANES = SIMD_BYTES / 4 };

typedef float Floats __attribute__((vector_size(SIMD_BYTES)));
typedef int32_t Ints __attribute__((vector_size(SIMD_BYTES)));
typedef int8_t Bytes __attribute__((vector_size(SIMD_BYTES)));

static inline Floats floats_load(const float *from)
{
    Floats values;
    memcpy(&values, from, sizeof values);
    return values;
}

static inline void floats_store(float *to, Floats values)
{
    memcpy(to, &values, sizeof values);
}

static inline Bytes bytes_load(const void *from)
{
    Bytes values;
    memcpy(&values, from, sizeof values);
    return values;
}

static inline void bytes_store(void *to, Bytes values)
{
    memcpy(to, &values, sizeof values);
}

static inline Floats floats_splat(float value)
{
    return value - (Floats){0};
}

static inline Floats floats_select(Ints mask, Floats yes, Floats no)
{
    return (Floats)((mask & (Ints)yes) | (~mask & (Ints)no));
}

/* Where either is NaN, both of these give b. */
static inline Floats floats_min(Floats a, Floats b)
{
#ifdef INTRINSIC
    return INTRINSIC(min_ps)(a, b);
#else
    return floats_select(a < b, a, b);
#endif
}

static inline Floats floats_max(Floats a, Floats b)
{
#ifdef INTRINSIC
    return INTRINSIC(max_ps)(a, b);
#else
    return floats_select(a > b, a, b);
#endif
}

static inline float floats_sum(Floats values)
{
    float sum = 0;
    for (int lane = 0; lane < LANES; lane++)
        sum += values[lane];
    return sum;
}

/* Bit i is set where lane i of the mask is. */
static inline uint32_t ints_bits(Ints mask)
{
#if defined(INTRINSIC) && SIMD_BYTES == 64
    return _mm512_movepi32_mask((IntrinsicInts)mask);
#elif defined(INTRINSIC)
    return INTRINSIC(movemask_ps)((Floats)mask);
#else
    uint32_t bits = 0;
    for (int lane = 0; lane < LANES; lane++)
        bits |= (uint32_t)(mask[lane] < 0) << lane;
    return bits;
#endif
}

static inline uint64_t bytes_bits(Bytes mask)
{
#if defined(INTRINSIC) && SIMD_BYTES == 64
    return _mm512_movepi8_mask((IntrinsicInts)mask);
#elif defined(INTRINSIC)
    return (uint32_t)INTRINSIC(movemask_epi8)((IntrinsicInts)mask);
#else
    uint64_t bits = 0;
    for (int lane = 0; lane < SIMD_BYTES; lane++)
        bits |= (uint64_t)(mask[lane] < 0) << lane;
    return bits;
#endif
}

/* a x b + c, rounded the same way wherever it stands. Left to itself, a compiler may fuse one copy of an inlined loop
 * and not another. */
static inline Floats floats_fma(Floats a, Floats b, Floats c)
{
#if defined(INTRINSIC) && defined(__FMA__)
    return INTRINSIC(fmadd_ps)(a, b, c);
#else
    return a * b + c;
#endif
}

static inline Floats floats_root(Floats values)
{
#ifdef INTRINSIC
    return INTRINSIC(sqrt_ps)(values);
#else
    for (int lane = 0; lane < LANES; lane++)
        values[lane] = sqrtf(values[lane]);
    return values;
#endif
}

static inline Ints ints_at(const int32_t *from)
{
    return (Ints)bytes_load(from);
}

/* Each lane holds two 16-bit numbers; this is the dot product of a's two and b's two. */
static inline Ints pair_products(Ints a, Ints b)
{
#ifdef INTRINSIC
    return (Ints)INTRINSIC(madd_epi16)((IntrinsicInts)a, (IntrinsicInts)b);
#else
    Ints a_low = ((a & 0xffff) ^ 0x8000) - 0x8000;
    Ints b_low = ((b & 0xffff) ^ 0x8000) - 0x8000;
    return a_low * b_low + (a >> 16) * (b >> 16);
#endif
}
