/* A response surface, as process engineers fit to designed experiments, with its terms found stepwise: slopes, squares,
 * bends (as in Friedman's MARS, 1991) and products of two. It minimises
 *
 *     loss + ridge x |weights|^2 / 2 + the price of each term / 2
 *
 * where the loss is minus the log-likelihood. Each round expands the loss to second order, screens the terms that might
 * help, adds and drops terms exactly on that quadratic by Goodnight's sweep (1979), and so takes one Newton step.
 * Time O(rounds x n x (d + terms^2)). */
#include "learn/learner.h"
#include "learn/surface_terms.h"
#include "numeric/dense.h"
#include "numeric/logistic.h"

enum {
    SEARCH_ROUNDS = 10,
    FINAL_ROUNDS = 3,
    HALVINGS = 8,
    ROWS_PER_TERM = 4,
    FEW_COLUMNS = 16, /* among more, luck alone finds better terms, so prices rise with the logarithm of their number */
};

typedef struct {
    int terms;
    double price;
    double ridge;
} SurfaceParams;

static const ParamSpec surface_params[] = {
    PARAM_INT(SurfaceParams, terms, 1, 1000, "80", "Most terms"),
    PARAM_REAL(SurfaceParams, price, 0, 1000, "4",
               "Chi-square that a slope must earn; a bend or square must earn twice that, and a product three times"),
    PARAM_REAL(SurfaceParams, ridge, 1e-6, 1e6, "0.2", "Penalty on the weights of standardised terms"),
    {0},
};

typedef struct {
    const Samples *train;
    const SurfaceParams *params;
    size_t most_terms;

    size_t count; /* the constant, the other terms in the model, and during a round those proposed, at weight 0 */
    Product *terms;
    double *weights;

    double *margins;
    Residuals residuals;
    double *roots;     /* of the curvatures */
    double dispersion; /* the variance that turns a fall in loss into a chi-square */
} Surface;

static double price_of(const Surface *surface, Product product)
{
    bool single = product.b.low == product.b.high;
    int rank = single ? (product.a.low == -product.a.high ? 1 : 2) : product.a.input == product.b.input ? 2 : 3;
    double crowding = fmax(1, log(surface->train->x.columns) / log(FEW_COLUMNS));
    return rank * surface->params->price * crowding * surface->dispersion;
}

/* Sets the margins for these weights, and returns their penalised loss. */
static double apply_weights(const Surface *surface, const double *weights)
{
    const Samples *train = surface->train;
    memset(surface->margins, 0, train->x.rows * sizeof(double));
    double loss = 0;
    for (size_t t = 0; t < surface->count; t++) {
        if (weights[t] != 0)
            product_add(surface->terms[t], weights[t], &train->x, surface->margins);
        if (t > 0 && weights[t] != 0)
            loss += surface->params->ridge * surface->dispersion * weights[t] * weights[t] / 2;
    }
    for (size_t i = 0; train->goal == GOAL_PASS_FAIL && i < train->x.rows; i++)
        loss += samples_weight(train, i) * log_loss(surface->margins[i], train->y[i]);
    return loss;
}

static void expand_loss(Surface *surface)
{
    const Samples *train = surface->train;
    bool pass_fail = train->goal == GOAL_PASS_FAIL;
    double squares = 0;
    double curvatures = 0;
    for (size_t i = 0; i < train->x.rows; i++) {
        double expected = pass_fail ? sigmoid(surface->margins[i]) : surface->margins[i];
        double pull = samples_weight(train, i) * (train->y[i] - expected);
        double curvature = samples_weight(train, i) * (pass_fail ? fmax(expected * (1 - expected), 1e-9) : 1);
        surface->residuals.pull[i] = (float)pull;
        surface->residuals.curvature[i] = (float)curvature;
        surface->roots[i] = sqrt(curvature);
        squares += pull * pull;
        curvatures += curvature;
    }
    surface->dispersion = fmax(squares / curvatures, pass_fail ? 1 : 1e-8);
}

/* The terms, and after them the working response, each times the root of its row's curvature. */
static void weighted_terms(const void *context, size_t first, size_t begin, const Dense *panel)
{
    const Surface *surface = context;
    Matrix rows = matrix_slice(&surface->train->x, begin, begin + panel->columns);
    const double *roots = surface->roots + begin;
    for (size_t t = first; t < first + panel->rows; t++) {
        double *out = memset(dense_row(panel, t - first), 0, rows.rows * sizeof *out);
        if (t < surface->count)
            product_add(surface->terms[t], 1, &rows, out);
        for (size_t i = 0; t == surface->count && i < rows.rows; i++)
            out[i] = surface->margins[begin + i] + surface->residuals.pull[begin + i] / (roots[i] * roots[i]);
        for (size_t i = 0; i < rows.rows; i++)
            out[i] *= roots[i];
    }
}

/* Brings term k into the regression, or takes it out. A term is in where its diagonal is negative, and then its entry
 * in the last column is its weight. */
static void sweep(const Dense *a, size_t k)
{
    double *pivot_row = dense_row(a, k);
    double pivot = pivot_row[k];
    for (size_t i = 0; i < a->rows; i++) {
        if (i == k)
            continue;
        double *row = dense_row(a, i);
        double entry = row[k];
        SIMD_CALL(doubles_add)(row, -entry / pivot, pivot_row, a->columns);
        row[k] = entry / fabs(pivot);
    }
    for (size_t j = 0; j < a->columns; j++)
        pivot_row[j] /= fabs(pivot);
    pivot_row[k] = -1 / pivot;
}

