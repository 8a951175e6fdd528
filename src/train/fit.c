#include "train/fit.h"

#include "model/linear.h"
#include "numeric/order.h"
#include "train/evaluate.h"
#include "train/stack.h"
#include "train/sway.h"

enum { STREAM_MEMBERS, STREAM_COMBINER, STREAM_THRESHOLD, STREAM_SWAY };

bool lesson_init(Lesson *lesson, const Dataset *dataset, const uint32_t *parts, size_t count, Rule rule, GError **error)
{
    Model *model = g_new0(Model, 1);
    *lesson = (Lesson){dataset, parts, rule, model, NULL};
    model->target = target_copy(dataset->target);
    model->standard = standard_of(dataset, parts, count);
    model->inputs = inputs_fit(dataset, parts, count, error);
    lesson->samples = model->inputs ? samples_of(dataset, model->inputs, model->standard, parts, count, error) : NULL;
    return lesson->samples;
}

void lesson_clear(Lesson *lesson)
{
    g_clear_pointer(&lesson->model, model_free);
    g_clear_pointer(&lesson->samples, samples_free);
}

double rule_budget(Rule rule)
{
    return rule.kind == RULE_BUDGET ? rule.value : STANDARD_BUDGET;
}

/* Split conformal prediction: the error that a new part's stays within, INTERVAL_COVERAGE of the time. */
static bool fit_interval(const Lesson *lesson, const CrossFit *fit, const double *margins, GError **error)
{
    g_auto(Arena) arena = {0};
    double *errors = arena_new(&arena, double, fit->count);
    for (size_t i = 0; errors && i < fit->count; i++)
        errors[i] = fabs(margins[i] - lesson->samples->y[fit->rows[i]]);
    const uint32_t *order = errors ? order_ascending(&arena, errors, fit->count) : NULL;
    size_t rank = MIN((size_t)ceil(INTERVAL_COVERAGE * (fit->count + 1)), fit->count);
    if (order && rank)
        lesson->model->half_width = fmax(errors[order[rank - 1]], FLT_EPSILON) * lesson->model->standard.scale;
    return arena_ok(&arena, error);
}

static bool gather_outcomes(const Lesson *lesson, const CrossFit *fit, size_t member, Link link, Outcomes *outcomes,
                            Arena *arena, GError **error)
{
    const Model *model = lesson->model;
    *outcomes = outcomes_new(model->target, rule_budget(lesson->rule), fit->count, arena);
    for (size_t i = 0; outcomes->parts && i < fit->count; i++) {
        double margin = link_apply(link, cross_fit_outputs(fit, member)[i]);
        outcomes_add(outcomes, model, lesson->dataset, lesson->parts[fit->rows[i]],
                     outcomes->has_risks ? model_risk(model, margin) : NAN, model_prediction(model, margin));
    }
    return arena_ok(arena, error) && outcomes_rank(outcomes, error);
}

bool lesson_judge(const Lesson *lesson, const CrossFit *fit, size_t member, Link link, Outcomes *outcomes, Arena *arena,
                  GError **error)
{
    if (lesson->samples->goal == GOAL_MEASUREMENT && !fit_interval(lesson, fit, cross_fit_outputs(fit, member), error))
        return false;
    if (!gather_outcomes(lesson, fit, member, link, outcomes, arena, error))
        return false;
    if (outcomes->has_risks) {
        lesson->model->threshold = threshold_for(outcomes, lesson->rule);
        outcomes_mark(outcomes, lesson->model->threshold);
    }
    return true;
}

/* A member's weight in a blend, or NaN under any other combiner. */
static double weight_in(const Layer *top, const Recipe *recipe, size_t member)
{
    if (!stage_learner(&recipe->combine)->only_combines)
        return NAN;
    double sum = 0;
    for (size_t r = 0; r < top->replica_count; r++)
        sum += ((const LinearForm *)top->members[0].replicas[r].form)->weights[member];
    return sum / top->replica_count;
}

static json_t *report_members(const Lesson *lesson, const Recipe *recipe, const CrossFit *base, const CrossFit *top,
                              GError **error)
{
    json_auto_t *list = json_array();
    bool pass_fail = lesson->samples->goal == GOAL_PASS_FAIL;
    for (size_t m = 0; m < base->layer.member_count; m++) {
        const Member *member = &base->layer.members[m];
        g_auto(Arena) arena = {0};
        Outcomes outcomes;
        if (!gather_outcomes(lesson, base, m, member->link, &outcomes, &arena, error))
            return NULL;
        Metric metric = pass_fail ? METRIC_PR_AUC : METRIC_RMSE;
        json_array_append_new(list,
                              json_pack("{s:s, s:s, s:o, s:o, s:o}", "name", member->name, "learner",
                                        recipe_stage(recipe, member->name)->params->method->name, "weight",
                                        json_maybe(weight_in(&top->layer, recipe, m)), "rounds",
                                        base->rounds[m] ? json_integer((json_int_t)base->rounds[m]) : json_null(),
                                        metric_info[metric].name, json_maybe(scores_of(&outcomes, NULL).of[metric])));
    }
    return json_incref(list);
}

/* With times, the combiner that is kept has learned from all the values, so the figures need a forward one. */
static bool cross_validate(const Lesson *lesson, const Recipe *recipe, const Splits *splits, const Samples *values,
                           Run run, Outcomes *outcomes, Arena *arena, GError **error)
{
    if (splits->mixes_groups || (lesson->samples->time && !splits->forward))
        outcomes->count = 0;
    if (!splits->forward)
        return true;
    g_autoptr(CrossFit) forward = stack_combiner(values, recipe, true, run, error);
    return forward && gather_outcomes(lesson, forward, 0, LINK_AS_IT_IS, outcomes, arena, error);
}

bool lesson_fit(const Lesson *lesson, const Recipe *recipe, Run run, FitReport *report, Arena *arena, GError **error)
{
    Model *model = lesson->model;
    const Samples *samples = lesson->samples;
    g_autoptr(GPtrArray) members = recipe_members(recipe, samples->goal, false, error);
    g_autoptr(Splits) splits = members ? stack_folds(samples, recipe, run, error) : NULL;
    if (!splits)
        return false;
    g_autoptr(CrossFit) base =
        stack_members(samples, splits, recipe, members, false, run_part(run, STREAM_MEMBERS, 0.95), error);
    g_autoptr(Samples) values = base ? stack_values(base, samples, &recipe->combine, NULL, members->len, error) : NULL;
    g_autoptr(CrossFit) top =
        values ? stack_combiner(values, recipe, false, run_part(run, STREAM_COMBINER, 0.05), error) : NULL;
    Outcomes outcomes;
    if (!top || !lesson_judge(lesson, top, 0, LINK_AS_IT_IS, &outcomes, arena, error))
        return false;

    if (report) {
        report->cross_validated = outcomes;
        report->members = report_members(lesson, recipe, base, top, error);
        if (!report->members || !cross_validate(lesson, recipe, splits, values, run_part(run, STREAM_COMBINER, 0),
                                                &report->cross_validated, arena, error))
            return false;
    }

    model->ensemble = (Ensemble){base->layer, top->layer};
    base->layer = top->layer = (Layer){0};
    size_t first_kept = splits->forward ? splits->count : 0;
    if (outcomes.has_risks && lesson->rule.kind != RULE_COST &&
        !carry_threshold(model, samples, splits->count, first_kept, run_part(run, STREAM_THRESHOLD, 0), error))
        return false;
    layer_keep_replicas(&model->ensemble.base, first_kept);
    return !report || measure_sway(model, samples, run_part(run, STREAM_SWAY, 0), error);
}
