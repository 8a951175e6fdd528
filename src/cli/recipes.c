#include "cli/command.h"
#include "report/page.h"
#include "train/recipe.h"

/* A built-in recipe's first line is a comment that says what it is. */
static void page_list(GString *page, const json_t *recipes)
{
    Grid grid = {.alignments = "ll"};
    for (size_t r = 0; r < json_array_size(recipes); r++) {
        const char *text = json_string_at(json_array_get(recipes, r), "text") + strlen("# ");
        grid_cell(&grid, "%s", json_string_at(json_array_get(recipes, r), "name"));
        grid_cell(&grid, "%.*s", (int)strcspn(text, "\n"), text);
    }
    page_line(page, "Built-in recipes; `assay recipes NAME` prints one, to read or to start your own from.");
    page_grid(page, &grid);
}

static void page_text(GString *page, const json_t *recipe)
{
    g_string_append(page, json_string_at(recipe, "text"));
}

static bool run(Invocation *call, GError **error)
{
    const char *name = call->operands[0];
    json_auto_t *recipes = json_array();
    for (const Embedded *builtin = builtin_recipes; builtin->name; builtin++)
        if (!name || g_str_equal(name, builtin->name))
            json_array_append_new(recipes, json_pack("{s:s, s:s}", "name", builtin->name, "text", builtin->text));
    if (!json_array_size(recipes))
        return FAIL(error, ERROR_USAGE, "there is no built-in recipe \"%s\"; `assay recipes` lists them", name);
    return name ? command_print(call, json_array_get(recipes, 0), page_text, error)
                : command_print(call, recipes, page_list, error);
}

const Command recipes_command = {
    .name = "recipes",
    .operands = "[NAME]",
    .summary = "List the built-in recipes, or print one",
    .most_operands = 1,
    .run = run,
};
