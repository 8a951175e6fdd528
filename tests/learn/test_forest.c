#include "base/rng.h"
#include "learn/forest.h"
#include "model/trees.h"
#include "support/check.h"
#include "support/simulated.h"

enum { ROWS = 240, COLUMNS = 8, MIN_LEAF = 3 };

typedef struct {
    double rows, weight, sum;
} Side;

static void add_row(Side *side, const Samples *train, size_t row)
{
    side->rows++;
    side->weight += samples_weight(train, row);
    side->sum += samples_weight(train, row) * train->y[row];
}

/* Of a split of the rows that are `inside`; -1 if it leaves too few on a side. */
static double slow_gain(const TreesForm *trees, const TreeNode *split, const Samples *train, const bool *inside)
{
    Side sides[2] = {0};
    for (size_t i = 0; i < ROWS; i++)
        if (inside[i])
            add_row(&sides[trees_go_left(trees, split, matrix_column(&train->x, split->input)[i])], train, i);
    if (sides[0].rows < MIN_LEAF || sides[1].rows < MIN_LEAF)
        return -1;
    double gap = sides[0].sum / sides[0].weight - sides[1].sum / sides[1].weight;
    return gap * gap * sides[0].weight * sides[1].weight / (sides[0].weight + sides[1].weight);
}

static double slow_best_gain(const Samples *train, const bool *inside)
{
    double best = -1;
    for (size_t i = 0; i < ROWS; i++) {
        for (size_t way = 0; inside[i] && way < 2 * (size_t)COLUMNS; way++) {
            TreeNode split = {.threshold = matrix_column(&train->x, way / 2)[i],
                              .input = way / 2,
                              .kind = NODE_NUMBER,
                              .missing_left = way % 2};
            best = fmax(best, slow_gain(NULL, &split, train, inside));
        }
    }
    return best;
}

/* Which rows reach each node of the first tree, ROWS flags to a node. */
static bool *rows_by_node(const TreesForm *trees, const Samples *train)
{
    bool *inside = g_new0(bool, (size_t)trees->roots[1] * ROWS);
    for (size_t i = 0; i < ROWS; i++) {
        for (size_t n = 0;;) {
            const TreeNode *node = &trees->nodes[n];
            inside[n * ROWS + i] = true;
            if (node->kind == NODE_LEAF)
                break;
            n = node->left + !trees_go_left(trees, node, matrix_column(&train->x, node->input)[i]);
        }
    }
    return inside;
}

static Samples *weighted(size_t categories)
{
    Samples *train = simulate((Simulation){GOAL_MEASUREMENT, ROWS, COLUMNS - categories, categories, .missing = 0.1});
    train->weight = arena_new(&train->arena, float, ROWS);
    Rng rng = {1};
    for (size_t i = 0; i < ROWS; i++) {
        train->weight[i] = (float)exp(rng_normal(&rng));
        train->x.values[i] = roundf(train->x.values[i]); /* for ties */
    }
    return train;
}

TEST(every_split_is_the_best_and_no_leaf_could_split)
{
    g_autoptr(Samples) train = weighted(0);
    FOR_EACH_SIMD_LEVEL (level) {
        g_autoptr(TreesForm) tree = (TreesForm *)fit_with(&tree_learner, "min_leaf=3", train);
        g_autofree bool *inside = rows_by_node(tree, train);
        for (size_t n = 0; n < tree->roots[1]; n++) {
            const TreeNode *node = &tree->nodes[n];
            double gain = node->kind == NODE_LEAF ? -1 : slow_gain(tree, node, train, inside + n * ROWS);
            assert_near(gain, slow_best_gain(train, inside + n * ROWS), 1e-4);
        }
    }
}

TEST(gains_values_and_covers_are_those_of_the_rows_that_arrive)
{
    g_autoptr(Samples) train = weighted(3);
    FOR_EACH_SIMD_LEVEL (level) {
        for (int random = 0; random < 2; random++) {
            g_autoptr(Params) params =
                params_with(&tree_learner.method, random ? "min_leaf=3 random_cuts=yes" : "min_leaf=3");
            double gain[COLUMNS] = {0};
            g_autoptr(TreesForm) tree =
                (TreesForm *)learner_fit(&tree_learner, &(Fit){train, params->values, .gain = gain}, NULL);
            g_autofree bool *inside = rows_by_node(tree, train);
            assert_true(tree->roots[1] > 60);
            for (size_t n = 0; n < tree->roots[1]; n++) {
                const TreeNode *node = &tree->nodes[n];
                Side all = {0};
                for (size_t i = 0; i < ROWS; i++)
                    if (inside[n * ROWS + i])
                        add_row(&all, train, i);
                assert_near(node->cover, all.weight, 1e-3);
                if (node->kind == NODE_LEAF)
                    assert_near(node->value, all.sum / all.weight, 1e-6);
                else
                    gain[node->input] -= slow_gain(tree, node, train, inside + n * ROWS);
            }
            for (size_t c = 0; c < COLUMNS; c++)
                assert_near(gain[c], 0, 1e-3);
        }
    }
}

