/* Greedy blending (Caruana, Niculescu-Mizil, Crew and Ksikes, 2004): add to an average, again and again, whichever
 * column lowers its loss most. The columns are members' predictions: log-odds, or measurements.
 *
 * The loss is replaced by its quadratic expansion, which is exact for measurements, so a pick costs O(m) instead of a
 * pass over the rows. Time O(n m^2). */
#include "learn/learner.h"
#include "model/linear.h"
#include "numeric/logistic.h"

enum { EXPANSIONS = 2 };

typedef struct {
    int picks;
    double evenness;
} BlendParams;

static const ParamSpec blend_params[] = {
    PARAM_INT(BlendParams, picks, 1, 10000, "50", "Members picked, with replacement"),
    PARAM_REAL(BlendParams, evenness, 0, 1, "0.5", "Share of the weight that is spread equally, against noise"),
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

/* `overlap[a]` is the sum of P[a][b] over the picks so far. */
static void pick_greedily(const double *products, size_t m, const BlendParams *params, double *weights, double *overlap)
{
    for (size_t a = 0; a < m; a++) {
        weights[a] = params->evenness / m;
        overlap[a] = 0;
    }
    for (int pick = 0; pick < params->picks; pick++) {
        size_t best = 0;
        for (size_t a = 1; a < m; a++)
            if (2 * overlap[a] + products[a * m + a] < 2 * overlap[best] + products[best * m + best])
                best = a;
        weights[best] += (1 - params->evenness) / params->picks;
        for (size_t a = 0; a < m; a++)
            overlap[a] += products[a * m + best];
    }
}

static Form *blend(const Fit *fit, GError **error)
{
    const BlendParams *params = fit->params;
    size_t m = fit->train->x.columns;
    g_auto(Arena) arena = {0};
    double *products = arena_new(&arena, double, (m * m));
    double *scratch = arena_new(&arena, double, m);
    LinearForm *form = arena_ok(&arena, error) ? linear_new(m, error) : NULL;
    if (!form)
        return NULL;

    for (size_t a = 0; a < m; a++)
        form->weights[a] = 1.0 / m;
    int expansions = m == 1 || params->evenness == 1 ? 0 : fit->train->goal == GOAL_PASS_FAIL ? EXPANSIONS : 1;
    for (int i = 0; i < expansions; i++) {
        expand_loss(fit->train, form->weights, products, scratch);
        pick_greedily(products, m, params, form->weights, scratch);
    }
    return &form->form;
}

#define BLENDING .classifies = true, .measures = true, .only_combines = true, .coding = CODING_NATIVE, .fit = blend

const Learner blend_learner = {
    {"blend", "A weighted mean of the members, with weights picked greedily", blend_params, sizeof(BlendParams), NULL},
    BLENDING,
};

const Learner average_learner = {
    {"average", "The plain mean of the members", blend_params, sizeof(BlendParams), "evenness=1"},
    BLENDING,
};
