/* Greedy blending (Caruana, Niculescu-Mizil, Crew and Ksikes, 2004): add to an average, again and again, whichever
 * column lowers its loss most. The columns are members' predictions: log-odds, or measurements.
 *
 * The loss is replaced by its quadratic expansion, which is exact for measurements, so a pick costs O(m) instead of a
 * pass over the rows. Time O(n m^2).
 *
 * Greedy weights chase noise where defects are few, so caution x |weights|^2 is added to the deviance. That holds them
 * near equal until the evidence outweighs it. */
#include "learn/learner.h"
#include "model/linear.h"
#include "numeric/logistic.h"

enum { EXPANSIONS = 2 };

/* Neighbours in time repeat each other's evidence, and the line drifts on. */
static const double CAUTION_IN_TIME = 5;

typedef struct {
    int picks;
    double caution;
} BlendParams;

static const ParamSpec blend_params[] = {
    PARAM_INT(BlendParams, picks, 1, 10000, "100", "Members picked, with replacement"),
    PARAM_REAL(BlendParams, caution, 0, 1e9, "20",
               "Pull towards equal weights, as a chi-square; five times this with times"),
    {0},
};

/* The loss of weights w that sum to 1 is w' P w, where P holds the products of the columns' errors. */
static void expand_loss(const Samples *train, const double *weights, double *products, double *errors)
{
    const Matrix *x = &train->x;
    size_t m = x->columns;
    memset(products, 0, m * m * sizeof *products);
    for (size_t i = 0; i < x->rows; i++) {
        double aim = train->y[i];
        double curvature = samples_weight(train, i);
        if (train->goal == GOAL_PASS_FAIL) {
            double margin = 0;
            for (size_t a = 0; a < m; a++)
                margin += weights[a] * matrix_column(x, a)[i];
            double risk = sigmoid(margin);
            double variance = fmax(risk * (1 - risk), 1e-6);
            aim = margin + (train->y[i] - risk) / variance;
            curvature *= variance;
        }
        for (size_t a = 0; a < m; a++)
            errors[a] = matrix_column(x, a)[i] - aim;
        for (size_t a = 0; a < m; a++)
            for (size_t b = 0; b < m; b++)
                products[a * m + b] += curvature * errors[a] * errors[b];
    }
}

static void add_caution(const Samples *train, double caution, const double *weights, double *products)
{
    size_t m = train->x.columns;
    double variance = 0;
    for (size_t i = 0; i < m * m; i++)
        variance += weights[i / m] * weights[i % m] * products[i] / train->x.rows;
    for (size_t a = 0; a < m; a++)
        products[a * m + a] +=
            caution * (train->time ? CAUTION_IN_TIME : 1) * (train->goal == GOAL_PASS_FAIL ? 1 : variance);
}

/* `overlap[a]` is the sum of P[a][b] over the picks so far. */
static void pick_greedily(const double *products, size_t m, int picks, double *weights, double *overlap)
{
    for (size_t a = 0; a < m; a++)
        weights[a] = overlap[a] = 0;
    for (int pick = 0; pick < picks; pick++) {
        size_t best = 0;
        for (size_t a = 1; a < m; a++)
            if (2 * overlap[a] + products[a * m + a] < 2 * overlap[best] + products[best * m + best])
                best = a;
        weights[best] += 1.0 / picks;
        for (size_t a = 0; a < m; a++)
            overlap[a] += products[a * m + best];
    }
}

static Form *average(const Fit *fit, GError **error)
{
    size_t m = fit->train->x.columns;
    LinearForm *form = linear_new(m, error);
    for (size_t a = 0; form && a < m; a++)
        form->weights[a] = 1.0 / m;
    return (Form *)form;
}

static Form *blend(const Fit *fit, GError **error)
{
    const BlendParams *params = fit->params;
    size_t m = fit->train->x.columns;
    g_auto(Arena) arena = {0};
    double *products = arena_new(&arena, double, (m * m));
    double *scratch = arena_new(&arena, double, m);
    LinearForm *form = arena_ok(&arena, error) ? (LinearForm *)average(fit, error) : NULL;
    for (int i = 0; form && m > 1 && i < (fit->train->goal == GOAL_PASS_FAIL ? EXPANSIONS : 1); i++) {
        expand_loss(fit->train, form->weights, products, scratch);
        add_caution(fit->train, params->caution, form->weights, products);
        pick_greedily(products, m, params->picks, form->weights, scratch);
    }
    return (Form *)form;
}

const Learner blend_learner = {
    .method = {"blend", "A weighted mean of the members, with weights picked greedily", blend_params,
               sizeof(BlendParams), NULL},
    .classifies = true,
    .measures = true,
    .only_combines = true,
    .fit = blend,
};

const Learner average_learner = {
    .method = {"average", "The plain mean of the members", (const ParamSpec[]){{0}}, 0, NULL},
    .classifies = true,
    .measures = true,
    .only_combines = true,
    .fit = average,
};
