/* A list of row numbers. Like a Matrix it is a view, and is passed around freely. */
#pragma once

#include "base/arena.h"
#include "base/rng.h"

typedef struct {
    uint32_t *at;
    size_t count;
} Rows;

/* An empty list with room for `most` rows. Check the arena before using the result of any function that takes one. */
static inline Rows rows_new(Arena *arena, size_t most)
{
    return (Rows){arena_new(arena, uint32_t, most), 0};
}

static inline void rows_add(Rows *rows, size_t row)
{
    rows->at[rows->count++] = (uint32_t)row;
}

/* 0 .. count - 1. */
Rows rows_all(Arena *arena, size_t count);

/* The rows whose mark is `mark`. */
Rows rows_marked(Arena *arena, const bool *marks, size_t count, bool mark);

/* The entries of `rows` at the listed places. */
Rows rows_pick(Arena *arena, Rows rows, Rows places);

Rows rows_join(Arena *arena, Rows first, Rows second);

/* A uniform sample of `most` of the rows 0 .. count - 1, or all of them; ascending. */
Rows rows_sample(Arena *arena, size_t count, size_t most, Rng *rng);

/* Rows sorted into bins, each ascending. */
typedef struct {
    size_t count;
    size_t *starts; /* count + 1 places in `rows` */
    uint32_t *rows;
} Bins;

/* Puts row i in bin labels[i], or in none if that is `bins` or more. */
Bins bins_new(Arena *arena, const uint32_t *labels, size_t rows, size_t bins);

static inline Rows bins_rows(const Bins *bins, size_t bin)
{
    return (Rows){bins->rows + bins->starts[bin], bins->starts[bin + 1] - bins->starts[bin]};
}
