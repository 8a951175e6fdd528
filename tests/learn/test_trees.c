/* What every learner of trees promises. */
#include "base/tasks.h"
#include "model/trees.h"
#include "numeric/logistic.h"
#include "support/check.h"
#include "support/simulated.h"

static const Learner *const tree_learners[] = {&lightgbm_learner, &xgboost_learner,     &gbdt_learner,
                                               &forest_learner,   &extra_trees_learner, &tree_learner};

static Samples *mixed(Goal goal, size_t rows, uint64_t seed)
{
    return simulate((Simulation){goal, rows, .numbers = 5, .categories = 2, .missing = 0.03, .seed = seed});
}

/* Probabilities, or measurements. */
static double *predictions_of(const Learner *learner, const char *settings, const Samples *train, const Matrix *x)
{
    g_autoptr(Form) fitted = fit_with(learner, settings, train);
    g_autoptr(Form) form = saved_and_loaded(fitted, x->columns);
    double *outputs = outputs_of(form, x);
    for (size_t i = 0; train->goal == GOAL_PASS_FAIL && learner->output == OUTPUT_LOG_ODDS && i < x->rows; i++)
        outputs[i] = sigmoid(outputs[i]);
    return outputs;
}

TEST(one_row_or_one_class_gives_its_target)
{
    for (size_t l = 0; l < G_N_ELEMENTS(tree_learners); l++) {
        const Learner *learner = tree_learners[l];
        g_autoptr(Samples) one = mixed(GOAL_MEASUREMENT, 1, 1);
        one->y[0] = 2.5F;
        g_autofree double *measured = predictions_of(learner, "row_share=0.1", one, &one->x);
        assert_near(measured[0], 2.5, 1e-9);

        g_autoptr(Samples) alike = mixed(GOAL_PASS_FAIL, 60, 1);
        for (int target = 0; target < 2; target++) {
            for (size_t i = 0; i < 60; i++)
                alike->y[i] = (float)target;
            g_autofree double *risks = predictions_of(learner, "balanced=yes", alike, &alike->x);
            assert_near(risks[7], target, 0.01);
        }
    }
}

TEST(a_few_rows_survive_any_sampling)
{
    for (size_t l = 0; l < G_N_ELEMENTS(tree_learners); l++) {
        const Learner *learner = tree_learners[l];
        for (size_t rows = 2; rows < 40; rows += rows / 2) {
            g_autoptr(Samples) train = mixed(GOAL_MEASUREMENT, rows, rows);
            g_autofree double *out =
                predictions_of(learner, "trees=9 row_share=0.01 column_share=0.01", train, &train->x);
            assert_between(out[0], -6, 6);
        }
    }
}

/* Ten defects of weight 3 among thirty good parts of weight 2. */
static Samples *without_signal(size_t columns)
{
    Samples *samples = samples_new(GOAL_PASS_FAIL, 40, columns, NULL);
    samples->weight = arena_new(&samples->arena, float, 40);
    for (size_t i = 0; i < 40; i++) {
        samples->y[i] = i < 10;
        samples->weight[i] = i < 10 ? 3 : 2;
        for (size_t c = 0; c < columns; c++) {
            matrix_column(&samples->x, c)[i] = c % 2 ? NAN : 1;
            samples->x.levels[c] = c < 2 ? 0 : 3;
        }
    }
    return samples;
}

TEST(constant_missing_or_absent_columns_give_the_weighted_share)
{
    for (size_t l = 0; l < G_N_ELEMENTS(tree_learners); l++) {
        const Learner *learner = tree_learners[l];
        for (size_t columns = 0; columns <= 4; columns++) {
            g_autoptr(Samples) train = without_signal(columns);
            g_autofree double *plain = predictions_of(learner, "", train, &train->x);
            assert_near(plain[0], 1 / 3.0, 0.03);
            g_autofree double *balanced = predictions_of(learner, "balanced=yes", train, &train->x);
            assert_near(balanced[0], 0.5, 0.03);
        }
    }
}

TEST(being_missing_is_a_signal)
{
    for (size_t l = 0; l < G_N_ELEMENTS(tree_learners); l++) {
        const Learner *learner = tree_learners[l];
        for (size_t categories = 0; categories < 2; categories++) {
            g_autoptr(Samples) train =
                simulate((Simulation){GOAL_PASS_FAIL, 2000, 1 - categories, categories, .defect_share = 0.4});
            for (size_t i = 0; i < 2000; i++)
                train->x.values[i] = train->y[i] ? NAN : train->x.values[i];
            g_autofree double *risks = predictions_of(learner, "trees=40", train, &train->x);
            for (size_t i = 0; i < 2000; i++)
                assert_near(risks[i], train->y[i], 0.25);
        }
    }
}

