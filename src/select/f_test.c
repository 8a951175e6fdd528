/* Keeps the columns with the highest F statistic. Unless told how many, it tries several counts by cross-validating
 * LightGBM, with the columns ranked again inside each fold, and takes the smallest count with the least error. */
#include "base/tasks.h"
#include "learn/learner.h"
#include "numeric/logistic.h"
#include "numeric/order.h"
#include "numeric/rows.h"
#include "select/f_scores.h"
#include "select/ranking.h"
#include "splits/splits.h"

enum { FOLDS = 5, CURVE_POINTS = 30, CURVE_ROWS = 50000 };

typedef struct {
    int count;
} FTestParams;

static const ParamSpec f_test_params[] = {
    PARAM_INT(FTestParams, count, 0, 1e6, "0", "Columns to keep; 0 to choose by cross-validation"),
    {0},
};

typedef struct {
    const Selecting *job;
    const Samples *train;
    const Samples *held;
    const uint32_t *ranked;
    const Selection *selection; /* whose curve gets this fold's squared errors added */
} Fold;

/* Every count if there are few, or else counts that are evenly spaced on a log scale, as far as whole numbers allow. */
static void plan_curve(Selection *selection, size_t columns)
{
    selection->curve_length = MIN(columns, CURVE_POINTS);
    selection->curve[0].step = 1;
    for (size_t p = 1; p < selection->curve_length; p++) {
        double last = selection->curve[p - 1].step;
        double ratio = pow((double)columns / last, 1 / (double)(selection->curve_length - p));
        selection->curve[p].step = fmax(round(last * ratio), last + 1);
    }
}

static bool add_squared_errors(const Transform *transform, const Form *form, const Samples *held, double *errors,
                               GError **error)
{
    g_auto(Arena) scratch = {0};
    Matrix x = transform_view(transform, &held->x, &scratch);
    double *outputs = arena_new(&scratch, double, held->x.rows);
    if (!arena_ok(&scratch, error))
        return false;
    form_score(form, &x, outputs);
    for (size_t i = 0; i < x.rows; i++) {
        double predicted = held->goal == GOAL_PASS_FAIL ? sigmoid(outputs[i]) : outputs[i];
        *errors += samples_weight(held, i) * pow(predicted - held->y[i], 2);
    }
    return true;
}

/* The widest fits start first, so that the cores finish together. */
static bool try_count(void *context, size_t index, GError **error)
{
    const Fold *fold = context;
    CurvePoint *point = &fold->selection->curve[fold->selection->curve_length - 1 - index];
    uint64_t seed = fold->job->seed;
    g_autoptr(Samples) coded = NULL;
    g_autoptr(Transform) transform = transform_fit(
        fold->train, &(Design){CODING_NATIVE, fold->ranked, .input_count = (size_t)point->step}, seed, &coded, error);
    if (!transform)
        return false;
    g_autoptr(Params) params = params_new(&lightgbm_learner.method);
    g_autoptr(Form) form =
        learner_fit(&lightgbm_learner, &(Fit){coded, params->values, seed, fold->job->notes, NULL}, error);
    return form && add_squared_errors(transform, form, fold->held, &point->loss, error);
}

static bool run_fold(const Selecting *job, const Samples *real, const Split *split, Selection *selection,
                     GError **error)
{
    g_auto(Arena) scratch = {0};
    g_autoptr(Samples) train = samples_take(real, split->train, split->train_count, error);
    g_autoptr(Samples) held = train ? samples_take(real, split->held, split->held_count, error) : NULL;
    const double *scores = held ? f_scores(&scratch, train, error) : NULL;
    if (!scores)
        return false;
    Fold fold = {job, train, held, order_descending(&scratch, scores, real->x.columns), selection};
    return arena_ok(&scratch, error) && tasks_run(selection->curve_length, try_count, &fold, error);
}

/* Synthetic rows are not even trained on, since they carry the values of rows that a fold holds out. */
static Samples *curve_rows(const Selecting *job, GError **error)
{
    if (job->train->real_rows > CURVE_ROWS)
        notes_add(job->notes, "f-test: the number of columns was chosen on a sample of %d rows", CURVE_ROWS);
    g_auto(Arena) scratch = {0};
    Rng rng = rng_stream(job->seed, 0);
    Rows rows = rows_sample(&scratch, job->train->real_rows, CURVE_ROWS, &rng);
    return arena_ok(&scratch, error) ? samples_take(job->train, rows.at, rows.count, error) : NULL;
}

/* Leaves the curve empty if the rows cannot be split. */
static bool trace_curve(const Selecting *job, Selection *selection, GError **error)
{
    g_autoptr(Samples) real = curve_rows(job, error);
    if (!real)
        return false;
    SplitKeys keys = {real->x.rows, real->goal == GOAL_PASS_FAIL ? real->y : NULL, real->time, real->group};
    g_autoptr(Splits) folds = splits_folds(&keys, FOLDS, job->seed, error);
    selection->curve = arena_new(&selection->arena, CurvePoint, CURVE_POINTS);
    if (!folds || !arena_ok(&selection->arena, error))
        return false;
    if (folds->count)
        plan_curve(selection, real->x.columns);

    double held_weight = 0;
    for (const Split *split = folds->splits; split < folds->splits + folds->count; split++) {
        if (!run_fold(job, real, split, selection, error))
            return false;
        for (size_t i = 0; i < split->held_count; i++)
            held_weight += samples_weight(real, split->held[i]);
    }
    for (size_t p = 0; p < selection->curve_length; p++)
        selection->curve[p].loss /= held_weight;
    return true;
}

static size_t best_count(const Selection *selection)
{
    const CurvePoint *best = selection->curve;
    for (size_t p = 1; p < selection->curve_length; p++)
        if (selection->curve[p].loss < best->loss)
            best = &selection->curve[p];
    return (size_t)best->step;
}

static Selection *select_by_f_test(const Selecting *job, GError **error)
{
    size_t count = ((const FTestParams *)job->params)->count;
    g_auto(Arena) scratch = {0};
    const double *scores = f_scores(&scratch, job->train, error);
    g_autoptr(Selection) selection = scores ? ranking_new(scores, job->train->x.columns, error) : NULL;
    if (!selection || (count == 0 && !trace_curve(job, selection, error)))
        return NULL;
    if (count || selection->curve_length)
        ranking_keep(selection, count ? count : best_count(selection), job->notes);
    else
        notes_add(job->notes, "f-test: too few rows, times or groups to cross-validate, so every column was kept");
    return g_steal_pointer(&selection);
}

const Selector f_test_selector = {
    .method = {"f-test", "The columns that correlate most with the target", f_test_params, sizeof(FTestParams), NULL},
    .score_name = "F",
    .step_name = "columns",
    .loss_name = "mean squared error",
    .select = select_by_f_test,
};
