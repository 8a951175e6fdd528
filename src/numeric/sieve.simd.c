#include "numeric/sieve.h"

#include "numeric/panel_lanes.h"

enum {
    TILE = 5,            /* seekers that share each load of a panel */
    CACHED_SLOTS = 1024, /* every seeker goes through these before any goes on */
};

typedef struct {
    const Sieve *sieve;
    Visit visit;
    void *context;
} Scan;

G_NO_INLINE static void look_closely(const Scan *scan, Seeker *seeker, size_t slot)
{
    Floats found[PANEL_VECTORS];
    panel_distances(&scan->sieve->exact, slot, seeker->point, found);
    float distances[PANEL];
    uint32_t near = 0;
    for (int v = 0; v < PANEL_VECTORS; v++) {
        floats_store(distances + v * LANES, found[v]);
        near |= ints_bits(found[v] < seeker->reach) << (v * LANES);
    }

    float reach = seeker->reach;
    for (; near; near &= near - 1) {
        int lane = __builtin_ctz(near);
        uint32_t row = scan->sieve->rows[slot + lane];
        if (distances[lane] < reach && row != NONE)
            reach = scan->visit(scan->context, seeker->query, row, distances[lane]);
    }
    if (reach != seeker->reach)
        seeker_set_reach(seeker, scan->sieve, reach);
}

/* Bit t is set if seeker t may have a point of this panel within reach. */
G_ALWAYS_INLINE static inline uint32_t sift(const Sieve *sieve, Seeker *const *tile, const int32_t *const *coarse,
                                            size_t slot)
{
    Ints sums[TILE][PANEL_VECTORS];
    UNROLLED
    for (int t = 0; t < TILE; t++) {
        UNROLLED
        for (int v = 0; v < PANEL_VECTORS; v++)
            sums[t][v] = ints_at(sieve->half_norms + slot + v * LANES);
    }
    add_products(sums, coarse, TILE, 1, sieve->coarse + slot * sieve->words, sieve->words);

    Ints passed = {0};
    Ints passes[TILE] = {0};
    UNROLLED
    for (int t = 0; t < TILE; t++) {
        UNROLLED
        for (int v = 0; v < PANEL_VECTORS; v++)
            passes[t] |= sums[t][v] > tile[t]->bar;
        passed |= passes[t];
    }
    if (G_LIKELY(!ints_bits(passed)))
        return 0;
    uint32_t bits = 0;
    UNROLLED
    for (int t = 0; t < TILE; t++)
        bits |= (uint32_t)(ints_bits(passes[t]) != 0) << t;
    return bits;
}

static void scan_tile(const Scan *scan, Seeker *const *seekers, size_t count, size_t begin, size_t end)
{
    Seeker idle = {.coarse = seekers[0]->coarse, .bar = INT32_MAX};
    Seeker *tile[TILE];
    const int32_t *coarse[TILE];
    for (size_t t = 0; t < TILE; t++) {
        tile[t] = t < count ? seekers[t] : &idle;
        coarse[t] = tile[t]->coarse;
    }
    for (size_t slot = begin; slot < end; slot += PANEL)
        for (uint32_t bits = sift(scan->sieve, tile, coarse, slot); bits; bits &= bits - 1)
            look_closely(scan, tile[__builtin_ctz(bits)], slot);
}

void SIMD_NAME(sieve_scan)(const Sieve *sieve, size_t begin, size_t end, Seeker **seekers, size_t count, Visit visit,
                           void *context)
{
    Scan scan = {sieve, visit, context};
    for (; begin < end && count; begin += CACHED_SLOTS) {
        size_t seeking = 0;
        for (size_t i = 0; i < count; i++)
            if (seekers[i]->reach > 0)
                seekers[seeking++] = seekers[i];
        count = seeking;
        for (size_t i = 0; i < count; i += TILE)
            scan_tile(&scan, seekers + i, count - i, begin, MIN(begin + CACHED_SLOTS, end));
    }
}