static double share_explained(const Samples *test, const double *predictions)
{
    double errors = 0;
    double sum = 0;
    double squares = 0;
    for (size_t i = 0; i < test->x.rows; i++) {
        errors += pow(predictions[i] - test->y[i], 2);
        sum += test->y[i];
        squares += test->y[i] * test->y[i];
    }
    return 1 - errors / (squares - sum * sum / (double)test->x.rows);
}

TEST(both_goals_are_learned_from_a_slice_of_a_matrix)
{
    for (size_t l = 0; l < G_N_ELEMENTS(tree_learners); l++) {
        const Learner *learner = tree_learners[l];
        for (Goal goal = GOAL_PASS_FAIL; goal <= GOAL_MEASUREMENT; goal++) {
            g_autoptr(Samples) train = mixed(goal, 2100, 2);
            g_autoptr(Samples) test = mixed(goal, 1000, 3);
            train->x.rows = 2000;
            const char *settings = learner == &tree_learner ? "min_leaf=10" : "trees=40";
            g_autofree double *predictions = predictions_of(learner, settings, train, &test->x);
            assert_between(share_explained(test, predictions), goal == GOAL_PASS_FAIL ? 0.4 : 0.7, 1);
        }
    }
}

TEST(gains_point_to_the_causes_and_covers_add_up)
{
    g_autoptr(Samples) train = mixed(GOAL_MEASUREMENT, 1500, 4);
    for (size_t l = 0; l < G_N_ELEMENTS(tree_learners); l++) {
        const Learner *learner = tree_learners[l];
        g_autoptr(Params) params = params_with(&learner->method, "trees=20");
        double gain[7] = {0};
        g_autoptr(TreesForm) trees =
            (TreesForm *)learner_fit(learner, &(Fit){train, params->values, .gain = gain}, NULL);
        assert_true(fmin(fmin(gain[0], gain[1]), gain[5]) > 3 * fmax(fmax(gain[3], gain[4]), gain[6]));
        for (size_t t = 0; t < trees->tree_count; t++) {
            const TreeNode *root = trees->nodes + trees->roots[t];
            assert_near(root->cover, 1500, 0);
            for (const TreeNode *node = root; node < trees->nodes + trees->roots[t + 1]; node++)
                if (node->kind != NODE_LEAF)
                    assert_near(node->cover, root[node->left].cover + root[node->left + 1].cover, 0);
        }
    }
}

TEST(threads_change_no_bit)
{
    g_autoptr(Samples) train = mixed(GOAL_PASS_FAIL, 2500, 5);
    for (size_t l = 0; l < G_N_ELEMENTS(tree_learners); l++) {
        const Learner *learner = tree_learners[l];
        tasks_set_threads(1);
        g_autofree double *alone = predictions_of(learner, "trees=6 row_share=0.8", train, &train->x);
        tasks_set_threads(3);
        g_autofree double *together = predictions_of(learner, "trees=6 row_share=0.8", train, &train->x);
        assert_memory_equal(alone, together, 2500 * sizeof(double));
    }
}

TEST(any_failed_allocation_is_an_error)
{
    g_autoptr(Samples) train = mixed(GOAL_PASS_FAIL, 100, 6);
    for (size_t l = 0; l < G_N_ELEMENTS(tree_learners); l++) {
        const Learner *learner = tree_learners[l];
        g_autoptr(Params) params = params_with(&learner->method, "trees=2 balanced=yes");
        g_autoptr(Form) form = NULL;
        for (long countdown = 1; !form; countdown++) {
            g_autoptr(GError) error = NULL;
            arena_fail_after(countdown);
            form = learner_fit(learner, &(Fit){.train = train, .params = params->values}, &error);
            arena_fail_after(0);
            if (!form)
                assert_error_says(error, "out of memory");
        }
    }
}

TEST(too_many_columns_are_refused)
{
    g_autoptr(Samples) train = samples_new(GOAL_PASS_FAIL, 1, TREE_INPUTS + 1, NULL);
    for (size_t l = 0; l < G_N_ELEMENTS(tree_learners); l++) {
        const Learner *learner = tree_learners[l];
        g_autoptr(GError) error = NULL;
        g_autoptr(Params) params = params_new(&learner->method);
        assert_null(learner_fit(learner, &(Fit){.train = train, .params = params->values}, &error));
        assert_error_says(error, "at most 65536 columns");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_row_or_one_class_gives_its_target),
        cmocka_unit_test(a_few_rows_survive_any_sampling),
        cmocka_unit_test(constant_missing_or_absent_columns_give_the_weighted_share),
        cmocka_unit_test(being_missing_is_a_signal),
        cmocka_unit_test(both_goals_are_learned_from_a_slice_of_a_matrix),
        cmocka_unit_test(gains_point_to_the_causes_and_covers_add_up),
        cmocka_unit_test(threads_change_no_bit),
        cmocka_unit_test(any_failed_allocation_is_an_error),
        cmocka_unit_test(too_many_columns_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
