/* The selectors that score each column: by importance, and by the F-test. */
#include "base/rng.h"
#include "base/tasks.h"
#include "select/f_scores.h"
#include "select/ranking.h"
#include "support/check.h"
#include "support/simulated.h"

static const Selector *const by_importance[] = {&xgboost_importance_selector, &forest_importance_selector};

static Selection *select_with(const Selector *selector, const char *settings, const Samples *train, Notes *notes)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Params) params = params_with(&selector->method, settings);
    Selection *selection = selector->select(&(Selecting){train, params->values, 1, notes}, &error);
    assert_no_error(error);
    return selection;
}

static void assert_noted(Notes *notes, const char *part)
{
    g_auto(GStrv) list = notes_list(notes);
    g_autofree char *all = g_strjoinv("\n", list);
    assert_contains(all, part);
}

TEST(one_row_keeps_every_column_and_says_so)
{
    const Selector *const all[] = {by_importance[0], by_importance[1], &f_test_selector};
    g_autoptr(Samples) train = simulate((Simulation){GOAL_MEASUREMENT, 1, .numbers = 2, .categories = 1});
    for (size_t s = 0; s < G_N_ELEMENTS(all); s++) {
        g_autoptr(Notes) notes = notes_new();
        g_autoptr(Selection) selection = select_with(all[s], "", train, notes);
        assert_int_equal(selection->count, 3);
        assert_memory_equal(selection->scores, ((double[3]){0}), 3 * sizeof(double));
        assert_noted(notes, "every column was kept");
    }
}

TEST(importance_finds_the_causes)
{
    g_autoptr(Samples) train = simulate((Simulation){GOAL_MEASUREMENT, 800, 8, 2, .missing = 0.02});
    for (size_t s = 0; s < G_N_ELEMENTS(by_importance); s++) {
        g_autoptr(Selection) selection = select_with(by_importance[s], "count=4", train, NULL);
        unsigned chosen = 0;
        for (size_t i = 0; i < selection->count; i++)
            chosen |= 1U << selection->columns[i];
        assert_int_equal(chosen, 1 << 0 | 1 << 1 | 1 << 2 | 1 << 8);
    }
}

TEST(a_share_keeps_the_shortest_list_that_holds_it)
{
    g_autoptr(Samples) train = simulate((Simulation){GOAL_PASS_FAIL, 400, 6, 1, .levels = 300});
    memset(matrix_column(&train->x, 4), 0, 400 * sizeof(float));
    for (size_t s = 0; s < G_N_ELEMENTS(by_importance); s++) {
        g_autoptr(Selection) most = select_with(by_importance[s], "share=0.7", train, NULL);
        double held = 0;
        for (size_t i = 0; i < most->count; i++) {
            assert_true(held < 0.7);
            held += most->scores[most->columns[i]];
        }
        assert_between(held, 0.7, 1);

        g_autoptr(Selection) all = select_with(by_importance[s], "share=1", train, NULL);
        assert_int_equal(all->count, 6);
        g_autoptr(Notes) notes = notes_new();
        g_autoptr(Selection) too_many = select_with(by_importance[s], "count=9", train, notes);
        assert_int_equal(too_many->count, 7);
        assert_noted(notes, "9 columns were asked for");
    }
}

TEST(a_two_level_category_scores_as_a_number_and_a_perfect_column_comes_first)
{
    g_autoptr(Samples) train = simulate((Simulation){GOAL_MEASUREMENT, 300, 3, 1, .levels = 2});
    memcpy(matrix_column(&train->x, 1), matrix_column(&train->x, 3), 300 * sizeof(float));
    memcpy(matrix_column(&train->x, 2), train->y, 300 * sizeof(float));
    g_autoptr(Selection) selection = select_with(&f_test_selector, "count=1", train, NULL);
    assert_near(selection->scores[3], selection->scores[1], 1e-9);
    assert_int_equal(selection->columns[0], 2);
    assert_between(selection->scores[2], 1e12, DBL_MAX);
    assert_int_equal(selection->curve_length, 0);
}

