/* Settings are applied to a recipe's text, which is then read again, so they are checked just as a file is. */
#include "train/recipe.h"

#include "base/text.h"

/* The one section whose stage has a parameter of this name. */
static const char *section_with(const Recipe *recipe, const char *name, GError **error)
{
    g_auto(GStrv) in_file = g_key_file_get_groups(recipe->file, NULL);
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    g_strv_builder_addv(all, (const char **)in_file);
    for (const char *const *implied = (const char *[]){"recipe", "combine", NULL}; *implied; implied++)
        if (!g_key_file_has_group(recipe->file, *implied))
            g_strv_builder_add(all, *implied);
    g_auto(GStrv) sections = g_strv_builder_end(all);

    g_autoptr(GString) choices = g_string_new(NULL);
    const char *found = NULL;
    size_t count = 0;
    for (char **section = sections; *section; section++) {
        const Stage *stage = recipe_stage(recipe, *section);
        if (stage && stage_holder_of(stage, name)) {
            g_string_append_printf(choices, "%s%s.%s", count++ ? ", " : "", stage->name, name);
            found = stage->name;
        }
    }
    if (count > 1)
        return FAIL_NULL(error, ERROR_USAGE, "several stages have \"%s\"; set one of %s", name, choices->str);
    return found ? found
                 : FAIL_NULL(error, ERROR_USAGE, "no stage of recipe %s has \"%s\"; `assay recipes %s` lists them",
                             recipe->name, name, recipe->name);
}

static bool same_name(const char *a, const char *b)
{
    g_autofree char *plain_a = g_strdelimit(g_strdup(a), "-", '_');
    g_autofree char *plain_b = g_strdelimit(g_strdup(b), "-", '_');
    return g_str_equal(plain_a, plain_b);
}

/* Removes what the setting replaces: that parameter, or for another method all those of the old one. */
static void remove_replaced(GKeyFile *file, const Stage *stage, const char *name, const char *value)
{
    const Method *method = stage->params ? stage->params->method : NULL;
    bool new_method = g_str_equal(name, recipe_method_key(stage->name)) && method && !g_str_equal(method->name, value);
    g_autofree char *prefix = g_strconcat(stage->name, ".", NULL);
    for (int tuned = 0; tuned <= 1; tuned++) {
        const char *section = tuned ? "tune" : stage->name;
        g_auto(GStrv) keys = g_key_file_get_keys(file, section, NULL, NULL);
        for (char **key = keys; key && *key; key++) {
            if (tuned && !g_str_has_prefix(*key, prefix))
                continue;
            const char *parameter = *key + (tuned ? strlen(prefix) : 0);
            if (same_name(parameter, name) || (new_method && params_spec(stage->params, parameter)))
                g_key_file_remove_key(file, section, *key, NULL);
        }
    }
}

static bool is_plain_name(const char *name)
{
    return *name && !name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_.")];
}

static Recipe *with_setting(const Recipe *recipe, const char *setting, GError **error)
{
    g_auto(GStrv) sides = g_strsplit(setting, "=", 2);
    if (!sides[0] || !sides[1] || strpbrk(setting, "\r\n") || !g_utf8_validate(setting, -1, NULL))
        return FAIL_NULL(error, ERROR_USAGE, "\"%s\" is not a setting; write STAGE.NAME=VALUE", setting);
    g_auto(GStrv) path = g_strsplit(g_strstrip(sides[0]), ".", 2);
    const char *name = !path[0] ? "" : path[1] ? path[1] : path[0];
    if (!is_plain_name(name))
        return FAIL_NULL(error, ERROR_USAGE, "\"%s\" names no parameter; write STAGE.NAME=VALUE", setting);
    const char *section = path[1] ? path[0] : section_with(recipe, name, error);
    if (!section)
        return NULL;
    const Stage *stage = recipe_stage(recipe, section);
    if (!stage && !g_str_equal(section, "tune") && !(is_plain_name(section) && g_str_equal(name, "learner")))
        return FAIL_NULL(error, ERROR_USAGE, "recipe %s has no stage \"%s\"; `assay recipes %s` lists them",
                         recipe->name, section, recipe->name);

    g_autofree char *before = recipe_text(recipe);
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_key_file_load_from_data(file, before, -1, G_KEY_FILE_NONE, NULL);
    const char *value = g_strstrip(sides[1]);
    if (stage)
        remove_replaced(file, stage, name, value);
    g_key_file_set_value(file, section, name, value);
    g_autofree char *after = g_key_file_to_data(file, NULL, NULL);
    return recipe_parse(recipe->name, after, error);
}

Recipe *recipe_with(const Recipe *recipe, char *const *settings, GError **error)
{
    g_autofree char *text = recipe_text(recipe);
    Recipe *edited = recipe_parse(recipe->name, text, error);
    for (; edited && settings && *settings; settings++) {
        g_autoptr(Recipe) before = edited;
        edited = with_setting(before, *settings, error);
    }
    return edited;
}
