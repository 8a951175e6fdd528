#include "select/voters.h"

#include "numeric/panel_lanes.h"

enum { TILE = 4, SLOT_MASK = (1 << SLOT_BITS) - 1 };

typedef int16_t Shorts __attribute__((vector_size(SIMD_BYTES / 2)));

/* Some of the numbers, two to a word, in panels. */
typedef struct {
    size_t words;
    int32_t *norms;
    int32_t *panels;
} Packed;

typedef struct {
    const Electorate *sample;
    const bool *mask;
    bool from_known; /* or else from no columns */
    Packed added, removed;
    uint32_t *keys; /* the nearest so far: a float distance, with the slot in place of its last bits */
} Poll;

static Ints axis_at(const Electorate *sample, size_t axis, size_t slot)
{
    Shorts values;
    memcpy(&values, sample->values + axis * sample->slots + slot, sizeof values);
    return __builtin_convertvector(values, Ints);
}

/* The first number from `axis` on that is in one mask and not in the other, which may be NULL; or an axis past them. */
static size_t next_number(const Electorate *sample, const bool *in, const bool *not_in, size_t axis)
{
    while (axis < sample->numbers && (!in[axis] || (not_in && not_in[axis])))
        axis++;
    return axis;
}

static size_t count_numbers(const Electorate *sample, const bool *in, const bool *not_in)
{
    size_t count = 0;
    for (size_t axis = 0; (axis = next_number(sample, in, not_in, axis)) < sample->numbers; axis++)
        count++;
    return count;
}

static Packed pack(const Electorate *sample, const bool *in, const bool *not_in, int32_t *room)
{
    Packed packed = {(count_numbers(sample, in, not_in) + 1) / 2, room, room + sample->slots};
    memset(packed.norms, 0, sample->slots * sizeof(int32_t));
    for (size_t w = 0, from = 0; w < packed.words; w++) {
        size_t low = next_number(sample, in, not_in, from);
        size_t high = next_number(sample, in, not_in, low + 1);
        from = high + 1;
        for (size_t slot = 0; slot < sample->slots; slot += LANES) {
            Ints word = axis_at(sample, low, slot) & 0xffff;
            if (high < sample->numbers)
                word |= axis_at(sample, high, slot) * 0x10000;
            bytes_store(packed.panels + panel_offset(slot, packed.words) + w * PANEL, (Bytes)word);
            bytes_store(packed.norms + slot, (Bytes)(ints_at(packed.norms + slot) + pair_products(word, word)));
        }
    }
    return packed;
}

static Poll open_poll(const Electorate *sample, const bool *mask, int32_t *scratch)
{
    size_t changes = count_numbers(sample, mask, sample->known) + count_numbers(sample, sample->known, mask);
    Poll poll = {sample, mask, .from_known = changes < count_numbers(sample, mask, NULL)};
    poll.added = pack(sample, mask, poll.from_known ? sample->known : NULL, scratch);
    if (poll.from_known)
        poll.removed = pack(sample, sample->known, mask, poll.added.panels + poll.added.words * sample->slots);
    return poll;
}

/* Adds or takes away the distances between slots a + i and b + j, at i x PANEL + j. */
G_ALWAYS_INLINE static inline void add_distances(const Packed *packed, int sign, size_t a, size_t b, int32_t *distances)
{
    for (int first = 0; packed->words && first < PANEL; first += TILE) {
        const int32_t *points[TILE];
        Ints products[TILE][PANEL_VECTORS];
        UNROLLED
        for (int t = 0; t < TILE; t++) {
            points[t] = packed->panels + a * packed->words + first + t;
            UNROLLED
            for (int v = 0; v < PANEL_VECTORS; v++)
                products[t][v] = (Ints){0};
        }
        add_products(products, points, TILE, PANEL, packed->panels + b * packed->words, packed->words);
        UNROLLED
        for (int t = 0; t < TILE; t++) {
            UNROLLED
            for (int v = 0; v < PANEL_VECTORS; v++) {
                Ints norms = packed->norms[a + first + t] + ints_at(packed->norms + b + v * LANES);
                int32_t *at = distances + (first + t) * PANEL + v * LANES;
                bytes_store(at, (Bytes)(ints_at(at) + sign * (norms - 2 * products[t][v])));
            }
        }
    }
}

/* `known` is the known subset's distances for these two panels, and may be `distances` itself. */
static void compare_numbers(const Poll *poll, size_t a, size_t b, const int32_t *known, int32_t *distances)
{
    for (int i = 0; i < PANEL * PANEL; i += LANES)
        bytes_store(distances + i, poll->from_known ? bytes_load(known + i) : (Bytes){0});
    add_distances(&poll->added, 1, a, b, distances);
    add_distances(&poll->removed, -1, a, b, distances);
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

static void offer_both_ways(const Poll *poll, size_t a, size_t b, int32_t *known)
{
    int32_t exact[PANEL * PANEL];
    compare_numbers(poll, a, b, known, exact);

    const float *handicap = poll->sample->handicap;
    float distances[PANEL][PANEL];
    float transposed[PANEL][PANEL];
    for (int i = 0; i < PANEL; i++) {
        for (int j = 0; j < PANEL; j += LANES) {
            Floats handicaps = handicap[a + i] + floats_load(handicap + b + j);
            floats_store(distances[i] + j, __builtin_convertvector(ints_at(exact + i * PANEL + j), Floats) + handicaps);
        }
    }
    add_categories(poll, a, b, distances);
    for (int i = 0; i < PANEL; i++)
        for (int j = 0; j < PANEL; j++)
            transposed[j][i] = distances[i][j];
    offer(poll, b, a, distances);
    offer(poll, a, b, transposed);
}

static void update_known(const Poll *poll, size_t a, size_t b, int32_t *known)
{
    compare_numbers(poll, a, b, known, known);
}

static void for_each_pair_of_panels(const Poll *poll, void (*work)(const Poll *, size_t, size_t, int32_t *))
{
    const Electorate *sample = poll->sample;
    int32_t *known = sample->known_distances;
    for (size_t fold = 0, a = 0; fold < sample->folds; fold++)
        for (; a < sample->fold_ends[fold]; a += PANEL)
            for (size_t b = sample->fold_ends[fold]; b < sample->slots; b += PANEL, known += PANEL * PANEL)
                work(poll, a, b, known);
}

void SIMD_NAME(learn_subset)(Electorate *sample, const bool *mask, int32_t *scratch)
{
    Poll poll = open_poll(sample, mask, scratch);
    for_each_pair_of_panels(&poll, update_known);
    memcpy(sample->known, mask, sample->numbers);
}

void SIMD_NAME(find_voters)(const Electorate *sample, const bool *mask, int32_t *scratch, uint32_t *voters)
{
    Poll poll = open_poll(sample, mask, scratch);
    poll.keys = voters;
    const union {
        float distance;
        uint32_t key;
    } nobody = {VACANT / 2};
    for (size_t i = 0; i < VOTERS * sample->slots; i++)
        voters[i] = nobody.key;
    for_each_pair_of_panels(&poll, offer_both_ways);
    for (size_t i = 0; i < VOTERS * sample->slots; i++)
        voters[i] = voters[i] == nobody.key ? NONE : voters[i] & SLOT_MASK;
}
