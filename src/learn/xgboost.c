/* Boosted trees grown level by level, by XGBoost (Chen and Guestrin, 2016). */
#include "base/text.h"
#include "learn/boosting.h"
#include "learn/xgboost_trees.h"
#include "numeric/logistic.h"
#include "numeric/moments.h"
#include "numeric/rows.h"

#include <xgboost/c_api.h>

/* The library takes the logit of the starting probability in float32, which is accurate this far from 0 and 1. */
static const double LEAST_START = 1e-3;

typedef struct {
    DMatrixHandle matrix;
    BoosterHandle booster;
} Xgboost;

/* Hands the library the training rows as one batch, as often as it asks. */
typedef struct {
    const Samples *train;
    const char **types;
    DMatrixHandle proxy;
    bool given;
    int status;
} Feed;

static const ParamSpec xgboost_params[] = {BOOSTING_PARAMS, {0}};

/* The library keeps these settings for each thread. */
static int prepare_thread(void)
{
    return XGBSetGlobalConfig("{\"verbosity\": 0, \"nthread\": 1}");
}

static bool succeeded(int status, GError **error)
{
    const char *message = XGBGetLastError();
    return status == 0 || FAIL(error, ERROR_LIBRARY, "XGBoost failed: %.*s", (int)strcspn(message, "\n"), message);
}

/* Describes floats in NumPy's array interface. */
static char *array_text(const float *values, size_t rows, size_t columns, size_t stride)
{
    return g_strdup_printf("{\"data\": [%zu, true], \"shape\": [%zu, %zu], \"strides\": [%zu, %zu], "
                           "\"typestr\": \"<f4\", \"version\": 3}",
                           (size_t)values, rows, columns, sizeof(float), stride * sizeof(float));
}

static int set_column(DMatrixHandle matrix, const char *field, const float *values, size_t rows)
{
    g_autofree char *array = array_text(values, rows, 1, rows);
    return values ? XGDMatrixSetInfoFromInterface(matrix, field, array) : 0;
}

static void rewind_feed(void *context)
{
    ((Feed *)context)->given = false;
}

static int next_batch(void *context)
{
    Feed *feed = context;
    if (feed->given)
        return false;
    const Matrix *x = &feed->train->x;
    g_autofree char *values = array_text(x->values, x->rows, x->columns, x->stride);
    feed->status |= XGProxyDMatrixSetDataDense(feed->proxy, values) ||
                    XGDMatrixSetStrFeatureInfo(feed->proxy, "feature_type", feed->types, x->columns) ||
                    set_column(feed->proxy, "label", feed->train->y, x->rows) ||
                    set_column(feed->proxy, "weight", feed->train->weight, x->rows);
    feed->given = true;
    return true;
}

/* The library keeps only the rows' bins, which it takes from `like` if that is not NULL. */
static int bin_rows(const Samples *train, int bins, DMatrixHandle like, DMatrixHandle *matrix)
{
    g_autofree const char **types = g_new(const char *, train->x.columns);
    for (size_t c = 0; c < train->x.columns; c++)
        types[c] = train->x.levels[c] ? "c" : "q";
    g_autofree char *config = g_strdup_printf("{\"missing\": NaN, \"nthread\": 1, \"max_bin\": %d}", bins);
    Feed feed = {.train = train, .types = types};
    if (XGProxyDMatrixCreate(&feed.proxy))
        return -1;
    int status = XGQuantileDMatrixCreateFromCallback(&feed, feed.proxy, like, rewind_feed, next_batch, config, matrix);
    XGDMatrixFree(feed.proxy);
    return status || feed.status;
}

/* Random rows, of which the first two are given each column's extremes, so that the bins span every value and level. */
static Matrix binning_sample(Arena *arena, const Matrix *x, int seed)
{
    Rng rng = rng_stream(seed, 0);
    Rows rows = rows_sample(arena, x->rows, BINNING_ROWS, &rng);
    Matrix sample = matrix_take_rows(arena, x, rows.at, rows.count);
    for (size_t c = 0; c < x->columns && arena_ok(arena, NULL); c++) {
        Moments moments = moments_of_floats(matrix_column(x, c), x->rows);
        matrix_column(&sample, c)[0] = moments.count ? (float)moments.low : NAN;
        matrix_column(&sample, c)[1] = moments.count ? (float)moments.high : NAN;
    }
    return sample;
}

