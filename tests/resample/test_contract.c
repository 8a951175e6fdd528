/* What every resampler promises, and the small inputs on which others fail. */
#include "base/tasks.h"
#include "numeric/moments.h"
#include "resample/resampler.h"
#include "support/check.h"
#include "support/simulated.h"

static Samples *try_resampling(const Method *method, const char *settings, const Samples *train, uint64_t seed,
                               Notes *notes, GError **error)
{
    g_autoptr(Params) params = params_with(method, settings);
    return ((const Resampler *)method)->resample(&(Resampling){train, params->values, seed, notes}, error);
}

static bool drops_rows(const Method *method)
{
    return g_str_has_suffix(method->name, "-under");
}

static void assert_inherited(const Samples *out, size_t row, const Samples *train)
{
    uint32_t parent = out->origin[row];
    assert_true(out->y[row] == train->y[parent]);
    assert_true(samples_weight(out, row) == samples_weight(train, parent));
    assert_true(train->time ? out->time[row] == train->time[parent] : !out->time);
    assert_true(train->group ? out->group[row] == train->group[parent] : !out->group);
    for (size_t c = 0; c < out->x.columns; c++) {
        const float *value = matrix_column(&out->x, c) + row;
        const float *parents = matrix_column(&train->x, c) + parent;
        assert_int_equal(out->x.levels[c], train->x.levels[c]);
        if (row < out->real_rows || out->x.levels[c])
            assert_memory_equal(value, parents, sizeof(float));
        else
            assert_true(isnan(*parents) ? isnan(*value) : isfinite(*value));
    }
}

static void assert_within_the_defects(const Samples *out)
{
    for (size_t c = 0; c < out->x.columns; c++) {
        const float *values = matrix_column(&out->x, c);
        Moments real = {0};
        for (size_t i = 0; i < out->real_rows; i++)
            moments_add(&real, out->y[i] == 1 ? values[i] : NAN);
        for (size_t i = out->real_rows; i < out->x.rows; i++)
            if (!isnan(values[i]))
                assert_between(values[i], real.low, real.high);
    }
}

/* Resamples, and checks the whole contract. */
static Samples *resampled(const Method *method, double ratio, const char *settings, const Samples *train, Notes *notes)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *all = g_strdup_printf("ratio=%g %s", ratio, settings);
    Samples *out = try_resampling(method, all, train, 1, notes, &error);
    assert_no_error(error);

    double defects = (double)samples_count_defects(train);
    double good = (double)train->x.rows - defects;
    if (drops_rows(method))
        good = fmin(good, fmax(round(defects / ratio), 1));
    assert_int_equal(out->real_rows, defects + good);
    if (!drops_rows(method))
        defects = fmax(defects, round(ratio * good));
    assert_int_equal(out->x.rows, defects + good);
    assert_int_equal(samples_count_defects(out), defects);

    for (size_t row = 0; row < out->x.rows; row++) {
        assert_inherited(out, row, train);
        assert_true(row == 0 || row >= out->real_rows || out->origin[row] > out->origin[row - 1]);
    }
    assert_within_the_defects(out);
    return out;
}

static void assert_note(const Method *method, const char *settings, const Samples *train, const char *part)
{
    g_autoptr(Notes) notes = notes_new();
    samples_free(resampled(method, 1, settings, train, notes));
    g_auto(GStrv) list = notes_list(notes);
    g_autofree char *text = g_strjoinv("\n", list);
    assert_contains(text, part);
}

static const Method *named(const char *name)
{
    return method_find(resamplers, "resampler", name, NULL);
}

static Samples *messy(size_t rows)
{
    Samples *train = simulate((Simulation){.rows = rows, .numbers = 5, .categories = 2, .missing = 0.1, .seed = 3});
    train->weight = arena_new(&train->arena, float, rows);
    train->time = arena_new(&train->arena, double, rows);
    train->group = arena_new(&train->arena, uint32_t, rows);
    for (size_t i = 0; i < rows; i++) {
        train->weight[i] = (float)(1 + i % 3);
        train->time[i] = (double)(i * 37 % rows) * 30;
        train->group[i] = i / 4;
    }
    return train;
}

