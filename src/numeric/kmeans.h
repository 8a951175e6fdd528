/* k-means (Lloyd, 1982) from k-means++ seeds (Arthur and Vassilvitskii, 2007). A centre takes the commonest level of
 * each category. Centres are fitted to a sample of a large set, and then every point goes to its nearest. */
#pragma once

#include "numeric/clusters.h"

/* At most `wanted` clusters, which is at least 1; fewer if there are fewer distinct points. A cluster may be empty. */
bool kmeans(Arena *arena, const Points *points, size_t wanted, size_t most_rounds, uint64_t seed, Clusters *clusters,
            Points *centres, GError **error);

/* The point with the least summed distance to the listed ones, which are at least one. */
bool points_centre(const Points *points, Rows rows, float *centre, GError **error);
