/* What every selector promises. */
#include "base/tasks.h"
#include "select/selector.h"
#include "support/check.h"
#include "support/simulated.h"

/* Searches are kept short. A fixed count spares a method the search for one. */
static Selection *try_selecting(const Method *method, const Samples *train, bool fixed_count, GError **error)
{
    g_autoptr(Params) params = params_new(method);
    if (params_spec(params, "iterations"))
        assert_true(params_set(params, "iterations", "12", NULL));
    if (fixed_count && params_spec(params, "count"))
        assert_true(params_set(params, "count", "2", NULL));
    return ((const Selector *)method)->select(&(Selecting){train, params->values, 1, NULL}, error);
}

/* Selects, and checks the whole contract. */
static Selection *selected(const Method *method, const Samples *train)
{
    const Selector *selector = (const Selector *)method;
    g_autoptr(GError) error = NULL;
    Selection *selection = try_selecting(method, train, false, &error);
    assert_no_error(error);
    assert_non_null(selector->score_name);
    assert_between(selection->count, 1, train->x.columns);
    for (size_t c = 0; c < train->x.columns; c++)
        assert_false(isnan(selection->scores[c]));
    for (size_t i = 0; i < selection->count; i++) {
        assert_between(selection->columns[i], 0, train->x.columns - 1);
        for (size_t earlier = 0; earlier < i; earlier++) {
            assert_int_not_equal(selection->columns[earlier], selection->columns[i]);
            assert_true(selection->scores[selection->columns[earlier]] >= selection->scores[selection->columns[i]]);
        }
    }
    assert_true(!selection->curve_length || (selector->step_name && selector->loss_name));
    for (size_t i = 0; i < selection->curve_length; i++) {
        assert_true(isfinite(selection->curve[i].loss));
        assert_true(i == 0 || selection->curve[i].step > selection->curve[i - 1].step);
    }
    return selection;
}

static bool holds(const Selection *selection, uint32_t column)
{
    bool found = false;
    for (size_t i = 0; i < selection->count; i++)
        found |= selection->columns[i] == column;
    return found;
}

TEST(the_main_cause_is_found_in_messy_rows_for_either_goal)
{
    for (Goal goal = GOAL_PASS_FAIL; goal <= GOAL_MEASUREMENT; goal++) {
        Simulation simulation = {.goal = goal, .rows = 300, .numbers = 8, .categories = 2, .missing = 0.05};
        g_autoptr(Samples) train = simulate(simulation);
        for (const Method *const *method = selectors; *method; method++) {
            g_autoptr(Selection) selection = selected(*method, train);
            assert_true(holds(selection, 0));
            assert_true(selection->scores[0] > selection->scores[6] || selection->scores[0] > selection->scores[7]);
        }
    }
}

TEST(tables_with_little_to_go_on_still_give_a_column)
{
    const Simulation simulations[] = {
        {.rows = 1, .numbers = 2},
        {.rows = 2, .numbers = 2, .defect_share = 0.5},
        {.rows = 5, .numbers = 3, .defect_share = 0.2},
        {.rows = 3, .numbers = 2, .goal = GOAL_MEASUREMENT},
        {.rows = 40, .numbers = 1},
        {.rows = 40, .categories = 3},
        {.rows = 40, .numbers = 3, .defect_share = 0.001},
        {.rows = 40, .numbers = 2, .categories = 1, .missing = 1},
    };
    for (size_t s = 0; s < G_N_ELEMENTS(simulations); s++) {
        g_autoptr(Samples) train = simulate(simulations[s]);
        for (const Method *const *method = selectors; *method; method++)
            selection_free(selected(*method, train));
    }
}

TEST(the_threads_change_nothing)
{
    g_autoptr(Samples) train = simulate((Simulation){.rows = 90, .numbers = 4, .categories = 1});
    for (const Method *const *method = selectors; *method; method++) {
        tasks_set_threads(1);
        g_autoptr(Selection) alone = selected(*method, train);
        tasks_set_threads(3);
        g_autoptr(Selection) together = selected(*method, train);
        assert_int_equal(alone->count, together->count);
        assert_memory_equal(alone->columns, together->columns, alone->count * sizeof(uint32_t));
        assert_memory_equal(alone->scores, together->scores, train->x.columns * sizeof(double));
    }
    tasks_set_threads(0);
}

TEST(running_out_of_memory_is_an_error)
{
    g_autoptr(Samples) train = simulate((Simulation){.rows = 30, .numbers = 2, .categories = 1});
    for (const Method *const *method = selectors; *method; method++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Selection) selection = NULL;
        for (long countdown = 1; !selection; countdown += 1 + countdown / 48 * countdown) {
            arena_fail_after(countdown);
            selection = try_selecting(*method, train, true, &error);
            if (!selection)
                assert_error_says(error, "out of memory");
        }
        arena_fail_after(0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_main_cause_is_found_in_messy_rows_for_either_goal),
        cmocka_unit_test(tables_with_little_to_go_on_still_give_a_column),
        cmocka_unit_test(the_threads_change_nothing),
        cmocka_unit_test(running_out_of_memory_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
