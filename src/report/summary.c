#include "report/summary.h"

#include "report/figures.h"
#include "report/page.h"

enum { LEADING_COLUMNS = 10, NAMES_SHOWN = 6, BAR_WIDTH = 20 };

/* A model file's `about` is trusted no more than the rest of it. */
static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_at(object, key);
    return text ? text : "";
}

static ShortText count_at(const json_t *object, const char *key)
{
    return show_count(json_number_at(object, key));
}

static char *quoted(char *const *names, const char *separator)
{
    GString *list = g_string_new(NULL);
    size_t count = g_strv_length((char **)names);
    for (size_t i = 0; i < MIN(count, NAMES_SHOWN); i++)
        g_string_append_printf(list, "%s\"%s\"", i ? separator : "", names[i]);
    if (count > NAMES_SHOWN)
        g_string_append_printf(list, " and %zu more", count - NAMES_SHOWN);
    return g_string_free_and_steal(list);
}

static char *labels_at(const json_t *target, const char *key)
{
    g_auto(GStrv) labels = json_to_strings(json_object_get(target, key));
    return quoted(labels, " or ");
}

static void page_target(GString *page, const json_t *target)
{
    if (json_object_get(target, "defect")) {
        g_autofree char *defect = labels_at(target, "defect");
        g_autofree char *good = labels_at(target, "good");
        page_line(page, "  In \"%s\", %s is a defect and %s is good.", text_at(target, "name"), defect, good);
        return;
    }
    page_line(page, "  \"%s\" is a measurement.", text_at(target, "name"));
    for (const char *const *side = (const char *[]){"low", "high", NULL}; *side; side++)
        if (!isnan(json_number_at(target, *side)))
            page_line(page, "  Its %s limit is %s.", *side, number_text(json_number_at(target, *side)).chars);
}

void page_data(GString *page, const json_t *target, const json_t *data)
{
    double parts = json_number_at(data, "parts");
    double defects = json_number_at(data, "defects");
    if (isnan(defects))
        page_line(page, "  %s part%s.", show_count(parts).chars, plural(parts));
    else
        page_line(page, "  %s part%s, with %s defect%s (%s).", show_count(parts).chars, plural(parts),
                  show_count(defects).chars, plural(defects), show_share(defects / parts).chars);
    if (json_is_object(target))
        page_target(page, target);
    if (json_number_at(data, "without_result") > 0)
        page_line(page, "  Rows left out because they have no result: %s.", count_at(data, "without_result").chars);
    if (json_number_at(data, "without_time") > 0)
        page_line(page, "  Rows left out because they have no time: %s, of which %s are defects.",
                  count_at(data, "without_time").chars, count_at(data, "defects_without_time").chars);
    if (json_is_true(json_object_get(data, "time_was_inferred")))
        page_line(page, "  \"%s\" is taken as the time at which parts were made; --no-time declines that.",
                  text_at(data, "time"));
}

static void page_method(GString *page, const json_t *test)
{
    const char *split = text_at(test, "split");
    bool in_time = g_str_equal(split, "time");
    const char *how = in_time                       ? "later than those learned from"
                      : g_str_equal(split, "group") ? "in whole groups"
                                                    : "at random";
    double splits = json_number_at(test, "held_out_splits");
    g_autofree char *pooled = splits > 1 ? g_strdup_printf(", pooled from %.0f splits", splits) : g_strdup("");
    g_autofree char *heading = g_strdup_printf("%s: %s parts, %s%s", splits > 0 ? "Held-out test" : "Cross-validated",
                                               count_at(test, "parts").chars, how, pooled);
    page_heading(page, heading);
    page_figures(page, test);
    if (splits > 0)
        page_line(page, "  After this test, the model learned again from every part.");
}

