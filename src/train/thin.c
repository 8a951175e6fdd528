/* Beyond a few for each defect, good parts add time but little knowledge. */
#include "train/fold.h"

#include "numeric/order.h"

enum { GOOD_PARTS_ALWAYS_KEPT = 10000 };

/* The share of each class to keep; for a measurement, every part is of class 0. */
static void shares_to_keep(const double sizes[2], const RecipeOptions *options, Goal goal, double shares[2])
{
    double good = sizes[0];
    double defects = sizes[1];
    if (goal == GOAL_PASS_FAIL && options->good_per_defect > 0)
        good = fmin(good, fmax(options->good_per_defect * defects, GOOD_PARTS_ALWAYS_KEPT));
    if (options->max_rows && good + defects > options->max_rows) {
        defects = fmin(defects, fmax(options->max_rows / 4.0, options->max_rows - good));
        good = options->max_rows - defects;
    }
    shares[0] = good < sizes[0] ? good / sizes[0] : 1;
    shares[1] = defects < sizes[1] ? defects / sizes[1] : 1;
}

bool thin_out(const Samples *samples, const uint32_t *rows, size_t count, const RecipeOptions *options, uint64_t seed,
              Samples **drawn, GError **error)
{
    if (!options)
        return true;
    bool pass_fail = samples->goal == GOAL_PASS_FAIL;
    double sizes[2] = {0};
    for (size_t i = 0; i < count; i++)
        sizes[pass_fail && samples->y[rows ? rows[i] : i] == 1]++;
    double shares[2];
    shares_to_keep(sizes, options, samples->goal, shares);
    if (shares[0] == 1 && shares[1] == 1)
        return true;

    g_auto(Arena) arena = {0};
    uint32_t *kept = rows ? arena_copy(&arena, rows, count) : order_identity(&arena, count);
    if (!arena_ok(&arena, error))
        return false;
    /* Knuth's selection sampling, which draws an exact number and keeps their order. */
    double wanted[2] = {ceil(shares[0] * sizes[0]), ceil(shares[1] * sizes[1])};
    Rng rng = {seed};
    size_t kept_count = 0;
    for (size_t i = 0; i < count; i++) {
        bool defect = pass_fail && samples->y[kept[i]] == 1;
        if (rng_uniform(&rng) * sizes[defect]-- < wanted[defect]) {
            wanted[defect]--;
            kept[kept_count++] = kept[i];
        }
    }

    Samples *out = *drawn = samples_take(samples, kept, kept_count, error);
    if (!out || !pass_fail)
        return out;
    out->weight = arena_new(&out->arena, float, kept_count);
    for (size_t i = 0; out->weight && i < kept_count; i++)
        out->weight[i] = (float)(samples_weight(samples, kept[i]) * (out->y[i] == 1 ? 1 : shares[1] / shares[0]));
    return arena_ok(&out->arena, error);
}
