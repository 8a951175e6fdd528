#include "base/params.h"
#include "base/rng.h"
#include "base/text.h"
#include "support/check.h"

typedef struct {
    int min_leaf;
    double rate;
    bool balanced;
    int kernel;
} Toy;

static const ParamSpec toy_specs[] = {
    PARAM_INT(Toy, min_leaf, 1, 100, "20", "Rows"),
    PARAM_REAL(Toy, rate, 0, 1, "0.1", "Rate"),
    PARAM_BOOL(Toy, balanced, "no", "Balance"),
    PARAM_CHOICE(Toy, kernel, "rbf|linear", "rbf", "Kernel"),
    {0},
};
static const Method toy = {"toy", "A toy", toy_specs, sizeof(Toy), "rate=0.3"};

TEST(presets_and_settings_override_the_standards)
{
    g_autoptr(Params) params = params_new(&toy);
    const Toy *values = params->values;
    assert_int_equal(values->min_leaf, 20);
    assert_near(values->rate, 0.3, 0);
    assert_true(params_parse(params, " min-leaf=7  balanced=yes kernel=linear ", NULL));
    assert_int_equal(values->min_leaf, 7);
    assert_true(values->balanced);
    assert_int_equal(values->kernel, 1);
    g_autofree char *kernel = params_text(params, params_spec(params, "kernel"));
    assert_string_equal(kernel, "linear");
}

TEST(a_wrong_setting_says_what_would_be_right)
{
    const char *cases[][2] = {
        {"depth=3", "it has min_leaf, rate, balanced, kernel"},
        {"min_leaf=2.5", "a whole number from 1 to 100"},
        {"rate=2", "a number from 0 to 1"},
        {"rate=nan", "a number from 0 to 1"},
        {"rate=0,5", "a number from 0 to 1"},
        {"kernel=cubic", "rbf or linear"},
        {"rate", "NAME=VALUE"},
    };
    g_autoptr(Params) params = params_new(&toy);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        GError *error = NULL;
        assert_false(params_parse(params, cases[i][0], &error));
        assert_error_says(error, cases[i][1]);
    }
}

TEST(numbers_read_back_unchanged)
{
    assert_string_equal(number_text(0.1).chars, "0.1");
    Rng rng = {1};
    for (int i = 0; i < 2000; i++) {
        double value = ldexp(rng_normal(&rng), (int)rng_below(&rng, 600) - 300);
        assert_near(text_to_number(number_text(value).chars), value, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(presets_and_settings_override_the_standards),
        cmocka_unit_test(a_wrong_setting_says_what_would_be_right),
        cmocka_unit_test(numbers_read_back_unchanged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