/* Makes the change that gains most over its price, until none gains. Returns how many it made. */
static size_t step_terms(const Surface *surface, const Dense *a, size_t in_model)
{
    size_t changes = 0;
    for (; changes < 2 * surface->count; changes++) {
        size_t best = 0;
        double best_gain = 0;
        for (size_t t = 1; t < surface->count; t++) {
            const double *row = dense_row(a, t);
            double worth =
                row[surface->count] * row[surface->count] / fabs(row[t]) - price_of(surface, surface->terms[t]);
            double gain = row[t] < 0 ? -worth : in_model < surface->most_terms ? worth : 0;
            if (gain > best_gain) {
                best_gain = gain;
                best = t;
            }
        }
        if (!best)
            break;
        in_model += dense_row(a, best)[best] < 0 ? -1 : 1;
        sweep(a, best);
    }
    return changes;
}

/* Moves to `aim`, or part of the way if the quadratic has overshot, and forgets the terms that are left at 0. */
static void move_towards(Surface *surface, double *aim, double allowance)
{
    double limit = apply_weights(surface, surface->weights) + allowance;
    for (int i = 0; apply_weights(surface, aim) > limit && surface->train->goal == GOAL_PASS_FAIL && i < HALVINGS; i++)
        for (size_t t = 0; t < surface->count; t++)
            aim[t] = (aim[t] + surface->weights[t]) / 2;

    size_t kept = 0;
    for (size_t t = 0; t < surface->count; t++) {
        surface->weights[t] = 0;
        if (t == 0 || (aim[t] != 0 && kept < surface->most_terms + MOST_PROPOSED)) {
            surface->terms[kept] = surface->terms[t];
            surface->weights[kept++] = aim[t];
        }
    }
    surface->count = kept;
}

/* `factors` is NULL for a round that only refits. */
static bool take_round(Surface *surface, const ColumnFactors *factors, size_t *changes, GError **error)
{
    expand_loss(surface);
    size_t in_model = surface->count;
    if (factors)
        surface->count = surface_propose(surface->terms, in_model, factors, &surface->train->x, surface->residuals);

    size_t count = surface->count;
    g_auto(Arena) arena = {0};
    Dense a = dense_new(&arena, count + 1, count + 1);
    double *aim = arena_new(&arena, double, count);
    if (!arena_ok(&arena, error) || !dense_add_gram(&a, surface->train->x.rows, weighted_terms, surface, error))
        return false;
    for (size_t i = 0; i <= count; i++) {
        dense_row(&a, i)[i] += i > 0 ? surface->params->ridge * surface->dispersion : 0;
        for (size_t j = 0; j < i; j++)
            dense_row(&a, j)[i] = dense_row(&a, i)[j];
    }
    for (size_t t = 0; t < in_model; t++)
        sweep(&a, t);
    *changes = factors ? step_terms(surface, &a, in_model) : 0;

    double refunds = 0; /* the loss may rise by the price of the terms that are dropped */
    for (size_t t = 0; t < count; t++) {
        aim[t] = dense_row(&a, t)[t] < 0 ? dense_row(&a, t)[count] : 0;
        refunds += t < in_model && aim[t] == 0 ? price_of(surface, surface->terms[t]) / 2 : 0;
    }
    move_towards(surface, aim, refunds + 1e-9);
    return true;
}

static Form *fit_surface(const Fit *fit, GError **error)
{
    const SurfaceParams *params = fit->params;
    size_t rows = fit->train->x.rows;
    size_t capacity = 1 + params->terms + 2 * MOST_PROPOSED;
    g_auto(Arena) arena = {0};
    Surface surface = {
        .train = fit->train,
        .params = params,
        .most_terms = 1 + MIN((size_t)params->terms, rows / ROWS_PER_TERM),
        .count = 1,
        .terms = arena_new(&arena, Product, capacity),
        .weights = arena_new(&arena, double, capacity),
        .margins = arena_new(&arena, double, rows),
        .residuals = {arena_new(&arena, float, rows + RESIDUAL_PADDING),
                      arena_new(&arena, float, rows + RESIDUAL_PADDING)},
        .roots = arena_new(&arena, double, rows),
    };
    const ColumnFactors *factors = surface_factors(&fit->train->x, &arena);
    if (!arena_ok(&arena, error))
        return NULL;
    surface.terms[0] = (Product){FACTOR_ONE, FACTOR_ONE};
    surface.weights[0] = fit->train->goal == GOAL_PASS_FAIL ? samples_log_odds(fit->train) : 0;
    apply_weights(&surface, surface.weights);

    size_t changes = 1;
    for (int round = 0; round < SEARCH_ROUNDS && changes; round++)
        if (!take_round(&surface, factors, &changes, error))
            return NULL;
    for (int round = 0; round < FINAL_ROUNDS && fit->train->goal == GOAL_PASS_FAIL; round++)
        if (!take_round(&surface, NULL, &changes, error))
            return NULL;
    return surface_new(surface.terms, surface.weights, surface.count, error);
}

const Learner surface_learner = {
    .method = {"surface", "A response surface of slopes, bends, squares and products, chosen stepwise", surface_params,
               sizeof(SurfaceParams), NULL},
    .classifies = true,
    .measures = true,
    .coding = CODING_STANDARD,
    .output = OUTPUT_LOG_ODDS,
    .fit = fit_surface,
};
