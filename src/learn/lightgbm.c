/* Boosted trees grown best leaf first, by LightGBM (Ke et al., 2017). */
#include "base/text.h"
#include "learn/boosting.h"
#include "learn/lightgbm_trees.h"

#include <LightGBM/c_api.h>

typedef struct {
    DatasetHandle dataset;
    BoosterHandle booster;
} Lightgbm;

static const ParamSpec lightgbm_params[] = {
    BOOSTING_PARAMS,
    PARAM_INT(BoostingParams, min_leaf, 1, 1e9, "20", "Fewest rows in a leaf"),
    PARAM_BOOL(BoostingParams, extra_trees, "no", "Try one random threshold in each column, not all of them"),
    PARAM_REAL(BoostingParams, path_smoothing, 0, 1e9, "0", "Rows' worth of pull on a leaf towards its parent"),
    PARAM_REAL(BoostingParams, category_smoothing, 0, 1e9, "10", "Damping of rare levels when a category is sorted"),
    PARAM_REAL(BoostingParams, category_l2, 0, 1e9, "10", "Further penalty on leaf values at a category's splits"),
    PARAM_INT(BoostingParams, min_category, 1, 1e9, "100", "Fewest rows in a group of a category's levels"),
    {0},
};

static void discard_message(G_GNUC_UNUSED const char *message)
{
}

/* The library keeps its logger for each thread. */
static void silence_thread(void)
{
    LGBM_RegisterLogCallback(discard_message);
}

static bool succeeded(int status, GError **error)
{
    return status == 0 || FAIL(error, ERROR_LIBRARY, "LightGBM failed: %s", LGBM_GetLastError());
}

static void append_categories(GString *text, const Matrix *x)
{
    const char *separator = " categorical_feature=";
    for (size_t c = 0; c < x->columns; c++) {
        if (x->levels[c]) {
            g_string_append_printf(text, "%s%zu", separator, c);
            separator = ",";
        }
    }
}

static char *settings_text(const Samples *train, const BoostingParams *params, int seed)
{
    const Matrix *x = &train->x;
    const struct {
        const char *name;
        double value;
    } numbers[] = {
        {"learning_rate", params->rate},
        {"min_sum_hessian_in_leaf", params->min_hessian},
        {"lambda_l2", params->l2},
        {"bagging_fraction", params->row_share},
        {"feature_fraction", params->column_share},
        {"path_smooth", params->path_smoothing},
        {"cat_smooth", params->category_smoothing},
        {"cat_l2", params->category_l2},
    };
    GString *text = g_string_new("num_threads=1 verbosity=-1 deterministic=true metric=none bagging_freq=1");
    /* Process records are dense. Without a pool size, in MB, every possible leaf gets histograms of every column. */
    g_string_append(text, " force_row_wise=true is_enable_sparse=false enable_bundle=false histogram_pool_size=512");
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        g_string_append_printf(text, " %s=%s", numbers[i].name, number_text(numbers[i].value).chars);
    g_string_append_printf(text, " objective=%s seed=%d extra_trees=%s",
                           train->goal == GOAL_PASS_FAIL ? "binary" : "regression", seed,
                           params->extra_trees ? "true" : "false");
    g_string_append_printf(text, " max_depth=%d num_leaves=%d min_data_in_leaf=%d min_data_per_group=%d", params->depth,
                           params->depth ? MIN(params->leaves, 1 << params->depth) : params->leaves, params->min_leaf,
                           params->min_category);
    /* A value that is rare in a sample may be common enough in the table to deserve a bin. */
    g_string_append_printf(text, " max_bin=%d bin_construct_sample_cnt=%d min_data_in_bin=%d", params->bins,
                           BINNING_ROWS, x->rows > BINNING_ROWS ? 1 : 3);
    append_categories(text, x);
    return g_string_free_and_steal(text);
}

