/* What a sweep of trees needs beyond base/lanes.h. */
#pragma once

#include "base/lanes.h"

static inline Bytes bytes_splat(int8_t value)
{
    return value - (Bytes){0};
}

static inline Bytes bytes_select(Bytes mask, Bytes yes, Bytes no)
{
#if defined(INTRINSIC) && SIMD_BYTES == 32
    return (Bytes)_mm256_blendv_epi8((IntrinsicInts)no, (IntrinsicInts)yes, (IntrinsicInts)mask);
#else
    return (mask & yes) | (~mask & no);
#endif
}

/* table[index] for an index from 0 to 15, and 0 for a negative one. */
static inline Bytes bytes_lookup(const uint8_t table[16], Bytes indexes)
{
#if defined(INTRINSIC) && SIMD_BYTES == 64
    return (Bytes)_mm512_shuffle_epi8(_mm512_broadcast_i32x4(_mm_loadu_si128((const void *)table)), (__m512i)indexes);
#elif defined(INTRINSIC) && SIMD_BYTES == 32
    return (Bytes)_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)table)),
                                      (__m256i)indexes);
#else
    Bytes found;
    for (int lane = 0; lane < SIMD_BYTES; lane++)
        found[lane] = indexes[lane] < 0 ? 0 : (int8_t)table[indexes[lane]];
    return found;
#endif
}
