#include "learn/surface_terms.h"

#include "base/tasks.h"
#include "numeric/order.h"

enum {
    QUANTILE_SAMPLE = 128,
    NEW_COLUMNS = 16,   /* whose slope or square is proposed in one round */
    FOCUS_COLUMNS = 32, /* whose bends and products are tried */
    FOCUS_BENDS = 8,    /* bends in the model whose products are tried */
    PROPOSED_BENDS = 24,
    PROPOSED_PRODUCTS = 24,
    TERMS_PER_TASK = 32,
};

G_STATIC_ASSERT(2 * NEW_COLUMNS + PROPOSED_BENDS + PROPOSED_PRODUCTS <= MOST_PROPOSED);

/* Standard deviations beyond which an input has no further effect, so that a wild reading cannot rule a square. */
static const float REACH = 4.5F;

static Factor centred(Factor factor, const float *sample, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += factor_value(factor, sample[i]);
    factor.centre = (float)(sum / count);
    return factor;
}

/* Bends lie at the octiles, where those have values on both sides. */
ColumnFactors *surface_factors(const Matrix *x, Arena *arena)
{
    ColumnFactors *all = arena_new(arena, ColumnFactors, x->columns);
    size_t count = MIN(x->rows, QUANTILE_SAMPLE);
    for (uint32_t c = 0; all && c < x->columns; c++) {
        float sample[QUANTILE_SAMPLE];
        for (size_t i = 0; i < count; i++)
            sample[i] = matrix_column(x, c)[i * x->rows / count];
        const uint32_t *order = order_ascending_floats(arena, sample, count);
        if (!order)
            return NULL;
        ColumnFactors *factors = &all[c];
        factors->slope = centred((Factor){c, -REACH, REACH, 0}, sample, count);
        float previous = sample[order[0]];
        for (size_t b = 1; b <= BENDS; b++) {
            float knot = sample[order[b * count / (BENDS + 1)]];
            if (knot > previous && knot < sample[order[count - 1]] && fabsf(knot) < REACH) {
                factors->bends[factors->bend_count++] = centred((Factor){c, knot, REACH, 0}, sample, count);
                factors->bends[factors->bend_count++] = centred((Factor){c, -REACH, knot, 0}, sample, count);
            }
            previous = knot;
        }
    }
    return all;
}

typedef struct {
    Product product;
    double promise;
} Candidate;

typedef struct {
    const Matrix *x;
    Residuals residuals;
    GArray *candidates;
    Product *terms; /* in the model, then those proposed */
    size_t count;
} Proposal;

static bool same_factor(Factor a, Factor b)
{
    return a.input == b.input && a.low == b.low && a.high == b.high;
}

static bool is_listed(const Proposal *proposal, Product product)
{
    for (const Product *other = proposal->terms; other < proposal->terms + proposal->count; other++)
        if ((same_factor(other->a, product.a) && same_factor(other->b, product.b)) ||
            (same_factor(other->a, product.b) && same_factor(other->b, product.a)))
            return true;
    return false;
}

static void consider(Proposal *proposal, Factor a, Factor b)
{
    Candidate candidate = {{a, b}, 0};
    if (!is_listed(proposal, candidate.product))
        g_array_append_val(proposal->candidates, candidate);
}

static void weigh_candidates(void *context, size_t begin, size_t end)
{
    const Proposal *proposal = context;
    for (size_t i = begin; i < end; i++) {
        Candidate *candidate = &g_array_index(proposal->candidates, Candidate, i);
        candidate->promise = SIMD_CALL(product_promise)(candidate->product, proposal->x, proposal->residuals);
    }
}

static int by_promise(const void *a, const void *b)
{
    double first = ((const Candidate *)a)->promise;
    double second = ((const Candidate *)b)->promise;
    return (first < second) - (first > second);
}

/* Proposes the most promising of those considered, but no more than `per_column` that begin with one column. */
static void propose_best(Proposal *proposal, size_t most, size_t per_column)
{
    GArray *candidates = proposal->candidates;
    tasks_run_blocks(candidates->len, TERMS_PER_TASK, weigh_candidates, proposal);
    g_array_sort(candidates, by_promise);
    size_t first = proposal->count;
    for (size_t i = 0; i < candidates->len && proposal->count < first + most; i++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, i);
        size_t siblings = 0;
        for (size_t p = first; p < proposal->count; p++)
            siblings += proposal->terms[p].a.input == candidate->product.a.input;
        if (candidate->promise > 0 && siblings < per_column)
            proposal->terms[proposal->count++] = candidate->product;
    }
    g_array_set_size(candidates, 0);
}

typedef struct {
    Factor factors[FOCUS_COLUMNS + FOCUS_BENDS];
    size_t count;
} Focus;

static void focus_on(Focus *focus, Factor factor, size_t most)
{
    for (size_t i = 0; i < focus->count; i++)
        if (same_factor(focus->factors[i], factor))
            return;
    if (focus->count < most)
        focus->factors[focus->count++] = factor;
}

size_t surface_propose(Product *terms, size_t count, const ColumnFactors *factors, const Matrix *x, Residuals residuals)
{
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(Candidate));
    Proposal proposal = {x, residuals, candidates, terms, count};
    for (size_t c = 0; c < x->columns; c++) {
        consider(&proposal, factors[c].slope, FACTOR_ONE);
        if (factors[c].bend_count)
            consider(&proposal, factors[c].slope, factors[c].slope);
    }
    propose_best(&proposal, 2 * (size_t)NEW_COLUMNS, 2);

    /* Bends and products are sought only among columns that show something by themselves. */
    Focus focus = {0};
    for (size_t t = 1; t < proposal.count; t++)
        focus_on(&focus, factors[terms[t].a.input].slope, FOCUS_COLUMNS);
    size_t slopes = focus.count;
    for (size_t t = 1; t < count; t++)
        if (same_factor(terms[t].b, FACTOR_ONE))
            focus_on(&focus, terms[t].a, slopes + FOCUS_BENDS);

    for (size_t f = 0; f < slopes; f++) {
        const ColumnFactors *column = &factors[focus.factors[f].input];
        for (size_t b = 0; b < column->bend_count; b++)
            consider(&proposal, column->bends[b], FACTOR_ONE);
    }
    propose_best(&proposal, PROPOSED_BENDS, 2);

    for (size_t f = 0; f < focus.count; f++)
        for (size_t g = f + 1; g < focus.count; g++)
            if (focus.factors[f].input != focus.factors[g].input)
                consider(&proposal, focus.factors[f], focus.factors[g]);
    propose_best(&proposal, PROPOSED_PRODUCTS, PROPOSED_PRODUCTS);
    return proposal.count;
}
