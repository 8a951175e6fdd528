/* The items with the highest keys, among many that are offered. A key of minus infinity is never listed. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SHORTLIST_MOST = 512 };

typedef struct {
    float key;
    uint32_t item;
} Listed;

typedef struct {
    size_t size;
    Listed heap[SHORTLIST_MOST + 1]; /* the lowest key is at the root; past the end stands an infinite one */
} Shortlist;

static inline void shortlist_start(Shortlist *list, size_t size)
{
    list->size = size;
    for (size_t i = 0; i <= size; i++)
        list->heap[i] = (Listed){i < size ? -INFINITY : INFINITY, 0};
}

static inline void shortlist_offer(Shortlist *list, float key, size_t item)
{
    Listed *heap = list->heap;
    if (!(key > heap[0].key))
        return;
    size_t at = 0;
    for (size_t child = 1; child < list->size; at = child, child = 2 * child + 1) {
        child += heap[child + 1].key < heap[child].key;
        if (heap[child].key >= key)
            break;
        heap[at] = heap[child];
    }
    heap[at] = (Listed){key, item};
}

/* Sets the flag of each listed item. */
static inline void shortlist_mark(const Shortlist *list, bool *flags)
{
    for (size_t i = 0; i < list->size; i++)
        if (list->heap[i].key > -INFINITY)
            flags[list->heap[i].item] = true;
}
