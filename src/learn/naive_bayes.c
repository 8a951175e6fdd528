/* Multinomial naive Bayes. A class's share of column j is (its sum of j + smoothing) / (the same over all columns), so
 * the log-odds are linear in the inputs. Time O(n d). */
#include "learn/learner.h"

#include "model/linear.h"
#include "numeric/dense.h"

typedef struct {
    double smoothing;
} BayesParams;

/* A class with no rows counts for this many, which keeps the log-odds finite. */
static const double ABSENT_WEIGHT = 0.5;

/* Adds sign x the log of each column's share, in the class whose rows have these weights. */
static void add_log_shares(LinearForm *linear, double sign, const Matrix *x, const double *members, double smoothing)
{
    double total = 0;
    for (size_t c = 0; c < x->columns; c++) {
        double sum = fmax(SIMD_CALL(mixed_dot)(matrix_column(x, c), members, x->rows), 0) + smoothing;
        linear->weights[c] += sign * log(sum);
        total += sum;
    }
    for (size_t c = 0; c < x->columns; c++)
        linear->weights[c] -= sign * log(total);
}

static Form *fit_naive_bayes(const Fit *fit, GError **error)
{
    const BayesParams *params = fit->params;
    const Samples *train = fit->train;
    g_autoptr(LinearForm) linear = linear_new(train->x.columns, error);
    g_auto(Arena) arena = {0};
    double *members = arena_new(&arena, double, train->x.rows);
    if (!linear || !arena_ok(&arena, error))
        return NULL;

    for (int defective = 0; defective <= 1; defective++) {
        double size = 0;
        for (size_t i = 0; i < train->x.rows; i++) {
            members[i] = train->y[i] == defective ? samples_weight(train, i) : 0;
            size += members[i];
        }
        double sign = defective ? 1 : -1;
        linear->bias += sign * log(size > 0 ? size : ABSENT_WEIGHT);
        add_log_shares(linear, sign, &train->x, members, params->smoothing);
    }
    return (Form *)g_steal_pointer(&linear);
}

static const ParamSpec bayes_params[] = {
    PARAM_REAL(BayesParams, smoothing, 1e-9, 1e9, "1", "Added to each class's sum of each column"),
    {0},
};

const Learner naive_bayes_learner = {
    .method = {"naive-bayes", "Multinomial naive Bayes", bayes_params, sizeof(BayesParams), NULL},
    .classifies = true,
    .coding = CODING_UNIT,
    .output = OUTPUT_LOG_ODDS,
    .fit = fit_naive_bayes,
};