static void page_decision(GString *page, const json_t *about)
{
    if (json_object_get(about, "half_width"))
        page_line(page, "  Nine results in ten should fall within %s of their prediction.",
                  show_number(json_number_at(about, "half_width"), 3).chars);
    const json_t *covered = json_object_get(json_object_get(json_object_get(about, "test"), "intervals"), "covered");
    if (json_is_number(json_array_get(covered, 1)) && json_number_value(json_array_get(covered, 1)) < 0.9)
        page_line(page, "  In the test only %s fell within their interval, so the line drifts; train again often.",
                  show_share(json_number_at(json_object_get(about, "test"), "covered")).chars);
    const json_t *rule = json_object_get(about, "rule");
    if (!rule)
        return;
    const char *kind = text_at(rule, "kind");
    ShortText share = show_share(json_number_at(rule, "value"));
    g_autofree char *purpose = g_str_equal(kind, "budget")  ? g_strdup_printf("to inspect %s of parts", share.chars)
                               : g_str_equal(kind, "catch") ? g_strdup_printf("to catch %s of defects", share.chars)
                               : g_str_equal(kind, "cost")  ? g_strdup("where a miss outweighs an inspection")
                                                            : g_strdup("for the best F1");
    page_line(page, "  Parts are marked from a risk of %s, set %s.",
              show_number(json_number_at(about, "threshold"), 3).chars, purpose);
}

static void page_columns(GString *page, const json_t *columns, size_t most, double least)
{
    Grid grid = {.alignments = "lrl"};
    double leading = json_number_at(json_array_get(columns, 0), "importance");
    for (size_t i = 0; i < MIN(json_array_size(columns), most); i++) {
        const json_t *column = json_array_get(columns, i);
        double share = json_number_at(column, "importance");
        if (!(share >= least))
            break;
        g_autofree char *bar = g_strnfill(leading > 0 ? (size_t)round(BAR_WIDTH * fmin(share / leading, 1)) : 0, '#');
        grid_row(&grid, text_at(column, "name"), show_share(round(share * 1000) / 1000).chars, bar);
    }
    if (!grid.cells)
        page_line(page, "  None.");
    page_grid(page, &grid);
}

void page_left_out(GString *page, const json_t *left_out)
{
    if (!json_array_size(left_out))
        return;
    page_heading(page, "Not learned from");
    g_autoptr(GHashTable) shown = g_hash_table_new(g_str_hash, g_str_equal);
    bool overridable = false;
    for (size_t i = 0; i < json_array_size(left_out); i++) {
        const char *why = text_at(json_array_get(left_out, i), "why");
        const char *reason = text_at(json_array_get(left_out, i), "reason");
        overridable = overridable || g_str_equal(reason, "give-away") || g_str_equal(reason, "counter");
        if (!g_hash_table_add(shown, (char *)why))
            continue;
        g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, true);
        for (size_t j = i; j < json_array_size(left_out); j++)
            if (g_str_equal(text_at(json_array_get(left_out, j), "why"), why))
                g_ptr_array_add(names, (char *)text_at(json_array_get(left_out, j), "name"));
        g_autofree char *list = quoted((char *const *)names->pdata, ", ");
        page_line(page, "  %s: %s", list, why);
    }
    if (overridable)
        page_line(page, "  If one of these is a real setting, known before inspection, --keep COLUMN brings it back.");
}

void page_sentences(GString *page, const char *heading, const json_t *sentences)
{
    g_auto(GStrv) list = json_to_strings(sentences);
    if (*list)
        page_heading(page, heading);
    for (char **sentence = list; *sentence; sentence++)
        page_line(page, "  %s", *sentence);
}

static void page_tuning(GString *page, const json_t *trials)
{
    if (!json_array_size(trials))
        return;
    g_autofree char *heading = g_strdup_printf("Tuned, in %zu trials", json_array_size(trials));
    page_heading(page, heading);
    Grid grid = {.alignments = "lrl"};
    for (size_t t = 0; t < json_array_size(trials); t++) {
        const json_t *trial = json_array_get(trials, t);
        if (!json_is_true(json_object_get(trial, "chosen")))
            continue;
        g_auto(GStrv) settings = json_to_strings(json_object_get(trial, "settings"));
        g_autofree char *joined = g_strjoinv(" ", settings);
        grid_row(&grid, text_at(trial, "metric"), show_number(json_number_at(trial, "value"), 4).chars, joined);
    }
    page_grid(page, &grid);
}

