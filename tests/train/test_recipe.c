#include "support/check.h"
#include "train/recipe.h"

static const char TEXT[] =
    "[resample]\r\nmethod = smote\r\nratio = 0.5\r\n[deep]\nlearner = xgboost\ndepth = 9\n[svm]\n"
    "[tune]\ndeep.depth = 3 6\nsvm.cost = 1 10\n";

static void assert_parameter(const Recipe *recipe, const char *stage, const char *name, const char *expected)
{
    const Params *params = stage_holder_of(recipe_stage(recipe, stage), name);
    g_autofree char *text = params_text(params, params_spec(params, name));
    assert_string_equal(text, expected);
}

TEST(every_built_in_recipe_reads_and_says_what_it_is)
{
    for (const Embedded *builtin = builtin_recipes; builtin->name; builtin++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Recipe) recipe = recipe_load(builtin->name, &error);
        assert_no_error(error);
        assert_true(g_str_has_prefix(builtin->text, "# "));
    }
}

TEST(a_file_saved_by_notepad_reads)
{
    g_autofree char *with_mark = g_strconcat("\uFEFF", TEXT, NULL);
    g_autoptr(Recipe) recipe = recipe_load(scratch_file("mine.ini", with_mark), NULL);
    assert_string_equal(recipe->name, "mine.ini");
    assert_parameter(recipe, "resample", "ratio", "0.5");
    assert_string_equal(recipe_stage(recipe, "deep")->params->method->name, "xgboost");
    assert_string_equal(recipe->combine.params->method->name, "blend");
    assert_int_equal(recipe->grid->len, 2);
}

TEST(settings_change_add_and_remove)
{
    g_autoptr(Recipe) recipe = recipe_parse("mine", TEXT, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(Recipe) edited = recipe_with(
        recipe,
        (char *[]){"cost=3", "folds=4", "resample.method=none", "deep.learner=elastic-net", "more.learner=tree", NULL},
        &error);
    assert_no_error(error);
    assert_parameter(edited, "svm", "cost", "3");
    assert_parameter(edited, "recipe", "folds", "4");
    assert_null(edited->resample.params);
    assert_int_equal(edited->members->len, 3);
    assert_int_equal(edited->grid->len, 0);
}

TEST(mistakes_name_their_place)
{
    const char *files[][2] = {
        {"[lightgmb]\n", "[lightgmb]: there is no learner \"lightgmb\"; choose one of lightgbm"},
        {"[svm]\ncots = 1\n", "[svm]: svm has no parameter \"cots\""},
        {"[svm]\ncost = -1\n", "cost cannot be \"-1\""},
        {"[resample]\nratio = 2\n", "no resampler is named"},
        {"[blend]\n", "belongs in [combine]"},
        {"[svm]\n[tune]\nsvm.cost = 1 many\n", "[tune]: svm: cost cannot be \"many\""},
        {"[svm]\n[tune]\ncost = 1 2\n", "STAGE.NAME"},
        {"[svm]\n[tune]\nmetric = luck\n", "there is no metric"},
        {"trees = 3\n", "recipe mine"},
    };
    GError *error = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        assert_null(recipe_parse("mine", files[i][0], &error));
        assert_error_says(error, files[i][1]);
    }

    char *settings[][2] = {
        {"balanced=yes", "set one of deep.balanced, svm.balanced"},
        {"colour=red", "no stage of recipe mine has"},
        {"smv.cost=1", "has no stage \"smv\""},
        {"cost", "STAGE.NAME=VALUE"},
        {"=1", "names no parameter"},
        {"svm.cost=1\n[tree]", "is not a setting"},
        {"a]b.learner=tree", "has no stage"},
    };
    g_autoptr(Recipe) recipe = recipe_parse("mine", TEXT, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        assert_null(recipe_with(recipe, (char *[]){settings[i][0], NULL}, &error));
        assert_error_says(error, settings[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_built_in_recipe_reads_and_says_what_it_is),
        cmocka_unit_test(a_file_saved_by_notepad_reads),
        cmocka_unit_test(settings_change_add_and_remove),
        cmocka_unit_test(mistakes_name_their_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
