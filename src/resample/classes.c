#include "resample/classes.h"

#include <math.h>

enum { FEW_DEFECTS = 5 };

const ParamSpec ratio_params[] = {PARAM_RATIO(RatioParams), {0}};

bool classes_find(Arena *arena, const Resampling *job, Classes *classes, GError **error)
{
    const Samples *train = job->train;
    if (train->goal != GOAL_PASS_FAIL)
        return FAIL(error, ERROR_USAGE, "resampling needs a pass/fail target; use no resampler for a measurement");
    Rows defects = rows_new(arena, train->x.rows);
    Rows good = rows_new(arena, train->x.rows);
    if (!arena_ok(arena, error))
        return false;
    for (size_t i = 0; i < train->x.rows; i++) {
        if (train->y[i] == 1)
            rows_add(&defects, i);
        else
            rows_add(&good, i);
    }
    if (!defects.count || !good.count)
        return FAIL(error, ERROR_DATA,
                    "resampling needs both classes, but the rows hold %zu defects and %zu good parts", defects.count,
                    good.count);
    if (defects.count <= FEW_DEFECTS)
        notes_add(job->notes, "resampling had at most %d defects to work from, which says little about others",
                  FEW_DEFECTS);
    *classes = (Classes){defects, good};
    return true;
}

Samples *undersample(const Resampling *job, double ratio, ChooseGood choose, GError **error)
{
    const Samples *train = job->train;
    g_auto(Arena) arena = {0};
    Classes classes;
    bool *kept = arena_new(&arena, bool, train->x.rows);
    Rows rows = rows_new(&arena, train->x.rows);
    if (!classes_find(&arena, job, &classes, error))
        return NULL;

    double wanted = ratio > 0 ? fmax(round(classes.defects.count / ratio), 1) : INFINITY;
    bool keep_all = wanted >= (double)classes.good.count;
    if (!keep_all && !choose(job, classes.good, (size_t)wanted, kept, error))
        return NULL;
    for (size_t i = 0; i < train->x.rows; i++) {
        rows.at[rows.count] = i;
        rows.count += keep_all | kept[i] | (train->y[i] == 1);
    }
    return samples_take(train, rows.at, rows.count, error);
}
