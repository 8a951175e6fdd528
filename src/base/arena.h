/* Data-sized memory. GLib aborts when an allocation fails, so whatever grows with the table comes from an arena:
 *
 *     g_auto(Arena) arena = {0};
 *     double *sums = arena_new(&arena, double, rows);
 *     uint32_t *order = arena_new(&arena, uint32_t, rows);
 *     if (!arena_ok(&arena, error))
 *         return false;
 *
 * An object that owns arrays embeds an arena. An arena belongs to one thread at a time. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

typedef struct {
    struct ArenaBlock *blocks;
    size_t refused; /* bytes of the first allocation that failed, or 0 */
} Arena;

/* Zeroed and aligned to 64 bytes; NULL on failure, which the arena remembers. A count of 0 is allowed. */
void *arena_alloc(Arena *arena, size_t count, size_t size);
#define arena_new(arena, Type, count) ((Type *)arena_alloc(arena, count, sizeof(Type)))

/* A copy of `count` items, or NULL if `items` is. */
void *arena_duplicate(Arena *arena, const void *items, size_t count, size_t size);
#define arena_copy(arena, items, count) arena_duplicate(arena, items, count, sizeof *(items))

/* Whether every allocation so far succeeded. */
bool arena_ok(const Arena *arena, GError **error);

void arena_clear(Arena *arena);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Arena, arena_clear)

/* For tests: the `countdown`th allocation from now fails, in whichever arena. 0 turns that off. Returns what was left
 * of the previous countdown. */
long arena_fail_after(long countdown);
