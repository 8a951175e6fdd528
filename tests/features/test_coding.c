#include "numeric/correlation.h"
#include "numeric/moments.h"
#include "support/check.h"
#include "support/simulated.h"

TEST(dense_codings_scale_impute_and_spell_out_levels)
{
    g_autoptr(Samples) train = simulate((Simulation){.rows = 300, .numbers = 2, .categories = 1, .missing = 0.1});
    for (Coding coding = CODING_STANDARD; coding <= CODING_UNIT; coding++) {
        g_autoptr(Samples) coded = NULL;
        g_autoptr(Transform) transform = transform_fit(train, coding, NULL, 0, 0, &coded, NULL);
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
    g_autoptr(Transform) transform = transform_fit(train, CODING_NATIVE, (uint32_t[]){4}, 1, 0, &coded, NULL);
    assert_near(correlation_with_target(train, coded->x.values), 0, 0.08);

    /* The stored means did see those labels, which shows what would have leaked. */
    g_auto(Arena) arena = {0};
    assert_between(correlation_with_target(train, transform_view(transform, &train->x, &arena).values), 0.3, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dense_codings_scale_impute_and_spell_out_levels),
        cmocka_unit_test(a_rows_own_label_never_reaches_its_level_mean),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