TEST(every_ratio_is_met_on_messy_rows)
{
    g_autoptr(Samples) train = messy(300);
    const double ratios[] = {0, 0.1, 0.5, 1, 3, 100};
    for (const Method *const *method = resamplers; *method; method++)
        for (size_t r = 0; r < G_N_ELEMENTS(ratios) - !drops_rows(*method); r++)
            samples_free(resampled(*method, ratios[r], "", train, NULL));
    FOR_EACH_SIMD_LEVEL (level) {
        samples_free(resampled(named("symprod"), 1, "scoring=literal cutoff=1.2", train, NULL));
        samples_free(resampled(named("mcdc-mf-smote"), 1, "strict=yes", train, NULL));
        samples_free(resampled(named("kmeans-smote"), 1, "richness=0.1", train, NULL));
    }
}

TEST(no_rows_one_class_and_measurements_are_refused)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Samples) measured = simulate((Simulation){.goal = GOAL_MEASUREMENT, .rows = 9, .numbers = 2});
    for (const Method *const *method = resamplers; *method; method++) {
        for (size_t rows = 0; rows < 3; rows++) {
            g_autoptr(Samples) train = samples_new(GOAL_PASS_FAIL, rows, 2, NULL);
            assert_null(try_resampling(*method, "", train, 1, NULL, &error));
            assert_error_says(error, "needs both classes");
        }
        assert_null(try_resampling(*method, "", measured, 1, NULL, &error));
        assert_error_says(error, "pass/fail");
    }
}

TEST(one_to_five_defects_give_the_exact_count_and_a_note)
{
    for (int defects = 1; defects <= 5; defects++) {
        g_autoptr(Samples) train = simulate((Simulation){.rows = 40, .numbers = 3, .defect_share = defects / 40.0});
        for (const Method *const *method = resamplers; *method; method++)
            assert_note(*method, "", train, "at most 5 defects");
        assert_note(named("smote"), "", train, defects == 1 ? "could only copy" : "too few rows for 5 neighbours");
    }
}

TEST(tiny_tables_and_a_lone_good_part_work)
{
    for (size_t rows = 2; rows < 7; rows++) {
        for (size_t defects = 1; defects < rows; defects++) {
            Simulation simulation = {.rows = rows, .numbers = 1, .defect_share = (double)defects / (double)rows};
            g_autoptr(Samples) train = simulate(simulation);
            for (const Method *const *method = resamplers; *method; method++)
                samples_free(resampled(*method, 7, "", train, NULL));
        }
    }
}

TEST(only_categories_only_empty_cells_and_no_columns_work)
{
    const Simulation simulations[] = {
        {.rows = 120, .categories = 3, .missing = 0.2},
        {.rows = 120, .numbers = 2, .categories = 1, .missing = 1},
        {.rows = 120},
    };
    for (size_t s = 0; s < G_N_ELEMENTS(simulations); s++) {
        g_autoptr(Samples) train = simulate(simulations[s]);
        for (const Method *const *method = resamplers; *method; method++)
            samples_free(resampled(*method, 1, "", train, NULL));
    }
}

TEST(extreme_scales_stay_finite)
{
    g_autoptr(Samples) train = simulate((Simulation){.rows = 100, .numbers = 3});
    for (size_t i = 0; i < 100; i++) {
        matrix_column(&train->x, 0)[i] *= 1e-40F;
        matrix_column(&train->x, 1)[i] = tanhf(matrix_column(&train->x, 1)[i]) * FLT_MAX;
    }
    matrix_column(&train->x, 2)[7] = 1e30F;
    for (const Method *const *method = resamplers; *method; method++)
        samples_free(resampled(*method, 1, "", train, NULL));
}

TEST(counts_and_settings_keep_to_their_values)
{
    g_autoptr(Samples) train = simulate((Simulation){.rows = 400, .numbers = 4});
    for (size_t i = 0; i < 400; i++)
        matrix_column(&train->x, 3)[i] = 2.5F * (float)(i * i % 7);
    for (const Method *const *method = resamplers; *method; method++) {
        g_autoptr(Samples) out = resampled(*method, 1, "", train, NULL);
        for (size_t i = 0; i < out->x.rows; i++) {
            float value = matrix_column(&out->x, 3)[i];
            assert_true(value == 0 || value == 2.5 || value == 5 || value == 10);
        }
    }
}

