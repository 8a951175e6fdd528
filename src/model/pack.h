/* The arrays of a model file. Its structure is JSON, which refers to arrays kept beside it as little-endian bytes. */
#pragma once

#include "base/arena.h"
#include "base/json.h"

/* While saving, collects arrays; they must stay alive until the file is written. While loading, is a view of the
 * file's bytes. Start from {0}. */
typedef struct {
    GArray *pieces;
    const uint8_t *bytes;
    size_t size;
} Pack;

void pack_clear(Pack *pack);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pack, pack_clear)

/* Adds an array, and returns the JSON that refers to it. Items must have no padding. */
json_t *pack_add(Pack *pack, const void *items, size_t count, size_t size);
#define pack_array(pack, items, count) pack_add(pack, items, count, sizeof *(items))

/* Copies every array added, `pack->size` bytes in all. */
void pack_flatten(const Pack *pack, uint8_t *out);

/* A copy of the array that `reference` names, and its length. NULL, with an error, if there is no such array. */
void *pack_get(const Pack *pack, const json_t *reference, size_t size, size_t *count, Arena *arena, GError **error);
#define unpack_array(pack, reference, Type, count, arena, error)                                                       \
    ((Type *)pack_get(pack, reference, sizeof(Type), count, arena, error))

/* For `return DAMAGED(error, "tree")` when something loaded does not hold together. */
#define DAMAGED(error, part) FAIL_NULL(error, ERROR_MODEL, "its %s is not valid", part)
