/* Properties of the kernel and linear learners. Their values are compared with scikit-learn's in tests/oracles. */
#include "base/tasks.h"
#include "model/linear.h"
#include "numeric/logistic.h"
#include "support/check.h"
#include "support/simulated.h"

typedef struct {
    const Learner *learner;
    const char *settings;
} Case;

static const Case CASES[] = {
    {&svm_learner, "gamma=0.3"},
    {&svm_learner, "kernel=linear cost=0.1"},
    {&boosted_svm_learner, "gamma=0.3 mu=1.005 rounds=3"},
    {&kernel_ridge_learner, "gamma=0.3 exact_rows=300 landmarks=64"},
    {&kernel_ridge_learner, "kernel=polynomial gamma=0.3 exact_rows=1 landmarks=40"},
    {&elastic_net_learner, ""},
    {&elastic_net_learner, "lambda=0 positive=yes"},
    {&naive_bayes_learner, ""},
};

typedef void (*Check)(const Case *, Goal);

static void check_every_case(Check check)
{
    for (const Case *c = CASES; c < CASES + G_N_ELEMENTS(CASES); c++) {
        check(c, GOAL_PASS_FAIL);
        if (c->learner->measures)
            check(c, GOAL_MEASUREMENT);
    }
}

static Samples *rows_for(const Case *c, Goal goal, size_t rows, size_t columns)
{
    Samples *samples = simulate((Simulation){goal, rows, columns, .defect_share = 0.3});
    for (size_t i = 0; c->learner->coding == CODING_UNIT && i < rows * columns; i++)
        samples->x.values[i] = sigmoid(samples->x.values[i]);
    return samples;
}

static double *fitted_outputs(const Case *c, const Samples *train, const Matrix *x)
{
    g_autoptr(Form) form = fit_with(c->learner, c->settings, train);
    g_autoptr(Form) loaded = saved_and_loaded(form, x->columns);
    return outputs_of(loaded, x);
}

static void check_one_answer(const Case *c, Goal goal)
{
    const size_t sizes[] = {0, 1, 50};
    for (size_t s = 0; s < G_N_ELEMENTS(sizes); s++) {
        for (int answer = 0; answer <= 1; answer++) {
            g_autoptr(Samples) train = rows_for(c, goal, sizes[s], 1);
            for (size_t i = 0; i < sizes[s]; i++)
                train->y[i] = answer;
            double output = NAN;
            g_autoptr(Form) form = fit_with(c->learner, c->settings, train);
            form_score(form, &(Matrix){1, 1, 1, &(float){0.5F}, NULL}, &output);
            if (sizes[s] == 0)
                assert_near(output, 0, 0);
            else if (goal == GOAL_MEASUREMENT)
                assert_near(output, answer, 1e-6);
            else
                assert_between(answer ? output : -output, 0.5, 10);
        }
    }
}

TEST(no_rows_one_row_or_one_class_give_the_only_answer)
{
    check_every_case(check_one_answer);
}

static void check_no_information(const Case *c, Goal goal)
{
    for (size_t columns = 0; columns <= 3; columns += 3) {
        g_autoptr(Samples) train = rows_for(c, goal, 100, columns);
        for (size_t i = 0; i < 100 * columns; i++)
            train->x.values[i] = i < 100 ? 0 : 0.7F;
        g_autofree double *outputs = fitted_outputs(c, train, &train->x);
        if (goal == GOAL_MEASUREMENT)
            assert_near(outputs[0], 0, 0.3);
        else if (c->learner != &boosted_svm_learner)
            assert_between(outputs[0], -1.01, -0.39);
        else
            assert_between(outputs[0], -1.01, 0);
    }
}

TEST(constant_or_no_columns_give_the_usual_answer)
{
    check_every_case(check_no_information);
}

static void check_duplicates(const Case *c, Goal goal)
{
    enum { ROWS = 14, COPIES = 2 * ROWS };
    g_autoptr(Samples) weighted = rows_for(c, goal, ROWS, 2);
    weighted->weight = arena_new(&weighted->arena, float, ROWS);
    uint32_t rows[COPIES];
    for (size_t i = 0; i < COPIES; i++)
        rows[i] = i < ROWS ? i : i % 5;
    for (size_t i = 0; i < COPIES; i++)
        weighted->weight[rows[i]]++;
    g_autoptr(Samples) repeated = samples_take(weighted, rows, COPIES, NULL);
    repeated->weight = NULL;

    g_autofree double *outputs = fitted_outputs(c, repeated, &weighted->x);
    g_autofree double *expected = fitted_outputs(c, weighted, &weighted->x);
    for (size_t i = 0; i < ROWS; i++)
        assert_near(outputs[i], expected[i], 5e-3);
}

TEST(duplicate_rows_count_as_weights)
{
    FOR_EACH_SIMD_LEVEL (level)
        check_every_case(check_duplicates);
}

