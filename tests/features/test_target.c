#include "support/check.h"
#include "support/plant.h"

/* The target is read from a column with these cells, and described as one letter a row: D, g, or - for no result. */
static char *read_results(const char *cells, Roles roles, GError **error)
{
    g_auto(GStrv) list = g_strsplit(cells, "|", -1);
    g_autoptr(GString) csv = g_string_new("x,result\n");
    for (size_t i = 0; list[i]; i++)
        g_string_append_printf(csv, "%zu.5,%s\n", i, list[i]);
    g_autoptr(Table) table = read_with_roles(scratch_file("results.csv", csv->str), &roles);
    g_autoptr(Target) target = target_infer(table, &roles, error);
    if (!target)
        return NULL;
    if (target->goal == GOAL_MEASUREMENT)
        return g_strdup("measurement");
    g_auto(Arena) arena = {0};
    const double *values = target_read(target, table, &arena, NULL);
    char *letters = g_malloc0(table->rows + 1);
    for (size_t i = 0; i < table->rows; i++)
        letters[i] = isnan(values[i]) ? '-' : values[i] == 1 ? 'D' : 'g';
    return letters;
}

#define LIST(...) ((char *[]){__VA_ARGS__, NULL})

TEST(labels_mean_what_a_plant_means_by_them)
{
    const struct {
        const char *cells;
        Roles roles;
        const char *expected;
    } cases[] = {
        {"OK|NG|OK", {0}, "gDg"},
        {"1|0|1", {0}, "gDg"},
        {"OK|ok |NG|Ok", {0}, "ggDg"},
        {"0|1.0|0.0|0|1", {.defect = LIST("1")}, "gDggD"},
        {"---|Fehler|---", {0}, "gDg"},
        {"---|Fehler|Grat|---", {.defect = LIST("Fehler", "Grat")}, "gDDg"},
        {"OK|---|NG|OK||NA", {0}, "g-Dg--"},
        {"|crack||", {.good = LIST("")}, "gDgg"},
        {"A|B|C|A", {.defect = LIST("c", "B")}, "gDDg"},
        {"合格|不合格|合格", {0}, "gDg"},
        {"1|2|3|4|5|6|7|8|9|10|11", {0}, "measurement"},
        {"27.1|27.2|27.3", {0}, "measurement"},
        {"1|2|3", {.measurement = true}, "measurement"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_autofree char *letters = read_results(cases[i].cells, cases[i].roles, &error);
        assert_no_error(error);
        assert_string_equal(letters, cases[i].expected);
    }
}

TEST(an_unclear_target_is_refused_with_the_remedy)
{
    const struct {
        const char *cells;
        Roles roles;
        const char *expected;
    } cases[] = {
        {"OK|OK|NA", {0}, "needs both good parts and defects"},
        {"OK|NG", {0}, "--defect VALUE"},
        {"1|2|3|1", {0}, "--measurement"},
        {"OK|NG|OK", {.defect = LIST("bad")}, "never has the value \"bad\"; it has \"OK\" (2), \"NG\" (1)"},
        {"OK|NG|OK", {.defect = LIST("OK", "NG")}, "makes every part a defect"},
        {"OK|NG|OK", {.measurement = true}, "does not hold numbers"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        GError *error = NULL;
        assert_null(read_results(cases[i].cells, cases[i].roles, &error));
        assert_error_says(error, cases[i].expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(labels_mean_what_a_plant_means_by_them),
        cmocka_unit_test(an_unclear_target_is_refused_with_the_remedy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