TEST(many_levels_win_nothing_by_chance)
{
    g_autoptr(Samples) train = simulate((Simulation){GOAL_MEASUREMENT, 3000, 1, 40, .levels = 400, .missing = 0.01});
    g_auto(Arena) arena = {0};
    const double *scores = f_scores(&arena, train, NULL);
    assert_true(scores[1] > 50);
    for (size_t c = 2; c < 41; c++)
        assert_between(scores[c], 0, 10);
}

/* The target is the sum of the first `causes` columns, and noise. */
static Samples *additive(size_t rows, size_t columns, size_t causes)
{
    Samples *samples = simulate((Simulation){GOAL_MEASUREMENT, rows, .numbers = columns});
    Rng rng = {5};
    for (size_t i = 0; i < rows; i++) {
        samples->y[i] = (float)rng_normal(&rng);
        for (size_t c = 0; c < causes; c++)
            samples->y[i] += 2 * matrix_column(&samples->x, c)[i];
    }
    return samples;
}

TEST(the_curve_falls_until_the_causes_are_in_whatever_the_threads)
{
    g_autoptr(Samples) train = additive(300, 5, 3);
    tasks_set_threads(1);
    g_autoptr(Selection) alone = select_with(&f_test_selector, "", train, NULL);
    tasks_set_threads(3);
    g_autoptr(Selection) selection = select_with(&f_test_selector, "", train, NULL);
    assert_int_equal(selection->curve_length, 5);
    assert_memory_equal(selection->curve, alone->curve, 5 * sizeof(CurvePoint));
    assert_true(selection->curve[2].loss < selection->curve[1].loss / 2);
    assert_true(selection->count >= 3);
    for (size_t p = 0; p < 5; p++) {
        assert_near(selection->curve[p].step, p + 1, 0);
        assert_true(selection->curve[p].loss >= selection->curve[selection->count - 1].loss);
    }
}

/* Ranked once on all rows, the luckiest of 150 columns of noise would seem to predict. */
TEST(noise_never_beats_the_mean_on_the_curve)
{
    g_autoptr(Samples) train = additive(60, 150, 0);
    double squares = 0;
    for (size_t i = 0; i < 60; i++)
        squares += train->y[i] * train->y[i];
    g_autoptr(Selection) selection = select_with(&f_test_selector, "", train, NULL);
    assert_int_equal(selection->curve_length, 30);
    assert_near(selection->curve[29].step, 150, 0);
    for (size_t p = 0; p < 30; p++) {
        assert_true(p == 0 || selection->curve[p].step > selection->curve[p - 1].step);
        assert_true(selection->curve[p].loss > 0.9 * squares / 60);
    }
}

static double first_loss(const Samples *train)
{
    g_autoptr(Selection) selection = select_with(&f_test_selector, "", train, NULL);
    return selection->curve[0].loss;
}

TEST(the_curve_honours_groups_and_times_and_leaves_out_synthetic_rows)
{
    /* Ten batches, each with a target of its own, which the one column can only memorise. */
    g_autoptr(Samples) train = samples_new(GOAL_MEASUREMENT, 500, 1, NULL);
    uint32_t batches[500];
    double times[500];
    for (size_t i = 0; i < 500; i++) {
        batches[i] = i % 10;
        times[i] = train->x.values[i] = (float)batches[i];
        train->y[i] = batches[i] % 2 ? 1 : -1;
    }
    assert_between(first_loss(train), 0, 0.01);
    train->group = batches;
    assert_between(first_loss(train), 1, 4);
    train->group = NULL;
    train->time = times;
    assert_between(first_loss(train), 1, 4);

    train->time = NULL;
    train->real_rows = 400;
    for (size_t i = 400; i < 500; i++)
        train->y[i] = 50;
    assert_between(first_loss(train), 0, 0.01);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_row_keeps_every_column_and_says_so),
        cmocka_unit_test(importance_finds_the_causes),
        cmocka_unit_test(a_share_keeps_the_shortest_list_that_holds_it),
        cmocka_unit_test(a_two_level_category_scores_as_a_number_and_a_perfect_column_comes_first),
        cmocka_unit_test(many_levels_win_nothing_by_chance),
        cmocka_unit_test(the_curve_falls_until_the_causes_are_in_whatever_the_threads),
        cmocka_unit_test(noise_never_beats_the_mean_on_the_curve),
        cmocka_unit_test(the_curve_honours_groups_and_times_and_leaves_out_synthetic_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
