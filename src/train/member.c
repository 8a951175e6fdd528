/* One member on every fold.
 *
 * A booster with patience grows on all folds side by side, and stops where their pooled held-out loss is least. That is
 * one choice made from every defect. Letting each fold stop on its own held rows would be five noisier ones, each of
 * which flatters the very predictions that the combiner then learns from. */
#include "train/fold.h"

#include "base/tasks.h"
#include "numeric/logistic.h"

enum { ROUNDS_PER_STEP = 10 };

/* The refit has more rows than any fold, and can use more rounds. */
static const double REFIT_ROUNDS = 1.2;

/* A smaller relative gain is not worth the rounds. */
static const double LEAST_GAIN = 1e-3;

typedef struct {
    const Plan *plan;
    const Stage *stage;
    const Fold *folds;
    Fitted *replicas;
    double *outputs;
    Run run;
    size_t fold_count;
    bool dispensable; /* may be abandoned once the run is late */

    /* While growing side by side. */
    void **states;
    double *losses;
    size_t rounds;
    size_t grown;
} Job;

/* The fold's training rows as this member sees them; also sets the replica's transform. */
static Samples *code_fold(const Job *job, size_t f, Fit *fit, GError **error)
{
    const Fold *fold = &job->folds[f];
    const Selection *selection = fold->selection;
    MemberOptions options = stage_member_options(job->stage);
    Design design = {.coding = stage_learner(job->stage)->coding, .paired = options.pairs, .units = job->plan->units};
    design.impute = job->plan->options && job->plan->options->impute;
    g_autofree double *emphasis = NULL;
    if (selection) {
        design.inputs = selection->columns;
        design.input_count = options.columns ? MIN((size_t)options.columns, selection->count) : selection->count;
        double leading = selection->scores[selection->columns[0]];
        if (options.emphasis > 0 && isnormal(leading)) {
            design.emphasis = emphasis = g_new(double, fold->train->x.columns);
            for (size_t c = 0; c < fold->train->x.columns; c++)
                emphasis[c] = pow(fmax(selection->scores[c] / leading, 0), options.emphasis);
        }
    }

    uint64_t seed = seed_branch(job->run.seed, f);
    Samples *coded = NULL;
    job->replicas[f].transform = transform_fit(fold->train, &design, seed, &coded, error);
    *fit = (Fit){.train = coded, .params = job->stage->params->values, .seed = seed, .notes = job->run.notes};
    return coded;
}

static const Samples *watched_rows(const Fold *fold)
{
    return fold->watched ? fold->watched : fold->held;
}

static bool predict_held(const Job *job, size_t f, GError **error)
{
    const Fold *fold = &job->folds[f];
    Fitted *replica = &job->replicas[f];
    if (fold->held && !fitted_score_all(replica, &fold->held->x, job->outputs + fold->first_output, error))
        return false;
    if (job->plan->discard)
        fitted_clear(replica);
    progress_finish(progress_part(job->run.progress, 1.0 / job->fold_count));
    return true;
}

static bool fit_fold(void *context, size_t f, GError **error)
{
    const Job *job = context;
    if (job->dispensable && run_is_late(job->run))
        return true;
    Fit fit;
    g_autoptr(Samples) coded = code_fold(job, f, &fit, error);
    job->replicas[f].form = coded ? learner_fit(stage_learner(job->stage), &fit, error) : NULL;
    return job->replicas[f].form && predict_held(job, f, error);
}

static bool open_fold(void *context, size_t f, GError **error)
{
    const Job *job = context;
    Fit fit;
    g_autoptr(Samples) coded = code_fold(job, f, &fit, error);
    if (!coded)
        return false;
    g_auto(Arena) arena = {0};
    const Samples *watched = watched_rows(&job->folds[f]);
    Matrix x = watched ? transform_view(job->replicas[f].transform, &watched->x, &arena) : (Matrix){0};
    if (arena_ok(&arena, error))
        job->states[f] = stage_learner(job->stage)->steps->open(&fit, watched ? &x : NULL, error);
    return job->states[f];
}

