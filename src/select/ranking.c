#include "select/ranking.h"

#include "numeric/order.h"

Selection *ranking_new(const double *scores, size_t columns, GError **error)
{
    g_autoptr(Selection) ranking = g_new0(Selection, 1);
    ranking->count = columns;
    ranking->columns = order_descending(&ranking->arena, scores, columns);
    ranking->scores = arena_copy(&ranking->arena, scores, columns);
    return arena_ok(&ranking->arena, error) ? g_steal_pointer(&ranking) : NULL;
}

void ranking_keep(Selection *ranking, size_t count, Notes *notes)
{
    if (count > ranking->count)
        notes_add(notes, "selection: %zu columns were asked for, and all %zu were kept", count, ranking->count);
    ranking->count = MIN(count, ranking->count);
}
