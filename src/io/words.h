/* Vectors of 64-bit lanes, for *.simd.c. */
#pragma once

#include "base/lanes.h"

enum { WORDS = SIMD_BYTES / 8 };

typedef uint64_t Words __attribute__((vector_size(SIMD_BYTES)));
typedef uint32_t Halves __attribute__((vector_size(SIMD_BYTES)));
typedef uint16_t Quarters __attribute__((vector_size(SIMD_BYTES)));
typedef double Doubles __attribute__((vector_size(SIMD_BYTES)));

/* Bit i is set where lane i of the mask is. */
static inline uint64_t words_bits(Words mask)
{
#if defined(INTRINSIC) && SIMD_BYTES == 64
    return _mm512_movepi64_mask((IntrinsicInts)mask);
#elif defined(INTRINSIC)
    return INTRINSIC(movemask_pd)((Doubles)mask);
#else
    uint64_t bits = 0;
    for (int lane = 0; lane < WORDS; lane++)
        bits |= (mask[lane] & 1) << lane;
    return bits;
#endif
}
