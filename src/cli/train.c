#include "train/train.h"
#include "base/text.h"
#include "cli/bar.h"
#include "cli/command.h"
#include "model/model_file.h"
#include "report/summary.h"

#include <stdio.h>

static struct {
    char *output;
    char *recipe;
    char **settings;
    gboolean tune;
    char *effort;
    char *time_limit;
    char *test_share;
    char *budget;
    char *catch;
    char *miss_cost;
    char *inspect_cost;
    gboolean best_f1;
} given;

static const GOptionEntry options[] = {
    TEXT_OPTION("output", 'o', &given.output, "MODEL", "Where to save the model"),
    TEXT_OPTION("recipe", 0, &given.recipe, "NAME|FILE", "How to learn (default: auto); `assay recipes` lists them"),
    TEXT_OPTION("effort", 0, &given.effort, "LEVEL", "fast, normal or best: the recipes auto-fast, auto and auto-best"),
    TEXT_OPTION("time-limit", 0, &given.time_limit, "TIME", "End with a model within this time, such as 30s or 5m"),
    LIST_OPTION("set", &given.settings, "KEY=VALUE", "Change the recipe; `assay methods` lists the parameters"),
    FLAG_OPTION("tune", &given.tune, "Search the recipe's grid of parameters"),
    TEXT_OPTION("test-share", 0, &given.test_share, "SHARE", "Parts held out for the figures (default: 20%)"),
    TEXT_OPTION("budget", 0, &given.budget, "SHARE", "Mark this share of parts for inspection (default: 20%)"),
    TEXT_OPTION("catch", 0, &given.catch, "SHARE", "Or mark enough to catch this share of defects"),
    TEXT_OPTION("miss-cost", 0, &given.miss_cost, "COST", "Or weigh the cost of a defect that escapes..."),
    TEXT_OPTION("inspect-cost", 0, &given.inspect_cost, "COST", "...against the cost of an inspection"),
    FLAG_OPTION("best-f1", &given.best_f1, "Or mark parts for the best F1"),
    {0},
};

static bool parse_costs(Rule *rule, GError **error)
{
    double miss = given.miss_cost ? text_to_number(given.miss_cost) : NAN;
    double inspect = given.inspect_cost ? text_to_number(given.inspect_cost) : NAN;
    *rule = (Rule){RULE_COST, fmin(inspect / miss, 1)};
    return (miss > 0 && inspect > 0) ||
           FAIL(error, ERROR_USAGE, "give both --miss-cost and --inspect-cost, as positive numbers in one currency");
}

static bool parse_rule(Training *training, GError **error)
{
    bool by_cost = given.miss_cost || given.inspect_cost;
    int rules = !!given.budget + !!given.catch + by_cost + !!given.best_f1;
    if (rules > 1)
        return FAIL(error, ERROR_USAGE,
                    "choose one of --budget, --catch, --best-f1, and --miss-cost with --inspect-cost");
    training->rule_was_given = rules;
    Rule *rule = &training->rule;
    *rule = (Rule){given.catch ? RULE_CATCH : given.best_f1 ? RULE_BEST_F1 : RULE_BUDGET, STANDARD_BUDGET};
    return by_cost ? parse_costs(rule, error)
                   : parse_share("--budget", given.budget, &rule->value, error) &&
                         parse_share("--catch", given.catch, &rule->value, error);
}

static bool parse_training(const Invocation *call, Training *training, GError **error)
{
    *training = (Training){.test_share = STANDARD_TEST_SHARE, .tune = given.tune};
    if (!call->roles.target)
        return FAIL(error, ERROR_USAGE, "name the column to predict with --target COLUMN; `assay describe` lists them");
    if (!parse_share("--test-share", given.test_share, &training->test_share, error))
        return false;
    if (training->test_share > 0.9)
        return FAIL(error, ERROR_USAGE, "--test-share leaves too little to learn from; it can be at most 90%%");
    return parse_rule(training, error) && check_output(call, given.output, error);
}

static Recipe *load_recipe(GError **error)
{
    if (given.effort && given.recipe && !g_str_equal(given.recipe, "auto"))
        return FAIL_NULL(error, ERROR_USAGE, "--effort applies to the recipe auto; change another with --set");
    if (given.effort && !g_strv_contains((const char *[]){"fast", "normal", "best", NULL}, given.effort))
        return FAIL_NULL(error, ERROR_USAGE, "--effort is fast, normal or best, not \"%s\"", given.effort);
    g_autofree char *name = given.effort && !g_str_equal(given.effort, "normal")
                                ? g_strconcat("auto-", given.effort, NULL)
                                : g_strdup(given.recipe ? given.recipe : "auto");
    g_autoptr(Recipe) written = recipe_load(name, error);
    return written ? recipe_with(written, given.settings, error) : NULL;
}

/* The clock starts now, so reading the table counts. */
static bool parse_deadline(gint64 *deadline, GError **error)
{
    if (!given.time_limit)
        return true;
    char *unit = NULL;
    double amount = g_ascii_strtod(given.time_limit, &unit);
    double seconds = amount * (!*unit || g_str_equal(unit, "s") ? 1
                               : g_str_equal(unit, "m")         ? 60
                               : g_str_equal(unit, "h")         ? 3600
                                                                : 0);
    if (!(seconds > 0 && seconds < 1e9))
        return FAIL(error, ERROR_USAGE, "--time-limit takes a time such as 30s, 5m or 1h, not \"%s\"",
                    given.time_limit);
    *deadline = g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);
    return true;
}

static bool deliver(Invocation *call, const Model *model, GError **error)
{
    if (!given.output)
        notes_add(call->notes, "The model was not saved; -o MODEL saves it.");
    else if (!model_save(model, given.output, error))
        return false;
    if (g_strcmp0(given.output, "-") != 0)
        return command_print(call, model->about, page_training, error);
    g_autoptr(GString) page = command_format(call, model->about, page_training);
    (void)fputs(call->quiet ? "" : page->str, stderr);
    return true;
}

static bool run(Invocation *call, GError **error)
{
    Training training;
    gint64 deadline = 0;
    if (!parse_training(call, &training, error) || !parse_deadline(&deadline, error))
        return false;
    g_autoptr(Recipe) recipe = load_recipe(error);
    g_autoptr(Table) table = recipe ? command_read(call, 0, error) : NULL;
    if (!table)
        return false;

    training.recipe = recipe;
    Run whole = {call->seed, call->notes, bar_start("Training", call->quiet), deadline};
    g_autoptr(Model) model = train(table, &call->roles, &training, whole, error);
    bar_end();
    return model && deliver(call, model, error);
}

const Command train_command = {
    .name = "train",
    .operands = "DATA...",
    .summary = "Learn from parts with known results, and test what was learned",
    .fewest_operands = 1,
    .most_operands = SIZE_MAX,
    .reads_tables = true,
    .takes_roles = true,
    .options = options,
    .run = run,
};