TEST(one_split_parts_any_two_groups_of_levels_and_an_unseen_level_is_missing)
{
    g_autoptr(Samples) train = simulate((Simulation){GOAL_PASS_FAIL, 3000, .categories = 1, .levels = 253});
    train->x.levels[0] = 254;
    for (size_t i = 0; i < 3000; i++)
        train->y[i] = (int)train->x.values[i] % 3 == 0;
    for (int missing_fails = 0; missing_fails < 2; missing_fails++) {
        train->x.values[0] = NAN;
        train->y[0] = (float)missing_fails;
        g_autoptr(Form) tree = fit_with(&tree_learner, "depth=1", train);
        float levels[] = {0, 1, 251, 252, 253, NAN};
        g_autofree double *risks = outputs_of(tree, &(Matrix){6, 1, 6, levels, NULL});
        assert_memory_equal(risks, ((double[]){1, 0, 0, 1, missing_fails, missing_fails}), 6 * sizeof(double));
    }
}

TEST(values_one_step_apart_and_a_rare_value_among_many_rows_are_told_apart)
{
    g_autoptr(Samples) train = samples_new(GOAL_PASS_FAIL, 70000, 1, NULL);
    for (size_t i = 0; i < 70000; i++) {
        train->y[i] = i % 2 || i == 12346;
        train->x.values[i] = i == 12346 ? -FLT_MAX : i % 2 ? nextafterf(300, 301) : 300;
    }
    g_autoptr(Form) tree = fit_with(&tree_learner, "", train);
    g_autofree double *risks = outputs_of(tree, &train->x);
    for (size_t i = 0; i < 70000; i++)
        assert_near(risks[i], train->y[i], 0);
}

TEST(gains_are_the_same_without_the_trees)
{
    g_autoptr(Samples) train = weighted(2);
    g_autoptr(Params) params = params_with(&forest_learner.method, "trees=5");
    double kept[COLUMNS] = {0};
    double alone[COLUMNS] = {0};
    form_free(learner_fit(&forest_learner, &(Fit){train, params->values, .gain = kept}, NULL));
    assert_true(forest_add_gains(&(Fit){train, params->values, .gain = alone}, NULL));
    assert_true(kept[0] > 0);
    assert_memory_equal(kept, alone, sizeof kept);
}

TEST(a_tree_draws_its_share_of_the_rows)
{
    g_autoptr(Samples) train = simulate((Simulation){GOAL_MEASUREMENT, 200, .numbers = 2});
    g_autoptr(TreesForm) tree = (TreesForm *)fit_with(&tree_learner, "row_share=0.25", train);
    assert_near(tree->nodes[0].cover, 50, 0);
    assert_int_equal(tree->roots[1], 99);
}

TEST(no_rows_is_an_error)
{
    g_autoptr(Samples) train = samples_new(GOAL_PASS_FAIL, 0, 2, NULL);
    g_autoptr(Params) params = params_new(&forest_learner.method);
    g_autoptr(GError) error = NULL;
    assert_null(learner_fit(&forest_learner, &(Fit){.train = train, .params = params->values}, &error));
    assert_error_says(error, "no rows");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_rows_is_an_error),
        cmocka_unit_test(every_split_is_the_best_and_no_leaf_could_split),
        cmocka_unit_test(gains_values_and_covers_are_those_of_the_rows_that_arrive),
        cmocka_unit_test(one_split_parts_any_two_groups_of_levels_and_an_unseen_level_is_missing),
        cmocka_unit_test(values_one_step_apart_and_a_rare_value_among_many_rows_are_told_apart),
        cmocka_unit_test(gains_are_the_same_without_the_trees),
        cmocka_unit_test(a_tree_draws_its_share_of_the_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
