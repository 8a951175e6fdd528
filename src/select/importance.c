/* Selection by importance: grow trees, and rank the columns by their share of all the splits' gain. */
#include "base/text.h"
#include "learn/forest.h"
#include "select/ranking.h"

typedef struct {
    int count;
    double share;
    int tree_rows;
} ImportanceParams;

#define IMPORTANCE_PARAMS                                                                                              \
    PARAM_INT(ImportanceParams, count, 0, 1e6, "0", "Columns to keep; 0 to go by share"),                              \
        PARAM_REAL(ImportanceParams, share, 0, 1, "0.95", "Keep the fewest columns that hold this share of the gain")

static const ParamSpec xgboost_params[] = {IMPORTANCE_PARAMS, {0}};

static const ParamSpec forest_params[] = {
    IMPORTANCE_PARAMS,
    PARAM_INT(ImportanceParams, tree_rows, 1000, 1e9, "20000", "Most rows that one tree draws"),
    {0},
};

/* Fills in the gains of a fit that lacks only its parameters. */
typedef bool (*AddGains)(const ImportanceParams *importance, Fit fit, GError **error);

static bool add_xgboost_gains(G_GNUC_UNUSED const ImportanceParams *importance, Fit fit, GError **error)
{
    g_autoptr(Params) params = params_new(&xgboost_learner.method);
    fit.params = params->values;
    /* Scanning bins is most of the work, and a ranking needs few. */
    g_autoptr(Form) form = params_set(params, "bins", "48", error) ? learner_fit(&xgboost_learner, &fit, error) : NULL;
    return form;
}

static bool add_forest_gains(const ImportanceParams *importance, Fit fit, GError **error)
{
    g_autoptr(Params) params = params_new(&forest_learner.method);
    fit.params = params->values;
    return params_set(params, "tree_rows", number_text(importance->tree_rows).chars, error) &&
           forest_add_gains(&fit, error);
}

/* False if there is no gain to share. */
static bool turn_into_shares(double *gains, size_t count)
{
    double total = 0;
    for (size_t c = 0; c < count; c++)
        total += gains[c];
    for (size_t c = 0; total > 0 && c < count; c++)
        gains[c] /= total;
    return total > 0;
}

static size_t count_holding(const Selection *ranking, double share)
{
    size_t count = 1;
    double held = ranking->scores[ranking->columns[0]];
    while (held < share && count < ranking->count && ranking->scores[ranking->columns[count]] > 0)
        held += ranking->scores[ranking->columns[count++]];
    return count;
}

static Selection *select_by_gain(const Selecting *job, AddGains add_gains, bool impute, GError **error)
{
    const ImportanceParams *params = job->params;
    size_t columns = job->train->x.columns;
    g_auto(Arena) scratch = {0};
    double *gains = arena_new(&scratch, double, columns);
    if (!arena_ok(&scratch, error))
        return NULL;

    /* This coding has one column for each input. */
    g_autoptr(Samples) coded = NULL;
    g_autoptr(Transform) transform =
        transform_fit(job->train, &(Design){CODING_NATIVE, .impute = impute}, job->seed, &coded, error);
    if (!transform || !add_gains(params, (Fit){coded, NULL, job->seed, job->notes, gains}, error))
        return NULL;

    bool gained = turn_into_shares(gains, columns);
    Selection *ranking = ranking_new(gains, columns, error);
    if (!ranking)
        return NULL;
    if (gained)
        ranking_keep(ranking, params->count ? (size_t)params->count : count_holding(ranking, params->share),
                     job->notes);
    else
        notes_add(job->notes, "selection: the trees found no useful split, so every column was kept");
    return ranking;
}

/* Gaps would double XGBoost's work. */
static Selection *select_by_xgboost(const Selecting *job, GError **error)
{
    return select_by_gain(job, add_xgboost_gains, true, error);
}

static Selection *select_by_forest(const Selecting *job, GError **error)
{
    return select_by_gain(job, add_forest_gains, false, error);
}

const Selector xgboost_importance_selector = {
    .method = {"xgboost-importance", "The columns whose splits gain most in XGBoost's trees", xgboost_params,
               sizeof(ImportanceParams), NULL},
    .score_name = "share of gain",
    .select = select_by_xgboost,
};

const Selector forest_importance_selector = {
    .method = {"forest-importance", "The columns whose splits gain most in a random forest", forest_params,
               sizeof(ImportanceParams), NULL},
    .score_name = "share of gain",
    .select = select_by_forest,
};