static void page_outline(GString *page, const json_t *about, size_t most_columns, double least_share)
{
    const json_t *test = json_object_get(about, "test");
    page_verdict(page, test, json_object_get(about, "test_other_parts"));
    page_sentences(page, "Check these", json_object_get(about, "findings"));
    if (json_object_get(about, "test_other_parts"))
        page_achievement(page, json_object_get(about, "test_other_parts"), "  Without those parts: ");

    page_heading(page, "Data");
    page_data(page, json_object_get(about, "target"), json_object_get(about, "data"));
    page_method(page, test);
    page_heading(page, "On new parts");
    page_decision(page, about);
    page_heading(page,
                 json_is_true(json_object_get(test, "beats_chance"))
                     ? "Columns that matter, by their share of the model's response (association, not proof of cause)"
                     : "Columns that the model leans on, which may be chance too");
    page_columns(page, json_object_get(about, "columns"), most_columns, least_share);
    page_left_out(page, json_object_get(about, "left_out"));
    page_tuning(page, json_object_get(about, "tuning"));
}

void page_training(GString *page, const json_t *about)
{
    page_outline(page, about, LEADING_COLUMNS, 0.005);
}

static void page_members(GString *page, const json_t *members)
{
    bool measured = json_object_get(json_array_get(members, 0), "rmse");
    Grid grid = {.alignments = "llrrrl"};
    grid_row(&grid, "member", "learner", "rounds", "weight", measured ? "out-of-fold RMSE" : "out-of-fold PR-AUC", "");
    for (size_t m = 0; m < json_array_size(members); m++) {
        const json_t *member = json_array_get(members, m);
        double rounds = json_number_at(member, "rounds");
        double weight = json_number_at(member, "weight");
        double score = json_number_at(member, measured ? "rmse" : "pr_auc");
        g_autofree char *fate =
            *text_at(member, "dropped") ? g_strconcat("dropped: ", text_at(member, "dropped"), NULL) : NULL;
        grid_row(&grid, text_at(member, "name"), text_at(member, "learner"),
                 isnan(rounds) ? "" : show_count(rounds).chars, isnan(weight) ? "" : show_share(weight).chars,
                 isnan(score) ? "" : show_number(score, 3).chars, fate);
    }
    page_grid(page, &grid);
}

void page_model(GString *page, const json_t *about)
{
    page_outline(page, about, SIZE_MAX, 0);
    page_sentences(page, "Notes", json_object_get(about, "notes"));

    const json_t *recipe = json_object_get(about, "recipe");
    g_autofree char *heading = g_strdup_printf("Members, combined by %s", text_at(recipe, "combiner"));
    page_heading(page, heading);
    page_members(page, json_object_get(about, "members"));

    page_heading(page, "Provenance");
    page_line(page, "  Trained by assay %s with seed %.0f, from recipe %s:", text_at(about, "assay"),
              json_number_at(about, "seed"), text_at(recipe, "name"));
    g_auto(GStrv) lines = g_strsplit(text_at(recipe, "text"), "\n", -1);
    for (char **line = lines; *line; line++)
        if (**line)
            page_line(page, "    %s", *line);
}

void page_evaluation(GString *page, const json_t *evaluation)
{
    const json_t *data = json_object_get(evaluation, "data");
    if (json_number_at(data, "share_trained_on") > 0)
        page_line(page,
                  "These figures flatter the model: it was trained on about %s of these parts. Test it on new ones.",
                  show_share(json_number_at(data, "share_trained_on")).chars);
    page_verdict(page, json_object_get(evaluation, "test"), NULL);
    page_heading(page, "Data");
    page_data(page, json_object_get(evaluation, "target"), data);
    page_decision(page, evaluation);
    page_heading(page, "Figures");
    page_figures(page, json_object_get(evaluation, "test"));
}
