/* Fitting a transform: which terms each input column becomes under each coding. */
#include "features/transform.h"

#include "base/rng.h"
#include "numeric/moments.h"

enum {
    ONE_HOT_LEVELS = 12, /* a category with more is coded by its levels' mean targets */
    MEAN_FOLDS = 5,
};

/* A level's mean target is drawn towards the overall mean as if by this many more rows. */
static const double PRIOR_ROWS = 20;

/* A wild reading at prediction moves a standardised input no further than this beyond the training range. */
static const double CLIP_MARGIN = 3;

typedef struct {
    const Samples *train;
    Coding coding;
    uint64_t seed;
    Transform *transform;
} Coder;

static bool needs_means(Coding coding, uint32_t levels)
{
    return levels > (coding == CODING_NATIVE ? NATIVE_LEVELS : ONE_HOT_LEVELS);
}

static void add_term(Transform *transform, Term term)
{
    transform->terms[transform->term_count++] = term;
}

/* The term that imputes the mean, and scales values with these moments as the coding asks. */
static Term scaling(Coding coding, const Moments *moments, uint32_t input)
{
    Term term = {.kind = TERM_SCALED, .input = input};
    if (moments->high == moments->low)
        return term;
    double mean = moments_mean(moments);
    if (coding == CODING_UNIT) {
        term.centre = (float)moments->low;
        term.scale = (float)fmin(1 / (moments->high - moments->low), FLT_MAX);
        term.high = 1;
        term.fill = (float)((mean - moments->low) * term.scale);
    } else {
        term.centre = (float)mean;
        term.scale = (float)fmin(1 / moments_deviation(moments), FLT_MAX);
        term.low = (float)((moments->low - mean) * term.scale - CLIP_MARGIN);
        term.high = (float)((moments->high - mean) * term.scale + CLIP_MARGIN);
    }
    return term;
}

/* One term for each level that occurs, "missing" included. */
static void add_levels(const Coder *coder, uint32_t input)
{
    const Matrix *x = &coder->train->x;
    const float *codes = matrix_column(x, input);
    uint32_t levels = x->levels[input];
    bool occurs[ONE_HOT_LEVELS + 1] = {0};
    for (size_t i = 0; i < x->rows; i++)
        occurs[isnan(codes[i]) ? levels : (uint32_t)codes[i]] = true;
    for (uint32_t level = 0; level <= levels; level++)
        if (occurs[level])
            add_term(coder->transform, (Term){.kind = TERM_LEVEL, .input = input, .other = level});
}

typedef struct {
    double weight;
    double sum;
} Tally;

static double smoothed_mean(Tally all, Tally without, double prior)
{
    return (all.sum - without.sum + PRIOR_ROWS * prior) / (all.weight - without.weight + PRIOR_ROWS);
}

/* Fills in the lookup of each level's smoothed mean target, from real rows. A training row gets the mean of the other
 * folds instead, or its own label would leak into it; relatives (a group, a parent and its offspring) share a fold. */
static bool fit_means(const Coder *coder, Term *term, float *out_of_fold, GError **error)
{
    const Samples *train = coder->train;
    const float *codes = matrix_column(&train->x, term->input);
    uint32_t levels = train->x.levels[term->input];

    g_auto(Arena) arena = {0};
    Tally *by_level = arena_new(&arena, Tally, levels + 1);
    Tally *by_cell = arena_new(&arena, Tally, (size_t)(levels + 1) * MEAN_FOLDS);
    uint32_t *cells = arena_new(&arena, uint32_t, train->x.rows);
    if (!arena_ok(&arena, error))
        return false;

    Tally total = {0};
    for (size_t i = 0; i < train->x.rows; i++) {
        uint32_t level = isnan(codes[i]) ? levels : (uint32_t)codes[i];
        uint32_t family = train->group ? train->group[i] : train->origin[i];
        cells[i] = level * MEAN_FOLDS + seed_branch(coder->seed, family) % MEAN_FOLDS;
        double weight = i < train->real_rows ? samples_weight(train, i) : 0;
        Tally *tallies[] = {&total, &by_level[level], &by_cell[cells[i]]};
        for (size_t t = 0; t < G_N_ELEMENTS(tallies); t++) {
            tallies[t]->weight += weight;
            tallies[t]->sum += weight * train->y[i];
        }
    }

    double prior = total.sum / total.weight;
    for (size_t i = 0; i < train->x.rows; i++)
        out_of_fold[i] = (float)smoothed_mean(by_level[cells[i] / MEAN_FOLDS], by_cell[cells[i]], prior);
    Moments moments = moments_of_floats(out_of_fold, train->x.rows);
    Term scaled = scaling(coder->coding, &moments, term->input);

    float *lookups = coder->transform->lookups + term->other;
    for (uint32_t level = 0; level <= levels; level++)
        lookups[level] = (float)smoothed_mean(by_level[level], (Tally){0}, prior);
    for (size_t i = 0; i < train->x.rows; i++)
        out_of_fold[i] = CLAMP((out_of_fold[i] - scaled.centre) * scaled.scale, scaled.low, scaled.high);
    for (uint32_t level = 0; level <= levels; level++)
        lookups[level] = CLAMP((lookups[level] - scaled.centre) * scaled.scale, scaled.low, scaled.high);
    term->fill = lookups[levels];
    return true;
}

static void add_terms(const Coder *coder, uint32_t input)
{
    Transform *transform = coder->transform;
    const Matrix *x = &coder->train->x;
    if (needs_means(coder->coding, x->levels[input])) {
        add_term(transform, (Term){.kind = TERM_LOOKUP, .input = input, .other = transform->lookup_count});
        transform->lookup_count += x->levels[input] + 1;
    } else if (coder->coding == CODING_NATIVE) {
        add_term(transform, (Term){.kind = TERM_COPY, .input = input});
    } else if (x->levels[input]) {
        add_levels(coder, input);
    } else {
        Moments moments = moments_of_floats(matrix_column(x, input), x->rows);
        add_term(transform, scaling(coder->coding, &moments, input));
    }
}

static Samples *code_rows(const Coder *coder, GError **error)
{
    Transform *transform = coder->transform;
    g_autoptr(Samples) coded = g_memdup2(coder->train, sizeof *coded);
    coded->arena = (Arena){0};
    coded->x = transform_view(transform, &coder->train->x, &coded->arena);
    if (!arena_ok(&coded->arena, error))
        return NULL;
    for (size_t t = 0; t < transform->term_count; t++) {
        Term *term = &transform->terms[t];
        if (term->kind == TERM_LOOKUP && !fit_means(coder, term, matrix_column(&coded->x, t), error))
            return NULL;
    }
    return g_steal_pointer(&coded);
}

Transform *transform_fit(const Samples *train, Coding coding, const uint32_t *inputs, size_t input_count, uint64_t seed,
                         Samples **coded, GError **error)
{
    if (!inputs)
        input_count = train->x.columns;
    g_autoptr(Transform) transform = g_new0(Transform, 1);
    transform->terms = arena_new(&transform->arena, Term, input_count * (ONE_HOT_LEVELS + 1));
    if (!arena_ok(&transform->arena, error))
        return NULL;

    Coder coder = {train, coding, seed, transform};
    for (size_t i = 0; i < input_count; i++)
        add_terms(&coder, inputs ? inputs[i] : i);
    transform->lookups = arena_new(&transform->arena, float, transform->lookup_count);
    if (!arena_ok(&transform->arena, error))
        return NULL;

    *coded = code_rows(&coder, error);
    return *coded ? g_steal_pointer(&transform) : NULL;
}
