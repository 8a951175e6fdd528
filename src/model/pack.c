#include "model/pack.h"

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

typedef struct {
    const void *bytes;
    size_t size;
} Piece;

void pack_clear(Pack *pack)
{
    g_clear_pointer(&pack->pieces, g_array_unref);
}

json_t *pack_add(Pack *pack, const void *items, size_t count, size_t size)
{
    if (!pack->pieces)
        pack->pieces = g_array_new(false, false, sizeof(Piece));
    Piece piece = {items, count * size};
    if (piece.size)
        g_array_append_val(pack->pieces, piece);
    json_t *reference = json_pack("[I,I]", (json_int_t)pack->size, (json_int_t)piece.size);
    pack->size += piece.size;
    return reference;
}

void pack_flatten(const Pack *pack, uint8_t *out)
{
    for (size_t i = 0; pack->pieces && i < pack->pieces->len; i++) {
        const Piece *piece = &g_array_index(pack->pieces, Piece, i);
        out = mempcpy(out, piece->bytes, piece->size);
    }
}

void *pack_get(const Pack *pack, const json_t *reference, size_t size, size_t *count, Arena *arena, GError **error)
{
    json_int_t offset = 0;
    json_int_t bytes = 0;
    if (json_unpack((json_t *)reference, "[I,I!]", &offset, &bytes) || offset < 0 || bytes < 0 ||
        (size_t)offset > pack->size || (size_t)bytes > pack->size - offset || bytes % size)
        return DAMAGED(error, "list of arrays");
    *count = bytes / size;
    void *items = arena_alloc(arena, *count, size);
    if (!arena_ok(arena, error))
        return NULL;
    return bytes ? memcpy(items, pack->bytes + offset, bytes) : items;
}
