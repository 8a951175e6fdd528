#include "select/voters.h"

#include "numeric/panel_lanes.h"

enum { TILE = 4, SLOT_MASK = (1 << SLOT_BITS) - 1 };

typedef int16_t Shorts __attribute__((vector_size(SIMD_BYTES / 2)));

typedef struct {
    const Electorate *sample;
    const bool *mask;
    size_t words;
    int32_t *norms;
    int32_t *panels;
    uint32_t *keys; /* the nearest so far: a float distance, with the slot in place of its last bits */
} Poll;

static Ints axis_at(const Electorate *sample, size_t axis, size_t slot)
{
    Shorts values;
    memcpy(&values, sample->values + axis * sample->slots + slot, sizeof values);
    return __builtin_convertvector(values, Ints);
}

/* The next chosen number from `axis` on, or the count of numbers. */
static size_t next_chosen(const Poll *poll, size_t axis)
{
    while (axis < poll->sample->numbers && !poll->mask[axis])
        axis++;
    return MIN(axis, poll->sample->numbers);
}

static void pack_chosen(Poll *poll)
{
    const Electorate *sample = poll->sample;
    size_t chosen = 0;
    for (size_t axis = 0; axis < sample->numbers; axis++)
        chosen += poll->mask[axis];
    poll->words = (chosen + 1) / 2;
    memset(poll->norms, 0, sample->slots * sizeof(int32_t));

    for (size_t w = 0, from = 0; w < poll->words; w++) {
        size_t low = next_chosen(poll, from);
        size_t high = next_chosen(poll, low + 1);
        from = high + 1;
        for (size_t slot = 0; slot < sample->slots; slot += LANES) {
            Ints word = axis_at(sample, low, slot) & 0xffff;
            if (high < sample->numbers)
                word |= axis_at(sample, high, slot) * 0x10000;
            bytes_store(poll->panels + panel_offset(slot, poll->words) + w * PANEL, (Bytes)word);
            bytes_store(poll->norms + slot, (Bytes)(ints_at(poll->norms + slot) + pair_products(word, word)));
        }
    }
}

/* distances[i][j] is between slots a + i and b + j, by their numbers. */
static void compare_numbers(const Poll *poll, size_t a, size_t b, float distances[PANEL][PANEL])
{
    const float *handicap = poll->sample->handicap;
    for (int first = 0; first < PANEL; first += TILE) {
        const int32_t *points[TILE];
        Ints products[TILE][PANEL_VECTORS];
        UNROLLED
        for (int t = 0; t < TILE; t++) {
            points[t] = poll->panels + a * poll->words + first + t;
            UNROLLED
            for (int v = 0; v < PANEL_VECTORS; v++)
                products[t][v] = (Ints){0};
        }
        add_products(products, points, TILE, PANEL, poll->panels + b * poll->words, poll->words);
        UNROLLED
        for (int t = 0; t < TILE; t++) {
            UNROLLED
            for (int v = 0; v < PANEL_VECTORS; v++) {
                Ints exact = poll->norms[a + first + t] + ints_at(poll->norms + b + v * LANES) - 2 * products[t][v];
                Floats handicaps = handicap[a + first + t] + floats_load(handicap + b + v * LANES);
                floats_store(distances[first + t] + v * LANES, __builtin_convertvector(exact, Floats) + handicaps);
            }
        }
    }
}

static void add_categories(const Poll *poll, size_t a, size_t b, float distances[PANEL][PANEL])
{
    const Electorate *sample = poll->sample;
    for (size_t axis = sample->numbers; axis < sample->numbers + sample->categories; axis++) {
        for (int j = 0; poll->mask[axis] && j < PANEL; j += LANES) {
            Ints codes = axis_at(sample, axis, b + j);
            for (int i = 0; i < PANEL; i++) {
                Ints differs = codes != sample->values[axis * sample->slots + a + i];
                Floats step = floats_select(differs, floats_splat(sample->unit), (Floats){0});
                floats_store(distances[i] + j, floats_load(distances[i] + j) + step);
            }
        }
    }
}

/* Offers the panel at `candidates` to each slot of the panel at `slot`; distances[c][s] is between the two. Each lane
 * keeps a sorted list, through which a candidate sinks without a branch. */
static void offer(const Poll *poll, size_t slot, size_t candidates, float distances[PANEL][PANEL])
{
    size_t slots = poll->sample->slots;
    for (int s = 0; s < PANEL; s += LANES) {
        Floats nearest[VOTERS];
        UNROLLED
        for (int v = 0; v < VOTERS; v++)
            nearest[v] = (Floats)bytes_load(poll->keys + v * slots + slot + s);
        for (int c = 0; c < PANEL; c++) {
            Floats key = (Floats)(((Ints)floats_load(distances[c] + s) & ~SLOT_MASK) | (int32_t)(candidates + c));
            UNROLLED
            for (int v = 0; v < VOTERS; v++) {
                Floats further = floats_max(nearest[v], key);
                nearest[v] = floats_min(nearest[v], key);
                key = further;
            }
        }
        UNROLLED
        for (int v = 0; v < VOTERS; v++)
            bytes_store(poll->keys + v * slots + slot + s, (Bytes)nearest[v]);
    }
}

static void compare_panels(const Poll *poll, size_t a, size_t b)
{
    float distances[PANEL][PANEL];
    float transposed[PANEL][PANEL];
    compare_numbers(poll, a, b, distances);
    add_categories(poll, a, b, distances);
    for (int i = 0; i < PANEL; i++)
        for (int j = 0; j < PANEL; j++)
            transposed[j][i] = distances[i][j];
    offer(poll, b, a, distances);
    offer(poll, a, b, transposed);
}

void SIMD_NAME(find_voters)(const Electorate *sample, const bool *mask, int32_t *scratch, uint32_t *voters)
{
    Poll poll = {sample, mask, .norms = scratch, .panels = scratch + sample->slots, .keys = voters};
    pack_chosen(&poll);
    const union {
        float distance;
        uint32_t key;
    } nobody = {VACANT / 2};
    for (size_t i = 0; i < VOTERS * sample->slots; i++)
        voters[i] = nobody.key;

    for (size_t fold = 0, a = 0; fold < sample->folds; fold++)
        for (; a < sample->fold_ends[fold]; a += PANEL)
            for (size_t b = sample->fold_ends[fold]; b < sample->slots; b += PANEL)
                compare_panels(&poll, a, b);

    for (size_t i = 0; i < VOTERS * sample->slots; i++)
        voters[i] = voters[i] == nobody.key ? NONE : voters[i] & SLOT_MASK;
}
