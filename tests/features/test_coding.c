#include "numeric/correlation.h"
#include "numeric/moments.h"
#include "support/check.h"
#include "support/simulated.h"

TEST(dense_codings_scale_impute_and_spell_out_levels)
{
    g_autoptr(Samples) train = simulate((Simulation){.rows = 300, .numbers = 2, .categories = 1, .missing = 0.1});
    for (Coding coding = CODING_STANDARD; coding <= CODING_UNIT; coding++) {
        g_autoptr(Samples) coded = NULL;
        g_autoptr(Transform) transform = transform_fit(train, &(Design){.coding = coding}, 0, &coded, NULL);
        assert_int_equal(coded->x.columns, 2 + 5 + 1);
        Moments raw = moments_of_floats(matrix_column(&train->x, 0), 300);
        for (size_t i = 0; i < 300; i++) {
            double value = matrix_column(&train->x, 0)[i];
            value = isnan(value) ? moments_mean(&raw) : value;
            assert_near(matrix_column(&coded->x, 0)[i],
                        coding == CODING_UNIT ? (value - raw.low) / (raw.high - raw.low)
                                              : (value - moments_mean(&raw)) / moments_deviation(&raw),
                        1e-5);
            float code = matrix_column(&train->x, 2)[i];
            for (size_t level = 0; level <= 5; level++)
                assert_near(matrix_column(&coded->x, 2 + level)[i], level == (isnan(code) ? 5 : (size_t)code), 0);
        }
    }
}

TEST(emphasis_sets_each_columns_variance)
{
    g_autoptr(Samples) train = simulate((Simulation){.rows = 300, .numbers = 2});
    g_autoptr(Samples) coded = NULL;
    g_autoptr(Transform) transform =
        transform_fit(train, &(Design){CODING_STANDARD, .emphasis = (double[]){1, 0.25}}, 0, &coded, NULL);
    Moments second = moments_of_floats(matrix_column(&coded->x, 1), 300);
    assert_near(moments_deviation(&second), 0.5, 1e-5);
}

TEST(pairs_follow_the_difference_product_and_ratio_in_the_columns_own_units)
{
    enum { ROWS = 200 };
    g_autoptr(Samples) train = simulate((Simulation){.rows = ROWS, .numbers = 3, .missing = 0.05});
    Inputs units = {3,
                    (Input[]){{.centre = 40, .scale = 8}, {.centre = 15, .scale = 2}, {.centre = 1e5, .scale = 0.001}}};
    g_autoptr(Samples) coded = NULL;
    g_autoptr(Transform) transform =
        transform_fit(train, &(Design){CODING_NATIVE, .paired = 3, .units = &units}, 0, &coded, NULL);
    assert_int_equal(coded->x.columns, 3 + 3); /* the third column varies too little to pair */

    for (size_t kind = 0; kind < 3; kind++) {
        double expected[ROWS];
        double made[ROWS];
        for (size_t i = 0; i < ROWS; i++) {
            double a = 40 + 8.0 * matrix_column(&train->x, 0)[i];
            double b = 15 + 2.0 * matrix_column(&train->x, 1)[i];
            expected[i] = kind == 0 ? a - b : kind == 1 ? a * b : a / b;
            made[i] = matrix_column(&coded->x, 3 + kind)[i];
            assert_int_equal(!isnan(made[i]), !isnan(expected[i]));
        }
        assert_near(correlation(made, expected, ROWS), 1, 1e-9);
    }
}

static double correlation_with_target(const Samples *samples, const float *column)
{
    g_autofree double *a = g_new(double, samples->x.rows);
    g_autofree double *b = g_new(double, samples->x.rows);
    for (size_t i = 0; i < samples->x.rows; i++) {
        a[i] = column[i];
        b[i] = samples->y[i];
    }
    return correlation(a, b, samples->x.rows);
}

TEST(a_rows_own_label_never_reaches_its_level_mean)
{
    g_autoptr(Samples) train = simulate((Simulation){.rows = 2000, .numbers = 3, .categories = 2, .levels = 400});
    g_autoptr(Samples) coded = NULL;
    g_autoptr(Transform) transform =
        transform_fit(train, &(Design){CODING_NATIVE, (uint32_t[]){4}, .input_count = 1}, 0, &coded, NULL);
    assert_near(correlation_with_target(train, coded->x.values), 0, 0.08);

    /* The stored means did see those labels, which shows what would have leaked. */
    g_auto(Arena) arena = {0};
    assert_between(correlation_with_target(train, transform_view(transform, &train->x, &arena).values), 0.3, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dense_codings_scale_impute_and_spell_out_levels),
        cmocka_unit_test(emphasis_sets_each_columns_variance),
        cmocka_unit_test(pairs_follow_the_difference_product_and_ratio_in_the_columns_own_units),
        cmocka_unit_test(a_rows_own_label_never_reaches_its_level_mean),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
