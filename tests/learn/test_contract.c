/* What holds for every learner in the table, for every goal that it serves. */
#include "base/tasks.h"
#include "model/layer.h"
#include "numeric/correlation.h"
#include "support/check.h"
#include "support/simulated.h"

typedef void (*Check)(const Learner *learner, Goal goal);

static void for_every_learner(Check check)
{
    for (const Method *const *method = learners; *method; method++) {
        const Learner *learner = (const Learner *)*method;
        for (Goal goal = GOAL_PASS_FAIL; goal <= GOAL_MEASUREMENT && !learner->only_combines; goal++)
            if (goal == GOAL_PASS_FAIL ? learner->classifies : learner->measures)
                check(learner, goal);
    }
}

static Samples *messy(Goal goal, size_t rows, uint64_t seed)
{
    return simulate(
        (Simulation){goal, rows, .numbers = 4, .categories = 1, .missing = 0.03, .defect_share = 0.3, .seed = seed});
}

static Fitted fit_raw(const Learner *learner, const Samples *train)
{
    g_autoptr(Samples) coded = NULL;
    Fitted fitted = {transform_fit(train, &(Design){.coding = learner->coding}, 0, &coded, NULL), NULL};
    fitted.form = fit_with(learner, "", coded);
    return fitted;
}

/* Also releases the fit. */
static double *outputs_for(Fitted fitted, const Samples *samples)
{
    double *outputs = g_new(double, samples->x.rows);
    assert_true(fitted_score(&fitted, &samples->x, outputs, NULL));
    fitted_clear(&fitted);
    for (size_t i = 0; i < samples->x.rows; i++)
        assert_between(outputs[i], -DBL_MAX, DBL_MAX);
    return outputs;
}

static void check_learning(const Learner *learner, Goal goal)
{
    g_autoptr(Samples) train = messy(goal, 400, 1);
    g_autoptr(Samples) fresh = messy(goal, 400, 2);
    g_autofree double *outputs = outputs_for(fit_raw(learner, train), fresh);
    double labels[400];
    for (size_t i = 0; i < 400; i++)
        labels[i] = fresh->y[i];
    if (!(correlation(outputs, labels, 400) > 0.15))
        fail_msg("%s learned too little: %g", learner->method.name, correlation(outputs, labels, 400));
}

TEST(each_learns_a_plain_signal)
{
    for_every_learner(check_learning);
}

static void check_degenerate(const Learner *learner, Goal goal)
{
    g_autoptr(Samples) fresh = messy(goal, 20, 2);
    for (int kind = 0; kind < 4; kind++) {
        g_autoptr(Samples) train = messy(goal, kind == 0 ? 1 : 30, 1);
        if (kind == 1)
            memset(train->y, 0, 30 * sizeof(float));
        for (size_t i = 0; kind >= 2 && i < 30 * train->x.columns; i++)
            train->x.values[i] = kind == 2 ? 1 : NAN;
        g_free(outputs_for(fit_raw(learner, train), fresh));
    }
}

TEST(each_gives_finite_outputs_from_one_row_one_class_constants_or_blanks)
{
    for_every_learner(check_degenerate);
}

static void check_same_bits(const Learner *learner, Goal goal)
{
    enum { ROWS = 150 };
    g_autoptr(Samples) train = messy(goal, ROWS, 1);
    tasks_set_threads(1);
    g_autofree double *expected = outputs_for(fit_raw(learner, train), train);
    tasks_set_threads(3);
    Fitted fitted = fit_raw(learner, train);
    g_autoptr(Form) trained = fitted.form;
    fitted.form = saved_and_loaded(trained, fitted.transform->term_count);
    for (size_t i = 0; i < ROWS; i++) {
        Matrix row = matrix_slice(&train->x, i, i + 1);
        double alone = NAN;
        assert_true(fitted_score(&fitted, &row, &alone, NULL));
        assert_near(alone, expected[i], 0);
    }
    fitted_clear(&fitted);
}

TEST(each_gives_the_same_bits_on_any_threads_after_saving_and_row_by_row)
{
    for_every_learner(check_same_bits);
}

/* Every row appears twice, with opposite labels, so only the weights say which is right. */
static void check_weights(const Learner *learner, Goal goal)
{
    enum { ROWS = 200 };
    g_autoptr(Samples) half = messy(goal, ROWS, 1);
    uint32_t twice[2 * ROWS];
    float weights[2 * ROWS];
    double labels[2 * ROWS];
    for (size_t i = 0; i < 2 * ROWS; i++) {
        twice[i] = i % ROWS;
        weights[i] = i < ROWS ? 1 : 0.02F;
        labels[i] = half->y[i % ROWS];
    }
    g_autoptr(Samples) train = samples_take(half, twice, 2 * ROWS, NULL);
    train->weight = weights;
    for (size_t i = ROWS; i < 2 * ROWS; i++)
        train->y[i] = (goal == GOAL_PASS_FAIL) - train->y[i];
    g_autofree double *outputs = outputs_for(fit_raw(learner, train), train);
    if (!(correlation(outputs, labels, ROWS) > 0.25))
        fail_msg("%s ignored the weights", learner->method.name);
}

TEST(each_obeys_row_weights)
{
    for_every_learner(check_weights);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_learns_a_plain_signal),
        cmocka_unit_test(each_gives_finite_outputs_from_one_row_one_class_constants_or_blanks),
        cmocka_unit_test(each_gives_the_same_bits_on_any_threads_after_saving_and_row_by_row),
        cmocka_unit_test(each_obeys_row_weights),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
