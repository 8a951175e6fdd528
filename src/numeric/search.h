/* Searching points for those near each of many queries, on all cores, in memory linear in both.
 *
 * An exact index looks at every point. An approximate one divides the points into cells by k-means, and looks only in
 * the cells whose centres are nearest to the query (an inverted file; Sivic and Zisserman, 2003). */
#pragma once

#include "base/notes.h"
#include "numeric/sieve.h"

/* How much a search may cost before it turns approximate. {0} is always exact. */
typedef struct {
    double pairs; /* of a query and a point, though each query may look at a few thousand points regardless */
    uint64_t seed;
    Notes *notes; /* told if it does */
} Effort;

typedef struct Index Index;

/* An index that can answer about `queries` queries within the effort. It keeps its own copy of the points. */
Index *index_new(const Points *points, size_t queries, Effort effort, GError **error);

void index_free(Index *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Index, index_free)

typedef struct {
    const Points *queries;
    float reach;          /* of every query at the start */
    const float *reaches; /* or of each, if this is not NULL */
    Visit visit;
    void *context;
} Search;

/* An exact index visits points in ascending order. Any index goes on for as long as a query's reach is infinite. */
bool index_search(const Index *index, const Search *search, GError **error);

/* Builds an index for the one search. */
bool points_search(const Points *points, const Search *search, Effort effort, GError **error);

/* The reach that takes in exactly the points up to this distance. */
static inline float reach_including(float distance)
{
    return __builtin_nextafterf(distance, __builtin_inff());
}