static void check_threads(const Case *c, Goal goal)
{
    g_autoptr(Samples) train = rows_for(c, goal, 2500, 9);
    Matrix some = matrix_slice(&train->x, 0, 50);
    tasks_set_threads(1);
    g_autofree double *expected = fitted_outputs(c, train, &some);
    tasks_set_threads(3);
    g_autofree double *outputs = fitted_outputs(c, train, &some);
    tasks_set_threads(0);
    assert_memory_equal(outputs, expected, some.rows * sizeof *outputs);
}

TEST(threads_change_no_bit)
{
    check_every_case(check_threads);
}

static void check_memory_failures(const Case *c, Goal goal)
{
    g_autoptr(Samples) train = rows_for(c, goal, 60, 3);
    g_autoptr(Params) params = params_with(&c->learner->method, c->settings);
    for (long countdown = 1;; countdown++) {
        g_autoptr(GError) error = NULL;
        arena_fail_after(countdown);
        g_autoptr(Form) form = learner_fit(c->learner, &(Fit){.train = train, .params = params->values}, &error);
        if (arena_fail_after(0) > 0) {
            assert_non_null(form);
            return;
        }
        assert_null(form);
        assert_error_says(error, "out of memory");
    }
}

TEST(every_failed_allocation_is_an_error)
{
    check_every_case(check_memory_failures);
}

/* The conditions for a minimum, from the definition of the objective. */
static void assert_optimal(const Samples *train, const LinearForm *fitted, double lambda, double ratio, bool positive)
{
    g_autofree double *errors = outputs_of(&fitted->form, &train->x);
    double total = 0;
    for (size_t i = 0; i < train->x.rows; i++) {
        errors[i] = ((train->goal == GOAL_PASS_FAIL ? sigmoid(errors[i]) : errors[i]) - train->y[i]) / train->x.rows;
        total += errors[i];
    }
    assert_near(total, 0, 2e-7);
    for (size_t c = 0; c < train->x.columns; c++) {
        double weight = fitted->weights[c];
        double slope = lambda * (1 - ratio) * weight;
        for (size_t i = 0; i < train->x.rows; i++)
            slope += errors[i] * matrix_column(&train->x, c)[i];
        assert_true(weight >= 0 || !positive);
        if (weight != 0)
            assert_near(slope, -copysign(lambda * ratio, weight), 2e-7);
        else
            assert_between(slope, -lambda * ratio - 2e-7, positive ? INFINITY : lambda * ratio + 2e-7);
    }
}

TEST(elastic_net_is_optimal_on_wide_and_nearly_equal_columns)
{
    /* Rows, columns, and the size of a column's own part beside the first column. */
    const double shapes[][3] = {{30, 70, 1}, {200, 6, 1e-3}, {200, 4, 0}, {5100, 17, 0.1}};
    for (size_t s = 0; s < G_N_ELEMENTS(shapes); s++) {
        for (int variant = 0; variant < 8; variant++) {
            Goal goal = variant & 1 ? GOAL_PASS_FAIL : GOAL_MEASUREMENT;
            bool positive = variant & 2;
            bool lasso = variant & 4;
            g_autoptr(Samples) train = simulate((Simulation){goal, shapes[s][0], shapes[s][1], .seed = variant});
            float *values = train->x.values;
            for (size_t i = train->x.rows; i < train->x.rows * train->x.columns; i++)
                values[i] = values[i % train->x.rows] + shapes[s][2] * values[i];
            g_autofree char *settings =
                g_strdup_printf("lambda=1e-5 l1_ratio=%s positive=%s", lasso ? "1" : "0.5", positive ? "yes" : "no");
            g_autoptr(Form) form = fit_with(&elastic_net_learner, settings, train);
            assert_optimal(train, (LinearForm *)form, 1e-5, lasso ? 1 : 0.5, positive);
        }
    }
}

TEST(elastic_net_refuses_too_many_columns)
{
    g_autoptr(Samples) train = simulate((Simulation){.rows = 2, .numbers = 10001});
    g_autoptr(Params) params = params_new(&elastic_net_learner.method);
    g_autoptr(GError) error = NULL;
    assert_null(learner_fit(&elastic_net_learner, &(Fit){.train = train, .params = params->values}, &error));
    assert_error_says(error, "at most 10000 columns");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_rows_one_row_or_one_class_give_the_only_answer),
        cmocka_unit_test(constant_or_no_columns_give_the_usual_answer),
        cmocka_unit_test(duplicate_rows_count_as_weights),
        cmocka_unit_test(threads_change_no_bit),
        cmocka_unit_test(every_failed_allocation_is_an_error),
        cmocka_unit_test(elastic_net_is_optimal_on_wide_and_nearly_equal_columns),
        cmocka_unit_test(elastic_net_refuses_too_many_columns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
