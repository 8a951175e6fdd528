#pragma once

#include "base/arena.h"

#include <sys/mman.h>

/* arena_alloc for a block that will be written in full. Huge pages spare most of the page faults, which otherwise cost
 * as much as reading a number does. */
static inline void *arena_alloc_dense(Arena *arena, size_t count, size_t size)
{
    const size_t huge_page = 1 << 21;
    if (count < 2 * huge_page / size || count > SIZE_MAX / size / 2)
        return arena_alloc(arena, count, size);
    char *block = arena_alloc(arena, count * size + huge_page, 1);
    if (!block)
        return NULL;
    block += -(uintptr_t)block % huge_page;
    madvise(block, count * size / huge_page * huge_page, MADV_HUGEPAGE);
    return block;
}
