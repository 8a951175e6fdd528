#include "base/arena.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#endif

enum { ALIGNMENT = 64, HUGE_PAGE = 2 << 20 };

typedef struct ArenaBlock {
    struct ArenaBlock *next;
} ArenaBlock;

static atomic_long failure_countdown;

long arena_fail_after(long countdown)
{
    return atomic_exchange(&failure_countdown, countdown);
}

static bool told_to_fail(void)
{
    return atomic_load_explicit(&failure_countdown, memory_order_relaxed) > 0 &&
           atomic_fetch_sub(&failure_countdown, 1) == 1;
}

void *arena_alloc(Arena *arena, size_t count, size_t size)
{
    size_t bytes = 0;
    size_t padded = 0;
    bool fits = g_size_checked_mul(&bytes, count, size);
    size_t alignment = bytes >= HUGE_PAGE ? HUGE_PAGE : ALIGNMENT;
    fits = fits && g_size_checked_add(&padded, bytes, alignment);
    ArenaBlock *block = fits && !told_to_fail() ? g_try_malloc0(padded) : NULL;
    if (!block) {
        if (!arena->refused)
            arena->refused = fits ? padded : SIZE_MAX;
        return NULL;
    }
    block->next = arena->blocks;
    arena->blocks = block;

    /* malloc aligns to at least the size of the link, so the first aligned address after `block` is clear of it. */
    size_t lead = alignment - (uintptr_t)block % alignment;
    char *items = (char *)block + lead;
    ASAN_POISON_MEMORY_REGION(block + 1, lead - sizeof *block);
    ASAN_POISON_MEMORY_REGION(items + bytes, alignment - lead);

    /* Faulting a large array in 4 kB at a time takes longer than filling it. The system is free to ignore the advice.
     */
    if (alignment == HUGE_PAGE)
        madvise(items, bytes / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    return items;
}

void *arena_duplicate(Arena *arena, const void *items, size_t count, size_t size)
{
    void *copy = items ? arena_alloc(arena, count, size) : NULL;
    return copy ? memcpy(copy, items, count * size) : NULL;
}

bool arena_ok(const Arena *arena, GError **error)
{
    if (!arena->refused)
        return true;
    return FAIL(error, ERROR_MEMORY, "out of memory when asking for %zu more kB; use fewer rows, columns or threads",
                arena->refused / 1000 + 1);
}

void arena_clear(Arena *arena)
{
    while (arena->blocks) {
        ArenaBlock *block = arena->blocks;
        arena->blocks = block->next;
        g_free(block);
    }
    arena->refused = 0;
}
