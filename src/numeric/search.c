#include "numeric/search.h"

#include "base/tasks.h"
#include "numeric/kmeans.h"
#include "numeric/neighbours.h"

#include <math.h>

enum {
    LEAST_LOOKS = 8192, /* points that a query may look at, whatever the effort */
    CELL_ROUNDS = 4,
    LEAST_BLOCK = 120,  /* queries to a task */
    CELL_SHARERS = 120, /* queries of a task that should meet in each cell, to be worth its trip from memory */
};

struct Index {
    Arena arena;
    Sieve sieve;
    size_t cells;   /* 1 if exact */
    size_t *starts; /* cells + 1 slots */
    Points centres;
    size_t probes; /* cells that a query looks in */
};

void index_free(Index *index)
{
    if (!index)
        return;
    arena_clear(&index->arena);
    g_free(index);
}

/* Each cell starts a panel of its own. */
static bool lay_out(Index *index, const Points *points, const uint32_t *cell_of, GError **error)
{
    Arena *arena = &index->arena;
    Bins bins = bins_new(arena, cell_of, points->count, index->cells);
    Rows slots = rows_new(arena, points->count + index->cells * PANEL);
    index->starts = arena_new(arena, size_t, index->cells + 1);
    if (!arena_ok(arena, error))
        return false;
    for (size_t cell = 0; cell < index->cells; cell++) {
        Rows members = bins_rows(&bins, cell);
        for (size_t i = 0; i < whole_panels(members.count); i++)
            rows_add(&slots, i < members.count ? members.at[i] : NONE);
        index->starts[cell + 1] = slots.count;
    }
    index->sieve = sieve_new(arena, points, slots);
    return arena_ok(arena, error);
}

Index *index_new(const Points *points, size_t queries, Effort effort, GError **error)
{
    g_autoptr(Index) index = g_new0(Index, 1);
    double looks = effort.pairs > 0 ? fmax(effort.pairs / (double)queries, LEAST_LOOKS) : INFINITY;
    Clusters cells = {.count = 1};
    if (looks >= (double)points->count) {
        cells.labels = arena_new(&index->arena, uint32_t, points->count);
    } else {
        notes_add(effort.notes, "there are too many rows to compare every pair, so the search for neighbours looked "
                                "only in the nearest clusters of rows and may have missed a few");
        size_t wanted = (size_t)sqrt((double)points->count) / 2;
        if (!kmeans(&index->arena, points, wanted, CELL_ROUNDS, effort.seed, &cells, &index->centres, error))
            return NULL;
        index->probes = (size_t)ceil(looks / (double)points->count * (double)cells.count);
    }
    index->cells = cells.count;
    return arena_ok(&index->arena, error) && lay_out(index, points, cells.labels, error) ? g_steal_pointer(&index)
                                                                                         : NULL;
}

/* One task's queries. */
typedef struct {
    const Index *index;
    const Search *search;
    size_t block;
    Points queries;
    Seeker *seekers;
    Seeker **list; /* room for all of them */
} Party;

static void scan_cell(const Party *party, size_t cell, size_t listed)
{
    const Index *index = party->index;
    SIMD_CALL(sieve_scan)(&index->sieve, index->starts[cell], index->starts[cell + 1], party->list, listed,
                          party->search->visit, party->search->context);
}

/* `probed` has `each` cells for every seeker. */
static bool scan_probed(const Party *party, const uint32_t *probed, size_t each, GError **error)
{
    g_auto(Arena) arena = {0};
    Bins bins = bins_new(&arena, probed, party->queries.count * each, party->index->cells);
    if (!arena_ok(&arena, error))
        return false;
    for (size_t cell = 0; cell < bins.count; cell++) {
        Rows probes = bins_rows(&bins, cell);
        for (size_t i = 0; i < probes.count; i++)
            party->list[i] = &party->seekers[probes.at[i] / each];
        scan_cell(party, cell, probes.count);
    }
    return true;
}

static void scan_unprobed(const Party *party, Seeker *seeker, const uint32_t *probed, size_t count)
{
    for (size_t cell = 0; cell < party->index->cells && isinf(seeker->reach); cell++) {
        bool seen = false;
        for (size_t i = 0; i < count; i++)
            seen |= probed[i] == cell;
        party->list[0] = seeker;
        if (!seen)
            scan_cell(party, cell, 1);
    }
}

/* The very nearest cell goes first, since it shortens the reach most. */
static bool scan_nearest_cells(const Party *party, Arena *arena, GError **error)
{
    size_t count = party->queries.count;
    Neighbours near;
    if (!neighbours_of(arena, &party->queries, &party->index->centres, party->index->probes, (Effort){0}, &near, error))
        return false;
    uint32_t *nearest = arena_new(arena, uint32_t, count);
    uint32_t *others = arena_copy(arena, near.rows, count * near.k);
    if (!arena_ok(arena, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        nearest[i] = near.rows[i * near.k];
        others[i * near.k] = NONE;
    }
    if (!scan_probed(party, nearest, 1, error) || !scan_probed(party, others, near.k, error))
        return false;
    for (size_t i = 0; i < count; i++)
        scan_unprobed(party, &party->seekers[i], near.rows + i * near.k, near.k);
    return true;
}

/* No query's findings depend on which others share its task. */
static size_t block_of(const Index *index, size_t queries)
{
    size_t for_all_threads = queries / (4 * tasks_threads()) + 1;
    return MAX(MIN(CELL_SHARERS * index->cells, for_all_threads), LEAST_BLOCK);
}

static bool search_block(void *context, size_t block, GError **error)
{
    Party party = *(const Party *)context;
    const Search *search = party.search;
    const Sieve *sieve = &party.index->sieve;
    size_t first = block * party.block;
    size_t count = MIN(party.block, search->queries->count - first);
    party.queries.count = count;
    party.queries.values = points_at(search->queries, first);

    g_auto(Arena) arena = {0};
    party.seekers = arena_new(&arena, Seeker, count);
    party.list = arena_new(&arena, Seeker *, count);
    int32_t *coarse = arena_new(&arena, int32_t, count * sieve->words);
    if (!arena_ok(&arena, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        float reach = search->reaches ? search->reaches[first + i] : search->reach;
        party.seekers[i] = seeker_new(sieve, first + i, points_at(&party.queries, i), reach, coarse + i * sieve->words);
        party.list[i] = &party.seekers[i];
    }
    if (party.index->cells > 1)
        return scan_nearest_cells(&party, &arena, error);
    scan_cell(&party, 0, count);
    return true;
}

bool index_search(const Index *index, const Search *search, GError **error)
{
    Party party = {index, search, block_of(index, search->queries->count), *search->queries, NULL, NULL};
    return tasks_run((party.queries.count + party.block - 1) / party.block, search_block, &party, error);
}

bool points_search(const Points *points, const Search *search, Effort effort, GError **error)
{
    g_autoptr(Index) index = index_new(points, search->queries->count, effort, error);
    return index && index_search(index, search, error);
}
