/* Multinomial naive Bayes. A class's share of column j is (its sum of j + smoothing) / (the same over all columns), so
 * the log-odds are linear in the inputs. Time O(n d). */
#include "learn/learner.h"

#include "model/linear.h"

typedef struct {
    double smoothing;
} BayesParams;

/* A class with no rows counts for this many, which keeps the log-odds finite. */
static const double ABSENT_WEIGHT = 0.5;

/* The weighted sum of a column, or of ones if it is NULL, over the good parts and over the defects. */
static void sum_by_class(const Samples *train, const float *column, double sums[2])
{
    double good = 0;
    double defects = 0;
    for (size_t i = 0; i < train->x.rows; i++) {
        double amount = samples_weight(train, i) * (column ? MAX(column[i], 0) : 1);
        good += amount * (1 - train->y[i]);
        defects += amount * train->y[i];
    }
    sums[0] = good;
    sums[1] = defects;
}

static Form *fit_naive_bayes(const Fit *fit, GError **error)
{
    const BayesParams *params = fit->params;
    const Samples *train = fit->train;
    LinearForm *linear = linear_new(train->x.columns, error);
    if (!linear)
        return NULL;

    double sums[2];
    double totals[2] = {0};
    for (size_t c = 0; c < linear->inputs; c++) {
        sum_by_class(train, matrix_column(&train->x, c), sums);
        linear->weights[c] = log((sums[1] + params->smoothing) / (sums[0] + params->smoothing));
        totals[0] += sums[0] + params->smoothing;
        totals[1] += sums[1] + params->smoothing;
    }
    for (size_t c = 0; c < linear->inputs; c++)
        linear->weights[c] -= log(totals[1] / totals[0]);

    sum_by_class(train, NULL, sums);
    linear->bias = log(sums[1] > 0 ? sums[1] : ABSENT_WEIGHT) - log(sums[0] > 0 ? sums[0] : ABSENT_WEIGHT);
    return (Form *)linear;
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