/* Left to itself, the library sorts every row of every column to place the bins. */
static bool create_matrix(const Samples *train, int bins, int seed, DMatrixHandle *matrix, GError **error)
{
    if (train->x.rows <= BINNING_ROWS)
        return succeeded(bin_rows(train, bins, NULL, matrix), error);
    g_auto(Arena) scratch = {0};
    Samples sample = {.x = binning_sample(&scratch, &train->x, seed)};
    DMatrixHandle like = NULL;
    if (!arena_ok(&scratch, error) || !succeeded(bin_rows(&sample, bins, NULL, &like), error))
        return false;
    bool binned = succeeded(bin_rows(train, bins, like, matrix), error);
    XGDMatrixFree(like);
    return binned;
}

static int set_params(BoosterHandle booster, Goal goal, const BoostingParams *params, int seed, float start)
{
    const struct {
        const char *name;
        double value;
    } numbers[] = {
        {"nthread", 1},
        {"seed", seed},
        {"seed_per_iteration", 1},
        {"base_score", start},
        {"eta", params->rate},
        {"max_depth", params->depth},
        {"max_leaves", params->leaves},
        {"min_child_weight", params->min_hessian},
        {"lambda", params->l2},
        {"subsample", params->row_share},
        {"colsample_bytree", params->column_share},
        {"max_bin", params->bins},
    };
    int status =
        XGBoosterSetParam(booster, "objective", goal == GOAL_PASS_FAIL ? "binary:logistic" : "reg:squarederror");
    for (size_t i = 0; i < G_N_ELEMENTS(numbers) && !status; i++) {
        ShortText value;
        g_ascii_dtostr(value.chars, sizeof value.chars, numbers[i].value);
        status = XGBoosterSetParam(booster, numbers[i].name, value.chars);
    }
    return status;
}

static void close_xgboost(void *booster)
{
    Xgboost *xgboost = booster;
    if (xgboost->booster)
        XGBoosterFree(xgboost->booster);
    if (xgboost->matrix)
        XGDMatrixFree(xgboost->matrix);
    g_free(xgboost);
}

static void *open_xgboost(const Samples *train, const BoostingParams *params, int seed, Grove *grove, GError **error)
{
    bool classifies = train->goal == GOAL_PASS_FAIL;
    double mean = boosting_mean_target(train);
    float start = (float)(classifies ? CLAMP(mean, LEAST_START, 1 - LEAST_START) : mean);
    grove->bias = classifies ? logit(start) : start;

    Xgboost *xgboost = g_new0(Xgboost, 1);
    if (succeeded(prepare_thread(), error) && create_matrix(train, params->bins, seed, &xgboost->matrix, error) &&
        succeeded(XGBoosterCreate(&xgboost->matrix, 1, &xgboost->booster) ||
                      set_params(xgboost->booster, train->goal, params, seed, start),
                  error))
        return xgboost;
    close_xgboost(xgboost);
    return NULL;
}

static bool boost(void *booster, size_t *trees, GError **error)
{
    const Xgboost *xgboost = booster;
    int round = (int)(*trees)++;
    return succeeded(prepare_thread() || XGBoosterUpdateOneIter(xgboost->booster, round, xgboost->matrix), error);
}

static bool take_trees(void *booster, size_t begin, size_t end, Grove *grove, GError **error)
{
    const Xgboost *xgboost = booster;
    BoosterHandle slice = NULL;
    if (!succeeded(XGBoosterSlice(xgboost->booster, (int)begin, (int)end, 1, &slice), error))
        return false;
    bst_ulong size = 0;
    const char *model = NULL;
    bool saved = succeeded(XGBoosterSaveModelToBuffer(slice, "{\"format\": \"ubj\"}", &size, &model), error);
    if (saved)
        xgboost_read_trees(model, size, grove);
    XGBoosterFree(slice);
    return saved;
}

static void *open_steps(const Fit *fit, const Matrix *held, GError **error)
{
    static const BoostingLibrary library = {open_xgboost, boost, take_trees, close_xgboost};
    return boosting_open(&library, fit, held, error);
}

static const Steps steps = {boosting_most_rounds, open_steps, boosting_grow, boosting_harvest, boosting_close};

const Learner xgboost_learner = {
    .method = {"xgboost", "Boosted trees, grown level by level by XGBoost", xgboost_params, sizeof(BoostingParams),
               "rate=0.3 depth=6 leaves=4096 min_hessian=1 l2=1"},
    .classifies = true,
    .measures = true,
    .coding = CODING_NATIVE,
    .output = OUTPUT_LOG_ODDS,
    .steps = &steps,
};
