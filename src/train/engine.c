#include "train/fold.h"

#include "base/tasks.h"
#include "numeric/order.h"
#include "resample/resampler.h"
#include "train/calibrate.h"

typedef struct {
    const Samples *samples;
    const Splits *splits;
    const Plan *plan;
    Run run;
    double preparing; /* the share of the time that goes to the shared stages */
    Fold *folds;
    CrossFit *out;
} Engine;

static void replace_train(Fold *fold, Samples *train)
{
    samples_free(fold->owned);
    fold->train = fold->owned = train;
}

static bool cut_fold(const Engine *engine, const Split *split, uint64_t seed, Fold *fold, GError **error)
{
    const Samples *samples = engine->samples;
    const RecipeOptions *options = engine->plan->options;
    if (!thin_out(samples, split ? split->train : NULL, split ? split->train_count : samples->x.rows, options, seed,
                  &fold->owned, error))
        return false;
    fold->train = fold->owned ? fold->owned : samples;
    if (!split)
        return true;

    memcpy(engine->out->rows + fold->first_output, split->held, split->held_count * sizeof *split->held);
    if (!fold->owned)
        replace_train(fold, samples_take(samples, split->train, split->train_count, error));
    fold->held = fold->train ? samples_take(samples, split->held, split->held_count, error) : NULL;
    return fold->held && thin_out(samples, split->held, split->held_count, options, seed, &fold->watched, error);
}

/* Rows are in time order, and the weights keep a mean near 1. Only for measurements: their level drifts, whereas
 * defects are too scarce to discount any. */
static bool favour_recent(Fold *fold, double recency, GError **error)
{
    Samples *train = fold->owned ? fold->owned : g_memdup2(fold->train, sizeof *train);
    if (!fold->owned)
        train->arena = (Arena){0};
    fold->train = fold->owned = train;
    float *weights = arena_new(&train->arena, float, train->x.rows);
    for (size_t i = 0; weights && i < train->x.rows; i++)
        weights[i] =
            (float)(samples_weight(train, i) * pow(recency, (i + 0.5) / train->x.rows) * log(recency) / (recency - 1));
    train->weight = weights;
    return arena_ok(&train->arena, error);
}

static bool recalibrate(const Fold *fold, GError **error)
{
    const Matrix *train = &fold->train->x;
    g_auto(Arena) arena = {0};
    double *outputs = arena_new(&arena, double, train->rows);
    const uint32_t *rows = order_identity(&arena, train->rows);
    for (size_t c = 0; c < train->columns && arena_ok(&arena, NULL); c++) {
        for (size_t i = 0; i < train->rows; i++)
            outputs[i] = matrix_column(train, c)[i];
        Link link = LINK_AS_IT_IS;
        if (!calibrate(&link, outputs, fold->train->y, rows, train->rows, error))
            return false;
        for (const Matrix *x = train; x; x = x == train ? &fold->held->x : NULL)
            for (float *value = matrix_column(x, c); value < matrix_column(x, c) + x->rows; value++)
                *value = (float)link_apply(link, *value);
    }
    return arena_ok(&arena, error);
}

static bool prepare_fold(void *context, size_t index, GError **error)
{
    const Engine *engine = context;
    const Plan *plan = engine->plan;
    Fold *fold = &engine->folds[index];
    Run run = run_part(engine->run, index, engine->preparing / engine->out->layer.replica_count);
    const Split *split = index < engine->splits->count ? &engine->splits->splits[index] : NULL;
    if (!cut_fold(engine, split, seed_branch(run.seed, 2), fold, error))
        return false;
    if (plan->options && plan->options->recency > 1 && fold->train->time && fold->train->goal == GOAL_MEASUREMENT &&
        !favour_recent(fold, plan->options->recency, error))
        return false;

    if (plan->recalibrate && split && !recalibrate(fold, error))
        return false;
    if (plan->resample) {
        Resampling job = {fold->train, plan->resample->values, seed_branch(run.seed, 0), run.notes};
        double odds_before = samples_log_odds(fold->train);
        replace_train(fold, ((const Resampler *)plan->resample->method)->resample(&job, error));
        if (!fold->train)
            return false;
        fold->odds_raised = samples_log_odds(fold->train) - odds_before;
    }
    if (plan->select) {
        Selecting job = {fold->train, plan->select->values, seed_branch(run.seed, 1), run.notes};
        fold->selection = ((const Selector *)plan->select->method)->select(&job, error);
        if (!fold->selection)
            return false;
    }
    progress_finish(run.progress);
    return true;
}

