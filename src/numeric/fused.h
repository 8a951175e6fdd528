/* For *.simd.c files: a x b + c, rounded the same way wherever it stands. Left to itself, a compiler may fuse one copy
 * of an inlined loop and not another. */
#pragma once

#include "base/lanes.h"

static inline Floats floats_fma(Floats a, Floats b, Floats c)
{
#if defined(INTRINSIC) && defined(__FMA__)
    return INTRINSIC(fmadd_ps)(a, b, c);
#else
    return a * b + c;
#endif
}