TEST(separated_classes_and_small_quotas_fall_back)
{
    g_autoptr(Samples) train = simulate((Simulation){.rows = 200, .numbers = 1});
    samples_free(resampled(named("adasyn"), 33.0 / 170, "", train, NULL));
    for (size_t i = 0; i < 200; i++)
        train->x.values[i] += 100 * train->y[i];
    assert_note(named("adasyn"), "", train, "used plain SMOTE");
    assert_note(named("borderline-smote"), "", train, "used plain SMOTE");
}

TEST(kmeans_smote_survives_no_rich_cluster_and_repeated_points)
{
    g_autoptr(Samples) mixed = simulate((Simulation){.rows = 400, .numbers = 2});
    for (size_t i = 0; i < 400; i++)
        mixed->y[i] = i % 20 == 0;
    assert_note(named("kmeans-smote"), "", mixed, "used plain SMOTE");

    g_autoptr(Samples) repeated = samples_new(GOAL_PASS_FAIL, 12, 2, NULL);
    for (int i = 0; i < 12; i++) {
        repeated->x.values[i] = repeated->x.values[12 + i] = (float)(1 + i % 3);
        repeated->y[i] = i % 3 == 0;
    }
    for (const Method *const *method = resamplers; *method; method++)
        samples_free(resampled(*method, 1, "", repeated, NULL));
}

static bool same_rows(const Samples *a, const Samples *b)
{
    return a->x.rows == b->x.rows && !memcmp(a->x.values, b->x.values, a->x.rows * a->x.columns * sizeof(float));
}

TEST(the_seed_decides_and_the_threads_do_not)
{
    g_autoptr(Samples) train = messy(1000);
    for (const Method *const *method = resamplers; *method; method++) {
        tasks_set_threads(1);
        g_autoptr(Samples) alone = try_resampling(*method, "", train, 1, NULL, NULL);
        tasks_set_threads(3);
        g_autoptr(Samples) together = try_resampling(*method, "", train, 1, NULL, NULL);
        g_autoptr(Samples) reseeded = try_resampling(*method, "", train, 2, NULL, NULL);
        assert_true(same_rows(alone, together));
        assert_int_equal(same_rows(alone, reseeded), *method == named("furthest-under"));
    }
    tasks_set_threads(0);
}

TEST(running_out_of_memory_anywhere_is_an_error)
{
    g_autoptr(Samples) train = messy(60);
    for (const Method *const *method = resamplers; *method; method++) {
        const char *settings = *method == named("kmeans-smote")    ? "clusters=2 richness=0"
                               : *method == named("mcdc-mf-smote") ? "min_points=2 radius=2"
                                                                   : "";
        g_autoptr(GError) error = NULL;
        g_autoptr(Samples) out = NULL;
        for (long countdown = 1; !out; countdown++) {
            arena_fail_after(countdown);
            out = try_resampling(*method, settings, train, 1, NULL, &error);
            if (!out)
                assert_error_says(error, "out of memory");
        }
        /* It succeeded by outlasting the countdown, and not by ignoring a failure. */
        assert_null(arena_new(&out->arena, char, 1));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_ratio_is_met_on_messy_rows),
        cmocka_unit_test(no_rows_one_class_and_measurements_are_refused),
        cmocka_unit_test(one_to_five_defects_give_the_exact_count_and_a_note),
        cmocka_unit_test(tiny_tables_and_a_lone_good_part_work),
        cmocka_unit_test(only_categories_only_empty_cells_and_no_columns_work),
        cmocka_unit_test(extreme_scales_stay_finite),
        cmocka_unit_test(counts_and_settings_keep_to_their_values),
        cmocka_unit_test(separated_classes_and_small_quotas_fall_back),
        cmocka_unit_test(kmeans_smote_survives_no_rich_cluster_and_repeated_points),
        cmocka_unit_test(the_seed_decides_and_the_threads_do_not),
        cmocka_unit_test(running_out_of_memory_anywhere_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
