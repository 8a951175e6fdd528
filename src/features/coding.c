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
static const double CLIP_MARGIN = 0.25;

static const double COMPARABLE = 8;

typedef struct {
    const Samples *train;
    Coding coding;
    const double *emphasis;
    bool impute;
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

static double spread_for(const Coder *coder, uint32_t input)
{
    return coder->emphasis ? sqrt(coder->emphasis[input]) : 1;
}

/* The term that imputes the mean, and scales values with these moments as the coding asks. */
static Term scaling(const Coder *coder, const Moments *moments, uint32_t input)
{
    Term term = {.kind = TERM_SCALED, .input = input};
    if (moments->high == moments->low)
        return term;
    double mean = moments_mean(moments);
    if (coder->coding == CODING_UNIT) {
        term.centre = (float)moments->low;
        term.scale = (float)fmin(1 / (moments->high - moments->low), FLT_MAX);
        term.high = 1;
        term.fill = (float)((mean - moments->low) * term.scale);
    } else {
        term.centre = (float)mean;
        term.scale = (float)fmin(spread_for(coder, input) / moments_deviation(moments), FLT_MAX);
        term.low = (float)((moments->low - mean) * term.scale - CLIP_MARGIN * spread_for(coder, input));
        term.high = (float)((moments->high - mean) * term.scale + CLIP_MARGIN * spread_for(coder, input));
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
            add_term(
                coder->transform,
                (Term){.kind = TERM_LEVEL, .input = input, .other = level, .scale = (float)spread_for(coder, input)});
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
    Term scaled = scaling(coder, &moments, term->input);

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
    } else if (coder->coding == CODING_NATIVE && (x->levels[input] || !coder->impute)) {
        add_term(transform, (Term){.kind = TERM_COPY, .input = input});
    } else if (x->levels[input]) {
        add_levels(coder, input);
    } else {
        Moments moments = moments_of_floats(matrix_column(x, input), x->rows);
        add_term(transform, scaling(coder, &moments, input));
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

/* A pair whose two sides vary by very different amounts would only repeat the larger. */
static bool are_comparable(double a, double b)
{
    return fabs(a) <= COMPARABLE * fabs(b) && fabs(b) <= COMPARABLE * fabs(a);
}

static void add_pair(Transform *transform, const Inputs *units, uint32_t first, uint32_t second)
{
    const Input *a = &units->items[first];
    const Input *b = &units->items[second];
    Term term = {.kind = TERM_DIFFERENCE, .input = first, .other = second};
    term.shift = (float)(a->centre / a->scale);
    term.other_shift = (float)(b->centre / b->scale);
    term.exchange = (float)(b->scale / a->scale);
    if (are_comparable(a->scale, b->scale))
        add_term(transform, term);
    if (!are_comparable(1 + fabsf(term.shift), 1 + fabsf(term.other_shift)))
        return;
    term.kind = TERM_PRODUCT;
    add_term(transform, term);
    term.kind = TERM_RATIO;
    if (b->centre != 0)
        add_term(transform, term);
}

static uint32_t input_at(const Design *design, size_t index)
{
    return design->inputs ? design->inputs[index] : index;
}

static void add_pairs(Transform *transform, const Design *design, const Matrix *x, size_t input_count)
{
    for (size_t j = 0, numbers = 0; j < input_count && numbers < design->paired; j++) {
        if (x->levels[input_at(design, j)])
            continue;
        numbers++;
        for (size_t i = 0; i < j; i++)
            if (!x->levels[input_at(design, i)])
                add_pair(transform, design->units, input_at(design, i), input_at(design, j));
    }
}

Transform *transform_fit(const Samples *train, const Design *design, uint64_t seed, Samples **coded, GError **error)
{
    size_t input_count = design->inputs ? design->input_count : train->x.columns;
    size_t most_terms = input_count * (ONE_HOT_LEVELS + 1) + 3 * design->paired * design->paired / 2;
    g_autoptr(Transform) transform = g_new0(Transform, 1);
    transform->terms = arena_new(&transform->arena, Term, most_terms);
    if (!arena_ok(&transform->arena, error))
        return NULL;

    Coder coder = {train,          design->coding, design->coding == CODING_STANDARD ? design->emphasis : NULL,
                   design->impute, seed,           transform};
    for (size_t i = 0; i < input_count; i++)
        add_terms(&coder, input_at(design, i));
    if (design->coding == CODING_NATIVE)
        add_pairs(transform, design, &train->x, input_count);
    transform->lookups = arena_new(&transform->arena, float, transform->lookup_count);
    if (!arena_ok(&transform->arena, error))
        return NULL;

    *coded = code_rows(&coder, error);
    return *coded ? g_steal_pointer(&transform) : NULL;
}
