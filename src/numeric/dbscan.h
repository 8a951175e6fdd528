/* DBSCAN (Ester, Kriegel, Sander and Xu, 1996). A core has at least `least` points within reach, counting itself.
 * Cores within reach of each other form a cluster, and any other point joins its nearest core within reach or is noise.
 * Time O(n^2 d) at worst and far less where points are dense; memory O(n d), since no list of neighbours is kept. */
#pragma once

#include "numeric/clusters.h"
#include "numeric/search.h"

/* Clusters are numbered in the order of their first cores. `core` has a place for each point. */
bool dbscan(Arena *arena, const Points *points, float reach, size_t least, Clusters *clusters, bool *core,
            GError **error);

/* The first step alone. `index` is of the same points. */
bool dbscan_cores(const Index *index, const Points *points, float reach, size_t least, bool *core, GError **error);

/* The last step alone: labels each point that is not a core by its nearest core within reach, or as NONE. */
bool dbscan_attach(const Points *points, float reach, const bool *core, uint32_t *labels, GError **error);
