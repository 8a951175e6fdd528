#include "support/check.h"
#include "support/plant.h"

static size_t count_trials(const json_t *about, const char *stage)
{
    size_t count = 0;
    const json_t *trials = json_at(about, "tuning");
    for (size_t t = 0; t < json_array_size(trials); t++)
        count += g_str_equal(text_at(json_array_get(trials, t), "stage"), stage);
    return count;
}

TEST(any_stage_is_tuned_and_the_saved_recipe_holds_the_winners)
{
    const char *recipe = "[resample]\nmethod=smote\n[select]\nmethod=f-test\n[svm]\n[combine]\nlearner=elastic-net\n"
                         "[tune]\nmetric=roc_auc\nresample.ratio=0.3 0.6\nselect.count=1 4\nsvm.gamma=500 0.05\n"
                         "svm.cost=1 2\ncombine.l1_ratio=0.1 0.9\n";
    g_autoptr(Model) model =
        train_on(plant_file((Plant){.parts = 400}), (Order){.recipe = recipe, .tune = true, .cross_validate = true});
    assert_int_equal(count_trials(model->about, "resample"), 2);
    assert_int_equal(count_trials(model->about, "svm"), 4);
    assert_int_equal(count_trials(model->about, "combine"), 2);
    assert_contains(text_at(model->about, "recipe.text"), "count=4");
    assert_contains(text_at(model->about, "recipe.text"), "gamma=0.05");
    assert_contains(text_at(model->about, "notes.0"), "flatters");
}

TEST(an_error_is_tuned_downwards)
{
    g_autoptr(Model) model =
        train_on(plant_file((Plant){300, .measured = true}),
                 (Order){.recipe = "[elastic-net]\n[tune]\nelastic-net.lambda=10 0.01 1\n", .tune = true});
    assert_contains(text_at(model->about, "recipe.text"), "lambda=0.01");
}

TEST(the_held_out_test_is_not_flattered_by_a_wide_search)
{
    const char *recipe =
        "[tree]\n[tune]\nmetric=roc_auc\ntree.depth=1 2 3 4 6 9\ntree.min_leaf=1 3 6 12\ntree.column_share=0.3 1\n";
    double tested = 0;
    double searched = 0;
    for (uint64_t seed = 0; seed < 6; seed++) {
        g_autoptr(Model) model =
            train_on(plant_file((Plant){250, seed, .no_signal = true}), (Order){.recipe = recipe, .tune = true});
        tested += number_at(model->about, "test.roc_auc") / 6;
        const json_t *trials = json_at(model->about, "tuning");
        for (size_t t = 0; t < json_array_size(trials); t++)
            searched +=
                number_at(json_array_get(trials, t), "chosen") * number_at(json_array_get(trials, t), "value") / 6;
    }
    assert_between(searched, 0.55, 1);
    assert_near(tested, 0.5, 0.04);
}

TEST(members_are_chosen_from_a_shortlist_under_each_combiner)
{
    const char *recipe =
        "[stump]\nlearner=tree\ndepth=1\n[tree]\n[gbdt]\nuse=if-chosen\ntrees=40\n[svm]\nuse=if-chosen\n"
        "[elastic-net]\nuse=if-chosen\n[kernel-ridge]\nuse=if-chosen\n"
        "[tune]\ncombine.learner=elastic-net average\n";
    const char *path = plant_file((Plant){300, .measured = true});
    g_autoptr(Model) plain = train_on(path, (Order){.recipe = recipe, .cross_validate = true});
    g_autoptr(Model) chosen = train_on(path, (Order){.recipe = recipe, .cross_validate = true, .tune = true});
    assert_int_equal(json_array_size(json_at(plain->about, "members")), 2);
    assert_int_equal(count_trials(chosen->about, "members"), 2 * (32 - 5 - 1));
    assert_between(number_at(chosen->about, "test.rmse"), 0.6, 0.8 * number_at(plain->about, "test.rmse"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_stage_is_tuned_and_the_saved_recipe_holds_the_winners),
        cmocka_unit_test(an_error_is_tuned_downwards),
        cmocka_unit_test(the_held_out_test_is_not_flattered_by_a_wide_search),
        cmocka_unit_test(members_are_chosen_from_a_shortlist_under_each_combiner),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
