#include "resample/growth.h"

#include "numeric/order.h"

#include <math.h>

/* About a second on two cores. It keeps the search exact for 15,000 defects among 270,000 rows. */
static const double EXACT_PAIRS = 1e10;

static void growth_clear(Growth *growth)
{
    arena_clear(&growth->arena);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Growth, growth_clear)

Samples *oversample(const Resampling *job, double ratio, PlanBlends plan, GError **error)
{
    g_auto(Growth) growth = {.job = job, .x = &job->train->x, .rng = rng_stream(job->seed, 0)};
    Classes classes;
    if (!classes_find(&growth.arena, job, &classes, error))
        return NULL;
    growth.defects = classes.defects;
    growth.good = classes.good;

    double wanted = fmax(round(ratio * classes.good.count) - classes.defects.count, 0);
    if (wanted + growth.x->rows >= NONE)
        return FAIL_NULL(error, ERROR_DATA, "resampling would add %.0f rows, more than a table holds; lower the ratio",
                         wanted);
    growth.blends.count = (size_t)wanted;
    if (wanted > 0 && classes.defects.count == 1) {
        notes_add(job->notes, "resampling had a single defect, and could only copy it");
        plan = growth_copy;
    }
    if (wanted > 0 && !plan(&growth, error))
        return NULL;
    return blends_append(job->train, growth.defects, &growth.blends, error);
}

bool growth_reserve(Growth *growth, size_t each, GError **error)
{
    growth->blends.each = each;
    growth->blends.parents = arena_new(&growth->arena, Parent, growth->blends.count * each);
    return arena_ok(&growth->arena, error);
}

bool growth_copy(Growth *growth, GError **error)
{
    if (!growth_reserve(growth, 1, error))
        return false;
    for (size_t i = 0; i < growth->blends.count; i++)
        growth->blends.parents[i] = (Parent){rng_below(&growth->rng, growth->defects.count), 1};
    return true;
}

Space growth_space(Growth *growth)
{
    return space_fit(&growth->arena, growth->x, rows_all(&growth->arena, growth->x->rows));
}

Effort growth_effort(Growth *growth)
{
    return (Effort){EXACT_PAIRS, rng_next(&growth->rng), growth->job->notes};
}

void growth_note_neighbours(const Growth *growth, const Neighbours *found, size_t asked)
{
    if (found->k < asked)
        notes_add(growth->job->notes, "resampling had too few rows for %zu neighbours, and used all there were", asked);
}

size_t *apportion(Arena *arena, const double *weights, size_t count, size_t total)
{
    size_t *quotas = arena_new(arena, size_t, count);
    double *remainders = arena_new(arena, double, count);
    if (!arena_ok(arena, NULL))
        return NULL;
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += weights[i];
    size_t given = 0;
    for (size_t i = 0; i < count; i++) {
        double share = weights[i] / sum * (double)total;
        quotas[i] = (size_t)share;
        remainders[i] = share - (double)quotas[i];
        given += quotas[i];
    }
    const uint32_t *neediest = order_descending(arena, remainders, count);
    for (size_t i = 0; neediest && i < total - given; i++)
        quotas[neediest[i]]++;
    return quotas;
}
