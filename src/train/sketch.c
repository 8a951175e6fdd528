#include "train/sketch.h"

#include "base/rng.h"

enum { SKETCH_SIZE = 128, HASH_BITS = 52 /* exact in any JSON reader */ };

static uint64_t mix(uint64_t hash, double value)
{
    uint64_t bits = UINT64_MAX;
    if (!isnan(value))
        memcpy(&bits, &value, sizeof bits);
    return rng_next(&(Rng){hash ^ bits});
}

/* Of each part's result and the cells that the model needs. */
static uint64_t *hash_parts(const Model *model, const Dataset *dataset, Arena *arena, GError **error)
{
    g_auto(Binding) binding = {0};
    uint64_t *hashes = arena_new(arena, uint64_t, dataset->count);
    if (!arena_ok(arena, error) || !binding_init(&binding, model->inputs, dataset->table, error))
        return NULL;
    for (size_t c = 0; c < model->inputs->count; c++) {
        for (size_t part = 0; binding.columns[c] && part < dataset->count; part++) {
            double value = dataset_value(dataset, binding.columns[c], part);
            hashes[part] =
                mix(hashes[part], binding.codes[c] && !isnan(value) ? binding.codes[c][(size_t)value] : value);
        }
    }
    for (size_t part = 0; part < dataset->count; part++)
        hashes[part] = mix(hashes[part], dataset->y[part]) >> (64 - HASH_BITS);
    return hashes;
}

json_t *sketch_of(const Model *model, const Dataset *dataset, GError **error)
{
    g_auto(Arena) arena = {0};
    const uint64_t *hashes = hash_parts(model, dataset, &arena, error);
    if (!hashes)
        return NULL;
    uint64_t smallest[SKETCH_SIZE + 1];
    size_t count = 0;
    for (size_t part = 0; part < dataset->count; part++) {
        size_t place = count;
        for (; place > 0 && smallest[place - 1] > hashes[part]; place--)
            smallest[place] = smallest[place - 1];
        smallest[place] = hashes[part];
        count = MIN(count + 1, SKETCH_SIZE);
    }

    /* A part that occurs twice in training will occur in new data too, and proves nothing. */
    json_t *unique = json_array();
    for (size_t i = 0; i + 1 < count; i++)
        if (smallest[i] != smallest[i + 1] && (i == 0 || smallest[i] != smallest[i - 1]))
            json_array_append_new(unique, json_integer((json_int_t)smallest[i]));
    return json_pack("{s:f, s:o}", "parts_each", dataset->count / (count - 1.0), "hashes", unique);
}

bool sketch_count_known(const json_t *sketch, const Model *model, const Dataset *dataset, double *known, GError **error)
{
    g_auto(Arena) arena = {0};
    const uint64_t *hashes = hash_parts(model, dataset, &arena, error);
    const json_t *remembered = json_object_get(sketch, "hashes");
    size_t count = json_array_size(remembered);
    uint64_t largest = json_integer_value(json_array_get(remembered, count - 1));
    *known = 0;
    for (size_t part = 0; hashes && part < dataset->count; part++)
        for (size_t i = 0; hashes[part] <= largest && i < count; i++)
            if (hashes[part] == (uint64_t)json_integer_value(json_array_get(remembered, i)))
                *known += json_number_value(json_object_get(sketch, "parts_each"));
    return hashes;
}