/* The largest fold goes first, so that the threads end together. */
static bool grow_fold(void *context, size_t index, GError **error)
{
    const Job *job = context;
    size_t f = job->fold_count - 1 - index;
    const Fold *fold = &job->folds[f];
    const Samples *watched = watched_rows(fold);
    double *outputs = watched ? job->outputs + fold->first_output : NULL;
    if (!stage_learner(job->stage)->steps->grow(job->states[f], job->rounds, outputs, error))
        return false;

    /* Resampling raises every log-odds alike, and calibration will take that out again. */
    double loss = 0;
    for (size_t i = 0; watched && i < watched->x.rows; i++) {
        double y = watched->y[i];
        loss +=
            samples_weight(watched, i) * (watched->goal == GOAL_PASS_FAIL ? log_loss(outputs[i] - fold->odds_raised, y)
                                                                          : (outputs[i] - y) * (outputs[i] - y));
    }
    job->losses[f] = loss;
    return true;
}

static bool harvest_fold(void *context, size_t f, GError **error)
{
    const Job *job = context;
    const Steps *steps = stage_learner(job->stage)->steps;
    size_t rounds = job->folds[f].held ? job->rounds : MIN((size_t)(job->rounds * REFIT_ROUNDS), job->grown);
    job->replicas[f].form = steps->harvest(job->states[f], rounds, error);
    steps->close(g_steal_pointer(&job->states[f]));
    return job->replicas[f].form && predict_held(job, f, error);
}

/* Leaves the best number of rounds in job->rounds. */
static bool grow_until_no_gain(Job *job, size_t patience, Run turn, GError **error)
{
    size_t most = stage_learner(job->stage)->steps->most_rounds(job->stage->params->values);
    size_t best_rounds = 0;
    double best_loss = INFINITY;
    while (job->grown < most && (!job->grown || (job->grown - best_rounds < MAX(patience, 1) && !run_is_late(turn)))) {
        job->rounds = MIN(ROUNDS_PER_STEP, most - job->grown);
        if (!tasks_run(job->fold_count, grow_fold, job, error))
            return false;
        job->grown += job->rounds;
        double loss = 0;
        for (size_t f = 0; f < job->fold_count; f++)
            loss += job->losses[f];
        if (loss < best_loss * (1 - LEAST_GAIN) || !best_rounds || !patience) {
            best_loss = loss;
            best_rounds = job->grown;
        }
    }
    job->rounds = best_rounds;
    return true;
}

bool member_cross_fit(const Plan *plan, size_t member, const Fold *folds, CrossFit *out, Run run, GError **error)
{
    const Stage *stage = plan->members[member];
    Job job = {.plan = plan,
               .stage = stage,
               .folds = folds,
               .replicas = out->layer.members[member].replicas,
               .outputs = cross_fit_outputs(out, member),
               .run = run,
               .fold_count = out->layer.replica_count,
               .dispensable = member > 0};
    const Steps *steps = stage_learner(stage)->steps;
    size_t patience = stage_member_options(stage).patience;
    if (!steps || (!patience && !run.deadline) || (job.dispensable && run_is_late(run)))
        return tasks_run(job.fold_count, fit_fold, &job, error);

    /* A booster would take all the time there is, so it gets its share among the members still to come. */
    Run turn = run_within(run, (double)tasks_threads() / (plan->member_count - member));
    g_autofree void **states = job.states = g_new0(void *, job.fold_count);
    g_autofree double *losses = job.losses = g_new0(double, job.fold_count);
    bool done = tasks_run(job.fold_count, open_fold, &job, error) && grow_until_no_gain(&job, patience, turn, error) &&
                tasks_run(job.fold_count, harvest_fold, &job, error);
    for (size_t f = 0; f < job.fold_count; f++)
        g_clear_pointer(&states[f], steps->close);
    out->rounds[member] = job.rounds;
    return done;
}