static bool create_dataset(Lightgbm *lightgbm, const Samples *train, const char *settings, GError **error)
{
    g_auto(Arena) scratch = {0};
    Matrix x = train->x;
    if (x.stride != x.rows) {
        x = matrix_new(&scratch, x.rows, x.columns);
        if (!arena_ok(&scratch, error))
            return false;
        for (size_t c = 0; c < x.columns; c++)
            memcpy(matrix_column(&x, c), matrix_column(&train->x, c), x.rows * sizeof(float));
    }
    int rows = (int)x.rows;
    DatasetHandle *dataset = &lightgbm->dataset;
    int status = LGBM_DatasetCreateFromMat(x.values, C_API_DTYPE_FLOAT32, rows, (int)x.columns, false, settings, NULL,
                                           dataset) ||
                 LGBM_DatasetSetField(*dataset, "label", train->y, rows, C_API_DTYPE_FLOAT32) ||
                 (train->weight && LGBM_DatasetSetField(*dataset, "weight", train->weight, rows, C_API_DTYPE_FLOAT32));
    return succeeded(status, error);
}

static void close_lightgbm(void *booster)
{
    Lightgbm *lightgbm = booster;
    LGBM_BoosterFree(lightgbm->booster);
    LGBM_DatasetFree(lightgbm->dataset);
    g_free(lightgbm);
}

/* The grove's bias stays 0, because the library adds its own to the first tree. */
static void *open_lightgbm(const Samples *train, const BoostingParams *params, int seed, G_GNUC_UNUSED Grove *grove,
                           GError **error)
{
    silence_thread();
    Lightgbm *lightgbm = g_new0(Lightgbm, 1);
    g_autofree char *settings = settings_text(train, params, seed);
    if (create_dataset(lightgbm, train, settings, error) &&
        succeeded(LGBM_BoosterCreate(lightgbm->dataset, settings, &lightgbm->booster), error))
        return lightgbm;
    close_lightgbm(lightgbm);
    return NULL;
}

static bool boost(void *booster, size_t *trees, GError **error)
{
    const Lightgbm *lightgbm = booster;
    silence_thread();
    int found_no_split = 0;
    int count = 0;
    int status = LGBM_BoosterUpdateOneIter(lightgbm->booster, &found_no_split) ||
                 LGBM_BoosterNumberOfTotalModel(lightgbm->booster, &count);
    *trees = count;
    return succeeded(status, error);
}

static bool take_trees(void *booster, size_t begin, size_t end, Grove *grove, GError **error)
{
    const Lightgbm *lightgbm = booster;
    g_autofree char *model = NULL;
    /* A buffer that is too short is left alone, and we learn the length. */
    int64_t needed = (int64_t)(end - begin + 16) * 8192;
    for (int64_t size = 0; size < needed;) {
        size = needed;
        model = g_realloc(model, size);
        int status = LGBM_BoosterSaveModelToString(lightgbm->booster, (int)begin, (int)(end - begin),
                                                   C_API_FEATURE_IMPORTANCE_SPLIT, size, &needed, model);
        if (!succeeded(status, error))
            return false;
    }
    lightgbm_read_trees(model, grove);
    return true;
}

static void *open_steps(const Fit *fit, const Matrix *held, GError **error)
{
    static const BoostingLibrary library = {open_lightgbm, boost, take_trees, close_lightgbm};
    return boosting_open(&library, fit, held, error);
}

static const Steps steps = {boosting_most_rounds, open_steps, boosting_grow, boosting_harvest, boosting_close};

const Learner lightgbm_learner = {
    .method = {"lightgbm", "Boosted trees, grown best leaf first by LightGBM", lightgbm_params, sizeof(BoostingParams),
               NULL},
    .classifies = true,
    .measures = true,
    .coding = CODING_NATIVE,
    .output = OUTPUT_LOG_ODDS,
    .steps = &steps,
};

const Learner gbdt_learner = {
    .method = {"gbdt", "Plain gradient boosting of shallow trees, by LightGBM", lightgbm_params, sizeof(BoostingParams),
               "depth=3 leaves=4096 min_leaf=1"},
    .classifies = true,
    .measures = true,
    .coding = CODING_NATIVE,
    .output = OUTPUT_LOG_ODDS,
    .steps = &steps,
};
