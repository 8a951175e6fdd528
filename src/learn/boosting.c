#include "learn/boosting.h"

#include "learn/class_weights.h"
#include "numeric/logistic.h"
#include "numeric/moments.h"
#include "numeric/order.h"

/* Rows are drawn one by one, and LightGBM fails if it gets none. */
enum { FEWEST_DRAWN = 20 };

typedef struct {
    Arena arena;
    const BoostingLibrary *library;
    void *booster; /* NULL where there is nothing to learn */
    Grove grove;
    GArray *trees_after; /* size_t, for each number of rounds from 0: a round that finds no split may give no tree */
    Matrix held;
    double *held_outputs;
    double *gain;
} Boosting;

double boosting_mean_target(const Samples *train)
{
    double sum = 0;
    double weight = 0;
    for (size_t i = 0; i < train->x.rows; i++) {
        sum += samples_weight(train, i) * train->y[i];
        weight += samples_weight(train, i);
    }
    return weight > 0 ? sum / weight : 0;
}

/* The output where no split is possible. Half a part of each class keeps the log-odds of a lone class finite. */
static double constant_output(const Samples *train)
{
    double mean = boosting_mean_target(train);
    double rows = (double)train->x.rows;
    return train->goal == GOAL_PASS_FAIL ? logit((mean * rows + 0.5) / (rows + 1)) : mean;
}

static BoostingParams fitting_params(const Fit *fit)
{
    BoostingParams params = *(const BoostingParams *)fit->params;
    size_t rows = fit->train->x.rows;
    /* On a small table most of the time goes into scanning bins, and those of a handful of rows add no accuracy. */
    params.bins = params.bins ? MAX(params.bins, 2) : (int)CLAMP(rows / 16, 127, 255);
    if (params.row_share < 1 && params.row_share * (double)rows < FEWEST_DRAWN) {
        notes_add(fit->notes, "boosting: row_share would leave under %d rows, so each tree saw them all", FEWEST_DRAWN);
        params.row_share = 1;
    }
    return params;
}

static bool start_library(Boosting *boosting, const Fit *fit, GError **error)
{
    BoostingParams params = fitting_params(fit);
    g_auto(Arena) scratch = {0};
    Samples train = *fit->train;
    if (params.balanced)
        train.weight = balanced_weights(&scratch, fit->train);
    if (!arena_ok(&scratch, error))
        return false;

    Moments targets = moments_of_floats(train.y, train.x.rows);
    if (targets.low == targets.high || train.x.columns == 0) {
        notes_add(fit->notes, "boosting: one target value or no column to learn from, so a fit predicts a constant");
        boosting->grove.bias = constant_output(&train);
        return true;
    }
    boosting->booster = boosting->library->open(&train, &params, (int)(fit->seed % INT32_MAX), &boosting->grove, error);
    return boosting->booster;
}

static bool follow_rows(Boosting *boosting, const Matrix *held, GError **error)
{
    const uint32_t *rows = order_identity(&boosting->arena, held->rows);
    boosting->held = matrix_take_rows(&boosting->arena, held, rows, held->rows);
    boosting->held_outputs = arena_new(&boosting->arena, double, held->rows);
    if (!arena_ok(&boosting->arena, error))
        return false;
    for (size_t i = 0; i < held->rows; i++)
        boosting->held_outputs[i] = boosting->grove.bias;
    return true;
}

size_t boosting_most_rounds(const void *params)
{
    return ((const BoostingParams *)params)->trees;
}

void *boosting_open(const BoostingLibrary *library, const Fit *fit, const Matrix *held, GError **error)
{
    if (!trees_accept_inputs(fit->train->x.columns, error))
        return NULL;
    Boosting *boosting = g_new(Boosting, 1);
    *boosting = (Boosting){
        .library = library,
        .grove = grove_empty(),
        .trees_after = g_array_set_size(g_array_new(false, true, sizeof(size_t)), 1),
        .gain = fit->gain,
    };
    if (start_library(boosting, fit, error) && (!held || follow_rows(boosting, held, error)))
        return boosting;
    boosting_close(boosting);
    return NULL;
}

bool boosting_grow(void *state, size_t rounds, double *held_outputs, GError **error)
{
    Boosting *boosting = state;
    size_t begin = grove_size(&boosting->grove);
    size_t end = begin;
    for (size_t round = 0; round < rounds; round++) {
        if (boosting->booster && !boosting->library->boost(boosting->booster, &end, error))
            return false;
        g_array_append_val(boosting->trees_after, end);
    }
    if (end > begin && !boosting->library->take_trees(boosting->booster, begin, end, &boosting->grove, error))
        return false;
    if (boosting->held.rows == 0)
        return true;

    g_autoptr(TreesForm) newest = grove_form(&boosting->grove, begin, end, error);
    if (!newest)
        return false;
    trees_add_leaves(newest, &boosting->held, boosting->held_outputs);
    memcpy(held_outputs, boosting->held_outputs, boosting->held.rows * sizeof *held_outputs);
    return true;
}

Form *boosting_harvest(void *state, size_t rounds, GError **error)
{
    const Boosting *boosting = state;
    size_t count = g_array_index(boosting->trees_after, size_t, MIN(rounds, boosting->trees_after->len - 1));
    TreesForm *trees = grove_form(&boosting->grove, 0, count, error);
    for (size_t n = 0; trees && boosting->gain && n < trees->roots[count]; n++)
        if (trees->nodes[n].kind != NODE_LEAF)
            boosting->gain[trees->nodes[n].input] += g_array_index(boosting->grove.gains, float, n);
    return (Form *)trees;
}

void boosting_close(void *state)
{
    Boosting *boosting = state;
    if (boosting->booster)
        boosting->library->close(boosting->booster);
    grove_clear(&boosting->grove);
    g_array_unref(boosting->trees_after);
    arena_clear(&boosting->arena);
    g_free(boosting);
}
