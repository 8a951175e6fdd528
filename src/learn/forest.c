/* A random forest (Breiman, 2001), extremely randomised trees and a single tree: each is the mean of trees that are
 * grown as parallel tasks. Time is O(trees x tried columns x n log n) for trees of ordinary shape. */
#include "learn/forest.h"

#include "base/rng.h"
#include "base/tasks.h"
#include "learn/cart.h"
#include "learn/class_weights.h"

typedef struct {
    int trees;
    int depth;
    int min_leaf;
    double column_share;
    double row_share;
    int tree_rows;
    bool bootstrap;
    bool random_cuts;
    bool balanced;
} ForestParams;

static const ParamSpec forest_params[] = {
    PARAM_INT(ForestParams, trees, 1, 100000, "100", "Trees that are averaged"),
    PARAM_INT(ForestParams, depth, 0, 1000, "0", "Most splits on the way to a leaf; 0 for no limit"),
    PARAM_INT(ForestParams, min_leaf, 1, 1e9, "1", "Fewest rows in a leaf"),
    PARAM_REAL(ForestParams, column_share, 0, 1, "0",
               "Share of the columns tried at a split; 0 for their square root, or for a measurement all"),
    PARAM_REAL(ForestParams, row_share, 1e-6, 1, "1", "Draws for each tree, as a share of the rows"),
    PARAM_INT(ForestParams, tree_rows, 1, 1e9, "1000000000", "Most draws for each tree"),
    PARAM_BOOL(ForestParams, bootstrap, "yes", "Let a tree draw a row more than once"),
    PARAM_BOOL(ForestParams, random_cuts, "no", "Try one random threshold in each column, not all of them"),
    PARAM_BOOL(ForestParams, balanced, "no", "Give defects and good parts the same total weight"),
    {0},
};

typedef struct {
    Arena arena;
    Cart cart;
} KeptTree;

typedef struct {
    Arena arena;
    Samples train;
    BinnedRows bins;
    CartPlan plan;
    uint64_t seed;
    size_t tree_count;
    double *gains;  /* a row for each tree */
    KeptTree *kept; /* NULL if only the gains are wanted */
} Forest;

static void forest_clear(Forest *forest)
{
    for (size_t t = 0; forest->kept && t < forest->tree_count; t++)
        arena_clear(&forest->kept[t].arena);
    binned_clear(&forest->bins);
    arena_clear(&forest->arena);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Forest, forest_clear)

static CartPlan plan_trees(const Forest *forest, const ForestParams *params)
{
    double columns = (double)forest->bins.count;
    double tries = params->column_share * columns;
    if (params->column_share == 0)
        tries = forest->train.goal == GOAL_PASS_FAIL ? sqrt(columns) : columns;
    return (CartPlan){
        .train = &forest->train,
        .bins = &forest->bins,
        .draws = (size_t)CLAMP(round(params->row_share * (double)forest->train.x.rows), 1, params->tree_rows),
        .bootstrap = params->bootstrap,
        .tries = (size_t)fmax(tries, 1),
        .depth = params->depth ? (size_t)params->depth : SIZE_MAX,
        .min_leaf = params->min_leaf,
        .random_cuts = params->random_cuts,
    };
}

static bool grow_tree(void *context, size_t tree, GError **error)
{
    const Forest *forest = context;
    g_auto(Arena) scratch = {0};
    Cart cart;
    double *gain = forest->gains + tree * forest->train.x.columns;
    if (!cart_grow(&forest->plan, seed_branch(forest->seed, tree), &scratch, &cart, gain, error))
        return false;
    if (!forest->kept)
        return true;
    KeptTree *kept = &forest->kept[tree];
    kept->cart = (Cart){cart.count, arena_copy(&kept->arena, cart.nodes, cart.count)};
    return arena_ok(&kept->arena, error);
}

static bool grow_forest(Forest *forest, const Fit *fit, bool keep_trees, GError **error)
{
    const ForestParams *params = fit->params;
    size_t columns = fit->train->x.columns;
    if (fit->train->x.rows == 0)
        return FAIL(error, ERROR_DATA, "there are no rows to grow a tree on");
    forest->train = *fit->train;
    if (params->balanced)
        forest->train.weight = balanced_weights(&forest->arena, fit->train);
    forest->seed = seed_branch(fit->seed, 0);
    forest->tree_count = params->trees;
    forest->gains = arena_new(&forest->arena, double, forest->tree_count *columns);
    forest->kept = keep_trees ? arena_new(&forest->arena, KeptTree, forest->tree_count) : NULL;
    if (!trees_accept_inputs(columns, error) || !arena_ok(&forest->arena, error) ||
        !binned_fill(&forest->bins, &forest->train, seed_branch(fit->seed, 1), error))
        return false;

    forest->plan = plan_trees(forest, params);
    if (!tasks_run(forest->tree_count, grow_tree, forest, error))
        return false;
    for (size_t i = 0; fit->gain && i < forest->tree_count * columns; i++)
        fit->gain[i % columns] += forest->gains[i];
    return true;
}

/* Frees each tree once it is copied. */
static Form *gather_trees(Forest *forest, GError **error)
{
    size_t node_count = 0;
    for (size_t t = 0; t < forest->tree_count; t++)
        node_count += forest->kept[t].cart.count;
    g_autoptr(TreesForm) trees = trees_new(forest->tree_count, node_count, forest->bins.set_count, error);
    if (!trees)
        return NULL;
    trees->divisor = (double)forest->tree_count;
    memcpy(trees->sets, forest->bins.sets, trees->set_count * sizeof(LevelSet));
    for (size_t t = 0; t < forest->tree_count; t++) {
        const Cart *cart = &forest->kept[t].cart;
        memcpy(trees->nodes + trees->roots[t], cart->nodes, cart->count * sizeof(TreeNode));
        trees->roots[t + 1] = trees->roots[t] + cart->count;
        arena_clear(&forest->kept[t].arena);
    }
    return trees_finish(trees, error) ? (Form *)g_steal_pointer(&trees) : NULL;
}

static Form *fit_forest(const Fit *fit, GError **error)
{
    g_auto(Forest) forest = {0};
    return grow_forest(&forest, fit, true, error) ? gather_trees(&forest, error) : NULL;
}

bool forest_add_gains(const Fit *fit, GError **error)
{
    g_auto(Forest) forest = {0};
    return grow_forest(&forest, fit, false, error);
}

#define FOREST_LEARNER(name, help, presets)                                                                            \
    {                                                                                                                  \
        .method = {name, help, forest_params, sizeof(ForestParams), presets},                                          \
        .classifies = true,                                                                                            \
        .measures = true,                                                                                              \
        .coding = CODING_NATIVE,                                                                                       \
        .output = OUTPUT_PROBABILITY,                                                                                  \
        .fit = fit_forest,                                                                                             \
    }

const Learner forest_learner =
    FOREST_LEARNER("forest", "The mean of trees, each grown on a resample of the rows", NULL);
const Learner extra_trees_learner =
    FOREST_LEARNER("extra-trees", "The mean of trees with random thresholds", "bootstrap=no random_cuts=yes");
const Learner tree_learner = FOREST_LEARNER("tree", "One decision tree", "trees=1 bootstrap=no column_share=1");
