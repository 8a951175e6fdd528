/* The papers' recipes, and the commands that run one method. */
#include "support/check.h"
#include "support/command.h"
#include "support/plant.h"

static int set_up(G_GNUC_UNUSED void **state)
{
    output_of("simulate-line 1 700 | cut -d, -f1-9,11 >line.csv");
    return 0;
}

TEST(each_papers_recipe_learns_the_simulated_line)
{
    const char *recipes[] = {"symprod-stack --set forest.trees=20", "lxsms",
                             "dragonfly-xgboost --set select.iterations=10", "boosted-svm --set rounds=5"};
    for (size_t r = 0; r < G_N_ELEMENTS(recipes); r++) {
        json_auto_t *about = json_output_of(
            "assay train line.csv --target result --no-time --test-share 0 --json --recipe %s", recipes[r]);
        assert_between(number_at(about, "test.roc_auc"), 0.65, 0.99);
    }
    json_auto_t *sized =
        json_output_of("assay train line.csv --target die_temp --test-share 0 --json --recipe size-stack");
    assert_between(number_at(sized, "test.r2"), 0.2, 0.5);
}

TEST(a_printed_recipe_is_the_built_in_one)
{
    output_of("mkdir own && assay recipes boosted-svm >own/boosted-svm");
    for (const char *const *folder = (const char *[]){"", "own/", NULL}; *folder; folder++)
        output_of(
            "assay train line.csv --target result --test-share 0 --set rounds=2 --recipe %sboosted-svm -o %smodel",
            *folder, *folder);
    output_of("cmp model own/model");
}

TEST(a_resampled_table_keeps_the_real_rows_and_adds_marked_ones_in_their_units)
{
    output_of("assay resample line.csv --target result --id part --method smote --set ratio=1.5 -o more.csv");
    assert_string_equal(output_of("head -n 701 more.csv | cut -d, -f1-4,10"), output_of("cut -d, -f1-4,10 line.csv"));
    assert_string_equal(output_of("tail -n +702 more.csv | cut -d, -f1,10,11 | sort -u"), ",NG,1\n");
    double good = g_ascii_strtod(output_of("grep -c ,OK, more.csv"), NULL);
    assert_near(g_ascii_strtod(output_of("grep -c ,NG, more.csv"), NULL), round(1.5 * good), 0);

    json_auto_t *before = json_output_of("assay describe line.csv --json");
    json_auto_t *after = json_output_of("assay describe more.csv --json");
    assert_near(number_at(after, "columns.4.minimum"), number_at(before, "columns.4.minimum"), 0);
    assert_near(number_at(after, "columns.4.maximum"), number_at(before, "columns.4.maximum"), 0);
    assert_string_equal(output_of("cut -d, -f5 more.csv | sort -u"),
                        output_of("cut -d, -f5 line.csv | sed 's/[.]0$//' | sort -u"));
    assert_between(g_ascii_strtod(output_of("tail -n +702 more.csv | cut -d, -f5-9 | sort -u | wc -l"), NULL), 600,
                   2000);
}

TEST(selection_prints_columns_scores_and_the_curve)
{
    json_auto_t *chosen =
        json_output_of("assay select line.csv --target die_temp --method f-test --set count=0 --json");
    assert_string_equal(text_at(chosen, "columns.0.name"), "melt_temp");
    assert_between(number_at(chosen, "columns.0.score"), 200, 600);
    assert_int_equal(json_array_size(json_at(chosen, "curve")), number_at(chosen, "candidates"));
    assert_contains(output_of("assay select line.csv --target result --method xgboost-importance --set count=3"),
                    "chose 3 of 7 columns");
}

TEST(mistakes_are_named)
{
    assert_refused("assay resample line.csv --target result", 2, "--method NAME");
    assert_refused("assay resample line.csv --target result --method smoke", 2, "choose one of symprod");
    assert_refused("assay resample line.csv --target die_temp --method smote", 1, "is a measurement");
    assert_refused("assay select line.csv --target result --method f-test --set k=3", 2, "it has count");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_papers_recipe_learns_the_simulated_line),
        cmocka_unit_test(a_printed_recipe_is_the_built_in_one),
        cmocka_unit_test(a_resampled_table_keeps_the_real_rows_and_adds_marked_ones_in_their_units),
        cmocka_unit_test(selection_prints_columns_scores_and_the_curve),
        cmocka_unit_test(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
