/* SyMProD (Kunakorntum, Hinthong and Phunchongharn, 2020): grow the defect class where defects are dense and good parts
 * are not. Time O(n^2 d) up to the limits on sampling and exact search, memory O(n d). */
#include "resample/symprod.h"

#include "base/tasks.h"
#include "numeric/moments.h"
#include "resample/methods.h"

/* A class of more rows than the first measures closeness to a sample the size of the second. */
enum { WHOLE_CLASS = 20000, CLASS_SAMPLE = 1024 };

enum { CUTOFF_STEPS = 10, BLENDING_BLOCK = 4096 };

static const double LEAST_DIVISOR = 1e-12;

typedef enum { SCORING_NORMALISED, SCORING_LITERAL } Scoring;

typedef struct {
    double ratio;
    double cutoff;
    double noise_threshold;
    int neighbours;
    int partners;
    int scoring;
} SymprodParams;

static const ParamSpec symprod_params[] = {
    PARAM_RATIO(SymprodParams),
    PARAM_REAL(SymprodParams, cutoff, 0, 10, "1", "How much more defects than good parts must pull at a seed (CT)"),
    PARAM_REAL(SymprodParams, noise_threshold, 1, 100, "3", "Deviations from its class that make a row noise (NT)"),
    PARAM_INT(SymprodParams, neighbours, 1, 100, "5", "Nearest rows of each class that pull at a defect (K)"),
    PARAM_INT(SymprodParams, partners, 1, 100, "5", "Nearest seeds that are blended with the one drawn (M)"),
    PARAM_CHOICE(SymprodParams, scoring, "normalised|literal", "normalised",
                 "Closeness scaled within each class, as its authors' code has it, or as published"),
    {0},
};

/* The places in `rows` of those with no number too far from the mean of `rows`. Check the arena. */
static Rows without_noise(Growth *growth, Rows rows)
{
    const SymprodParams *params = growth->job->params;
    Space space = space_fit(&growth->arena, growth->x, rows);
    bool *noise = arena_new(&growth->arena, bool, rows.count);
    if (!arena_ok(&growth->arena, NULL))
        return (Rows){0};
    for (size_t a = 0; a < space.numbers; a++) {
        Axis axis = space.axes[a];
        const float *values = matrix_column(growth->x, axis.column);
        for (size_t i = 0; i < rows.count; i++)
            noise[i] |= fabs(values[rows.at[i]] - axis.centre) * axis.scale > params->noise_threshold;
    }
    Rows calm = rows_marked(&growth->arena, noise, rows.count, false);
    if (2 * calm.count >= rows.count && calm.count >= MIN(rows.count, 2))
        return calm;
    notes_add(growth->job->notes, "symprod skipped its noise filter, which would have set aside most of a class");
    return rows_all(&growth->arena, rows.count);
}

/* C = 1 / (sum of distances to its own class) for each point, scaled to 0 .. 1 unless the scoring is literal. */
static double *closeness_of(Growth *growth, const Points *class, GError **error)
{
    const SymprodParams *params = growth->job->params;
    size_t compared = class->count > WHOLE_CLASS ? CLASS_SAMPLE : class->count;
    if (compared < class->count)
        notes_add(growth->job->notes, "symprod estimated closeness in a large class from %d of its rows", CLASS_SAMPLE);
    Rows sample = rows_sample(&growth->arena, class->count, compared, &growth->rng);
    double *closeness = total_distances(&growth->arena, class, sample);
    if (!arena_ok(&growth->arena, error))
        return NULL;
    for (size_t i = 0; i < class->count; i++)
        closeness[i] = 1 / fmax(closeness[i] * (double)class->count / (double)compared, LEAST_DIVISOR);

    Moments range = moments_of(closeness, class->count);
    for (size_t i = 0; params->scoring == SCORING_NORMALISED && i < class->count; i++)
        closeness[i] = range.high > range.low ? (closeness[i] - range.low) / (range.high - range.low) : 1;
    return closeness;
}

/* Tau: the pull of a class on each defect, from its nearest members. `class` may be `defects` itself. */
static double *pull_of(Growth *growth, const Points *class, const Points *defects, GError **error)
{
    const SymprodParams *params = growth->job->params;
    Arena *arena = &growth->arena;
    double *pull = arena_new(arena, double, defects->count);
    Rows all = rows_all(arena, defects->count);
    const double *closeness = closeness_of(growth, class, error);
    if (!closeness)
        return NULL;
    Neighbours near;
    Effort effort = growth_effort(growth);
    if (class == defects ? !neighbours_within(arena, defects, all, params->neighbours, effort, &near, error)
                         : !neighbours_of(arena, defects, class, params->neighbours, effort, &near, error))
        return NULL;
    growth_note_neighbours(growth, &near, params->neighbours);

    for (size_t i = 0; i < defects->count * near.k; i++) {
        double distance = sqrtf(near.distances[i]);
        double divisor =
            params->scoring == SCORING_LITERAL ? fmax(distance, LEAST_DIVISOR) : (distance + 1) * (double)near.k;
        pull[i / near.k] += closeness[near.rows[i]] / divisor;
    }
    return pull;
}

