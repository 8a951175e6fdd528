/* Hot loops are written once, in a file named *.simd.c, which is compiled for each instruction set.
 *
 *     SIMD_DECLARE(void, scale, (float *values, size_t count));       in a header
 *     void SIMD_NAME(scale)(float *values, size_t count) { ... }      in the .simd.c, with "base/lanes.h"
 *     SIMD_CALL(scale)(values, count);                                anywhere
 */
#pragma once

#include <stdbool.h>

typedef enum { SIMD_PORTABLE, SIMD_AVX2, SIMD_AVX512, SIMD_LEVELS } SimdLevel;

/* The widest level that the processor has, unless simd_use chose another. */
SimdLevel simd_level(void);

/* For tests and benchmarks. False, with no change, if the processor lacks that level. */
bool simd_use(SimdLevel level);

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parameter lists */
#define SIMD_DECLARE(Result, name, parameters)                                                                         \
    Result name##_portable parameters;                                                                                 \
    Result name##_avx2 parameters;                                                                                     \
    Result name##_avx512 parameters
/* NOLINTEND(bugprone-macro-parentheses) */

#ifdef __x86_64__
#define SIMD_CALL(name)                                                                                                \
    (simd_level() == SIMD_AVX512 ? name##_avx512 : simd_level() == SIMD_AVX2 ? name##_avx2 : name##_portable)
#else
#define SIMD_CALL(name) name##_portable
#endif
