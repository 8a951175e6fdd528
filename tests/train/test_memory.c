#include "base/tasks.h"
#include "support/check.h"
#include "support/plant.h"

/* LeakSanitizer checks that each of these failures also cleans up. */
TEST(any_failed_allocation_in_training_is_a_clear_error)
{
    tasks_set_threads(1);
    Roles roles = {0};
    g_autoptr(Table) table = read_with_roles(plant_file((Plant){.parts = 80}), &roles);
    g_autoptr(Recipe) recipe =
        recipe_parse("test", "[recipe]\nfolds=2\n[gbdt]\ntrees=1\npatience=1\n[naive-bayes]\n", NULL);
    Training training = {recipe, {RULE_BUDGET, 0.2}, .test_share = 0.6};

    long failures = 0;
    for (;; failures++) {
        g_autoptr(GError) error = NULL;
        arena_fail_after(failures + 1);
        g_autoptr(Model) model = train(table, &roles, &training, (Run){0}, &error);
        if (arena_fail_after(0) > 0)
            break;
        assert_null(model);
        assert_true(g_error_matches(error, error_domain(), ERROR_MEMORY));
    }
    assert_between(failures, 100, 5000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_failed_allocation_in_training_is_a_clear_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