/* Lists the defects whose own class pulls harder by the cutoff, which is lowered until two do. */
static void keep_clear_of_overlap(const Growth *growth, const double *own, const double *other, size_t count,
                                  Rows *kept)
{
    const SymprodParams *params = growth->job->params;
    for (int steps = CUTOFF_STEPS; kept->count < 2; steps--) {
        if (steps < CUTOFF_STEPS)
            notes_add(growth->job->notes, "symprod lowered its cutoff, which fewer than two defects passed");
        double cutoff = params->cutoff * steps / CUTOFF_STEPS;
        kept->count = 0;
        for (size_t i = 0; i < count; i++)
            if (cutoff == 0 || own[i] > cutoff * other[i])
                rows_add(kept, i);
    }
}

bool symprod_seeds(Growth *growth, Seeds *seeds, GError **error)
{
    Arena *arena = &growth->arena;
    Rows calm_defects = without_noise(growth, growth->defects);
    Rows defect_rows = rows_pick(arena, growth->defects, calm_defects);
    Rows good_rows = rows_pick(arena, growth->good, without_noise(growth, growth->good));
    Space space = space_fit(arena, growth->x, rows_join(arena, defect_rows, good_rows));
    Points defects = points_place(arena, &space, growth->x, defect_rows);
    Points good = points_place(arena, &space, growth->x, good_rows);
    Rows kept = rows_new(arena, defects.count);
    double *chances = arena_new(arena, double, defects.count);

    const double *own = pull_of(growth, &defects, &defects, error);
    const double *other = own ? pull_of(growth, &good, &defects, error) : NULL;
    if (!other)
        return false;
    keep_clear_of_overlap(growth, own, other, defects.count, &kept);

    double total = 0;
    for (size_t i = 0; i < kept.count; i++) {
        chances[i] = (own[kept.at[i]] + 1) / (other[kept.at[i]] + 1);
        total += chances[i];
    }
    for (size_t i = 0; i < kept.count; i++)
        chances[i] /= total;
    *seeds = (Seeds){rows_pick(arena, calm_defects, kept), points_take(arena, &defects, kept), chances};
    return arena_ok(arena, error);
}

typedef struct {
    Seeds seeds;
    double *running; /* sums of the chances before each seed */
    Neighbours partners;
    Blends blends;
    uint64_t seed;
} Blending;

static size_t draw_seed(const Blending *blending, Rng *rng)
{
    double u = rng_uniform(rng);
    size_t drawn = 0;
    for (size_t span = blending->seeds.defects.count; span > 1; span -= span / 2)
        drawn += blending->running[drawn + span / 2] <= u ? span / 2 : 0;
    return drawn;
}

/* A seed drawn by its chance P, and its partners, with weights in proportion to U x P. */
static void blend_one(const Blending *blending, Rng *rng, Parent *parents)
{
    size_t drawn = draw_seed(blending, rng);
    size_t each = blending->blends.each;
    size_t heaviest = 0;
    float total = 0;
    for (size_t p = 0; p < each; p++) {
        size_t seed = p ? blending->partners.rows[drawn * blending->partners.k + p - 1] : drawn;
        parents[p] = (Parent){blending->seeds.defects.at[seed], rng_uniform(rng) * blending->seeds.chances[seed]};
        total += parents[p].weight;
        heaviest = parents[p].weight > parents[heaviest].weight ? p : heaviest;
    }
    for (size_t p = 0; p < each; p++)
        parents[p].weight /= total;
    Parent main = parents[heaviest];
    parents[heaviest] = parents[0];
    parents[0] = main;
}

static void blend_block(void *context, size_t begin, size_t end)
{
    const Blending *blending = context;
    Rng rng = rng_stream(blending->seed, begin);
    for (size_t i = begin; i < end; i++)
        blend_one(blending, &rng, blends_at(&blending->blends, i));
}

static bool plan(Growth *growth, GError **error)
{
    const SymprodParams *params = growth->job->params;
    Arena *arena = &growth->arena;
    Blending blending = {0};
    if (!symprod_seeds(growth, &blending.seeds, error))
        return false;
    size_t count = blending.seeds.defects.count;
    blending.running = arena_new(arena, double, count);
    if (!neighbours_within(arena, &blending.seeds.points, rows_all(arena, count), params->partners,
                           growth_effort(growth), &blending.partners, error) ||
        !growth_reserve(growth, blending.partners.k + 1, error))
        return false;
    growth_note_neighbours(growth, &blending.partners, params->partners);

    for (size_t i = 1; i < count; i++)
        blending.running[i] = blending.running[i - 1] + blending.seeds.chances[i - 1];
    blending.blends = growth->blends;
    blending.seed = rng_next(&growth->rng);
    tasks_run_blocks(growth->blends.count, BLENDING_BLOCK, blend_block, &blending);
    return true;
}

static Samples *resample(const Resampling *job, GError **error)
{
    const SymprodParams *params = job->params;
    return oversample(job, params->ratio, plan, error);
}

const Resampler symprod_resampler = {
    {"symprod", "Blends defects from where defects are dense and good parts are not", symprod_params,
     sizeof(SymprodParams), NULL},
    resample,
};
