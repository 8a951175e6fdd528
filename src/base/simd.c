#include "base/simd.h"

#include <stdatomic.h>

static _Atomic SimdLevel chosen = SIMD_LEVELS;

static SimdLevel widest(void)
{
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2"))
        return SIMD_PORTABLE;
#ifdef SIMD_WIDEST_IS_LOWERED
    return SIMD_AVX512;
#else
    bool has_avx512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512cd");
    return has_avx512 ? SIMD_AVX512 : SIMD_AVX2;
#endif
#else
    return SIMD_PORTABLE;
#endif
}

SimdLevel simd_level(void)
{
    if (chosen == SIMD_LEVELS)
        chosen = widest();
    return chosen;
}

bool simd_use(SimdLevel level)
{
    if (level > widest())
        return false;
    chosen = level;
    return true;
}