/* A member's random stream follows its name, so that adding or tuning one leaves the others as they were. */
static bool fit_member(void *context, size_t index, GError **error)
{
    const Engine *engine = context;
    const Plan *plan = engine->plan;
    const Stage *stage = plan->members[index];
    Member *member = &engine->out->layer.members[index];
    member->name = g_strdup(stage->name);
    bool probability = engine->samples->goal == GOAL_PASS_FAIL && stage_learner(stage)->output == OUTPUT_PROBABILITY;
    member->link = (Link){probability, 1, 0};
    Run run = run_part(engine->run, g_str_hash(stage->name), (1 - engine->preparing) / plan->member_count);
    return member_cross_fit(plan, index, engine->folds, engine->out, run, error);
}

static bool is_complete(const Layer *layer, size_t member)
{
    size_t r = 0;
    while (r < layer->replica_count && layer->members[member].replicas[r].form)
        r++;
    return r == layer->replica_count;
}

CrossFit *cross_fit(const Samples *samples, const Splits *splits, const Plan *plan, Run run, GError **error)
{
    size_t fold_count = splits->count + plan->refits;
    g_autofree Fold *folds = g_new0(Fold, fold_count);
    g_autoptr(CrossFit) out = g_new0(CrossFit, 1);
    for (size_t f = 0; f < splits->count; f++) {
        folds[f].first_output = out->count;
        out->count += splits->splits[f].held_count;
    }
    out->layer = layer_new(plan->member_count, fold_count);
    out->rows = arena_new(&out->arena, uint32_t, out->count);
    out->outputs = arena_new(&out->arena, double, plan->member_count * out->count);
    out->rounds = arena_new(&out->arena, size_t, plan->member_count);

    Engine engine = {samples, splits, plan, run, plan->resample || plan->select ? 0.3 : 0, folds, out};
    bool done = arena_ok(&out->arena, error) && tasks_run(fold_count, prepare_fold, &engine, error) &&
                tasks_run(plan->member_count, fit_member, &engine, error);
    for (size_t f = 0; f < fold_count; f++) {
        samples_free(folds[f].held);
        samples_free(folds[f].watched);
        samples_free(folds[f].owned);
        selection_free(folds[f].selection);
    }
    for (size_t m = plan->member_count; done && run.deadline && m-- > 0;)
        if (!is_complete(&out->layer, m))
            cross_fit_drop(out, m);
    return done ? g_steal_pointer(&out) : NULL;
}

void cross_fit_drop(CrossFit *fit, size_t member)
{
    size_t later = fit->layer.member_count - 1 - member;
    layer_drop_member(&fit->layer, member);
    memmove(cross_fit_outputs(fit, member), cross_fit_outputs(fit, member + 1), later * fit->count * sizeof(double));
    memmove(fit->rounds + member, fit->rounds + member + 1, later * sizeof(size_t));
}

void cross_fit_free(CrossFit *fit)
{
    if (!fit)
        return;
    arena_clear(&fit->arena);
    layer_clear(&fit->layer);
    g_free(fit);
}

void splits_keep_learnable(Splits *splits, const float *defect, size_t fewest)
{
    size_t kept = 0;
    for (const Split *split = splits->splits; split < splits->splits + splits->count; split++) {
        size_t defects = 0;
        for (size_t i = 0; defect && i < split->train_count; i++)
            defects += defect[split->train[i]] == 1;
        if (split->train_count - defects >= fewest && (!defect || defects >= fewest))
            splits->splits[kept++] = *split;
    }
    splits->count = kept;
}

Splits *folds_for(const Samples *samples, size_t folds, bool in_time, uint64_t seed, GError **error)
{
    const float *defect = samples->goal == GOAL_PASS_FAIL ? samples->y : NULL;
    if (defect) {
        size_t defects = samples_count_defects(samples);
        folds = MIN(folds, MAX(MIN(defects, samples->x.rows - defects), 2));
    }
    SplitKeys keys = {samples->x.rows, defect, in_time ? samples->time : NULL, samples->group};
    Splits *splits = splits_folds(&keys, folds, seed, error);
    if (splits)
        splits_keep_learnable(splits, defect, 1);
    return splits;
}
