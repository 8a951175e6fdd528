/* Random streams (SplitMix64; Steele, Lea and Flood, 2014). Work that runs in parallel takes a stream of its own,
 * named by its index, so that results do not depend on which thread ran it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} Rng;

static inline uint64_t rng_next(Rng *rng)
{
    rng->state += 0x9e3779b97f4a7c15U;
    uint64_t bits = rng->state;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

/* The seed of stream number `stream` under `seed`. */
static inline uint64_t seed_branch(uint64_t seed, uint64_t stream)
{
    Rng root = {seed};
    Rng branch = {rng_next(&root) ^ stream};
    return rng_next(&branch);
}

static inline Rng rng_stream(uint64_t seed, uint64_t stream)
{
    return (Rng){seed_branch(seed, stream)};
}

/* Uniform on the open interval (0, 1). */
static inline double rng_uniform(Rng *rng)
{
    return ((double)(rng_next(rng) >> 12) + 0.5) * 0x1p-52;
}

/* Uniform on 0 .. bound - 1. */
static inline size_t rng_below(Rng *rng, size_t bound)
{
    return (size_t)(((unsigned __int128)rng_next(rng) * bound) >> 64);
}

double rng_normal(Rng *rng);

/* Moves a uniform sample of `wanted` items to the front, in random order. `wanted` = `count` shuffles them all. */
void rng_draw(Rng *rng, uint32_t *items, size_t count, size_t wanted);
