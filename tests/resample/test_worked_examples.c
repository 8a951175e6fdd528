/* Each method on a few rows of one column, worked by hand from its formulas. */
#include "numeric/moments.h"
#include "numeric/order.h"
#include "resample/bursts.h"
#include "resample/methods.h"
#include "resample/symprod.h"
#include "resample/validity.h"
#include "support/check.h"
#include "support/simulated.h"

/* The defects come first. */
static Samples *line_of(const float *values, size_t rows, size_t defects)
{
    Samples *samples = samples_new(GOAL_PASS_FAIL, rows, 1, NULL);
    memcpy(samples->x.values, values, rows * sizeof(float));
    for (size_t i = 0; i < defects; i++)
        samples->y[i] = 1;
    return samples;
}
#define LINE(values, defects) line_of(values, G_N_ELEMENTS(values), defects)

static Samples *seeded(const Resampler *resampler, const char *settings, const Samples *train, uint64_t seed)
{
    g_autoptr(Params) params = params_with(&resampler->method, settings);
    Samples *out = resampler->resample(&(Resampling){train, params->values, seed, NULL}, NULL);
    assert_non_null(out);
    return out;
}

static Samples *resampled(const Resampler *resampler, const char *settings, const Samples *train)
{
    return seeded(resampler, settings, train, 1);
}

/* Synthetic rows from low to high, both included. */
static size_t made_between(const Samples *out, float low, float high)
{
    size_t count = 0;
    for (size_t i = out->real_rows; i < out->x.rows; i++)
        count += out->x.values[i] >= low && out->x.values[i] <= high;
    return count;
}

/* `phi` has a value for each defect, which is 0 for those that are not seeds. */
static void assert_seeds(const Samples *train, const char *settings, const double *phi)
{
    g_autoptr(Params) params = params_with(&symprod_resampler.method, settings);
    size_t defects = samples_count_defects(train);
    Growth growth = {.job = &(Resampling){train, params->values, 1, NULL}, .x = &train->x};
    growth.defects = rows_all(&growth.arena, defects);
    growth.good = (Rows){train->origin + defects, train->x.rows - defects};
    Seeds seeds;
    assert_true(symprod_seeds(&growth, &seeds, NULL));

    double total = 0;
    size_t count = 0;
    for (size_t i = 0; i < defects; i++) {
        total += phi[i];
        count += phi[i] > 0;
    }
    assert_int_equal(seeds.defects.count, count);
    for (size_t i = 0; i < count; i++)
        assert_near(seeds.chances[i], phi[seeds.defects.at[i]] / total, 1e-6);
    arena_clear(&growth.arena);
}

/* These have mean 0 and deviation 5, so the defects stand at -1.4, -1 and 0.2, and the good parts at -0.2, 1 and 1.4.
 * The defects' distances to their own class add up to 2, 1.6 and 2.8, so C = 1/2, 5/8 and 5/14, which scale to 8/15, 1
 * and 0. The good parts' are the same in reverse. */
static const float SIX[] = {-7, -5, 1, -1, 5, 7};

TEST(symprod_scores_by_scaled_closeness)
{
    g_autoptr(Samples) train = LINE(SIX, 3);
    const double own[] = {(1 / 1.4 + 0) / 2, (8.0 / 15 / 1.4 + 0) / 2, (1 / 2.2 + 8.0 / 15 / 2.6) / 2};
    const double other[] = {(0 + 1 / 3.4) / 2, (0 + 1 / 3.0) / 2, (0 + 1 / 1.8) / 2};
    double phi[3];
    for (int i = 0; i < 3; i++)
        phi[i] = (own[i] + 1) / (other[i] + 1);

    /* The ratios of the pulls are 2.43, 1.14 and 1.19. Only one passes 1.3, which is therefore lowered to 1.17. */
    FOR_EACH_SIMD_LEVEL (level) {
        assert_seeds(train, "neighbours=2", phi);
        assert_seeds(train, "neighbours=2 cutoff=1.15", (double[]){phi[0], 0, phi[2]});
        assert_seeds(train, "neighbours=2 cutoff=1.3", (double[]){phi[0], 0, phi[2]});
    }
}

/* The third defect is pulled by 0.83 and 1.67, and is no seed. */
static const double LITERAL_PHI[] = {
    (0.625 / 0.4 + 5.0 / 14 / 1.6 + 1) / (5.0 / 14 / 1.2 + 0.625 / 2.4 + 1),
    (0.5 / 0.4 + 5.0 / 14 / 1.2 + 1) / (5.0 / 14 / 0.8 + 0.625 / 2 + 1),
    0,
};

TEST(symprod_scores_literally)
{
    g_autoptr(Samples) train = LINE(SIX, 3);
    assert_seeds(train, "neighbours=2 scoring=literal", LITERAL_PHI);
}

/* U1 P1 > U2 P2, which puts the blend nearer the first seed, with chance 1 - P2 / 2 P1. */
TEST(symprod_blends_lean_towards_the_likelier_seed)
{
    g_autoptr(Samples) train = LINE(SIX, 3);
    double nearer_first = 0;
    for (int seed = 0; seed < 40; seed++) {
        g_autoptr(Samples) out = seeded(&symprod_resampler, "neighbours=2 scoring=literal ratio=100", train, seed);
        assert_int_equal(made_between(out, -7, -5), 297);
        nearer_first += made_between(out, -7, -6) / (297.0 * 40);
    }
    assert_near(nearer_first, 1 - LITERAL_PHI[1] / LITERAL_PHI[0] / 2, 0.02);
}

/* 1 and -1 are 1.37 deviations from their classes. The rest have deviation root 37, and all their C scale to 1. */
TEST(symprod_sets_noise_aside)
{
    g_autoptr(Samples) train = LINE(SIX, 3);
    double own = 1 / (1 + 2 / sqrt(37));
    double phi[] = {(own + 1) / (1 / (1 + 12 / sqrt(37)) + 1), (own + 1) / (1 / (1 + 10 / sqrt(37)) + 1), 0};
    assert_seeds(train, "neighbours=1 noise_threshold=1.3", phi);
}

TEST(bursts_match_sliding_every_window)
{
    Rng rng = rng_stream(1, 0);
    for (size_t count = 0; count < 60; count++) {
        g_auto(Arena) arena = {0};
        double times[60];
        for (size_t i = 0; i < count; i++)
            times[i] = (double)rng_below(&rng, 300);
        Windows windows = {-3, 1.0 + rng_below(&rng, 30), 1.0 + rng_below(&rng, 12), rng_below(&rng, 4)};
        bool expected[60] = {0};
        for (int opens = -3; opens < 300; opens += (int)windows.step) {
            size_t held = 0;
            for (size_t i = 0; i < count; i++)
                held += times[i] >= opens && times[i] < opens + windows.length;
            for (size_t i = 0; held > windows.calm && i < count; i++)
                expected[i] |= times[i] >= opens && times[i] < opens + windows.length;
        }
        assert_memory_equal(bursts_mark(&arena, times, count, windows), expected, count);
    }
}

/* `radius` is in the column's own units. */
static Samples *mcdc(const Samples *train, double radius, const char *settings)
{
    Moments moments = moments_of_floats(train->x.values, train->x.rows);
    g_autofree char *all = g_strdup_printf("radius=%g %s", radius / moments_deviation(&moments), settings);
    return resampled(&mcdc_mf_smote_resampler, all, train);
}

/* Within 1.5, the defects form a cluster of 4 with cores 1 and 2, and one of 3 with core 21; 50 is noise. Two good
 * parts are near that last core and none near the others, so Q = 4 and 9/5. The second cluster came in one burst. So W
 * = 4/7 + 4/5.8 + 0 and 3/7 + 1.8/5.8 + 1, which divide 100 rows as 42 and 58; and without the bursts, 63 and 37. */
TEST(mcdc_weighs_clusters_by_size_purity_and_bursts)
{
    const float values[] = {0, 1, 2, 3, 20, 21, 22, 50, 4, 19.8F, 22.2F, 60, 70, 80, 90, 100};
    double times[16] = {1000, 2000, 3000, 4000, 5000, 5100, 5599, 7000};
    g_autoptr(Samples) train = LINE(values, 8);
    g_autoptr(Samples) untimed = mcdc(train, 1.5, "ratio=13.5");
    assert_int_equal(made_between(untimed, 0, 3), 63);
    assert_int_equal(made_between(untimed, 20, 22), 37);

    train->time = times;
    g_autoptr(Samples) timed = mcdc(train, 1.5, "ratio=13.5 calm_defects=2");
    assert_int_equal(made_between(timed, 0, 3), 42);
    assert_int_equal(made_between(timed, 20, 22), 58);

    g_autoptr(Samples) by_size = mcdc(train, 1.5, "ratio=13.5 size_weight=0 purity_weight=0");
    assert_int_equal(made_between(by_size, 0, 3), 57);
}

/* The good parts at 4, 4.5 and 5 are cores within 1.2, and that at 8 is not. The defect at 6.5 is of another cluster.
 */
TEST(mcdc_refuses_proposals_where_good_parts_hold_the_ground)
{
    const Terrain terrain = {
        .defects = {4, 1, 0, (float[]){0, 10, 2.5F, 6.5F}},
        .good = {4, 1, 0, (float[]){4, 4.5F, 5, 8}},
        .reach = 1.2F * 1.2F,
        .least = 3,
        .clusters = {2, (uint32_t[]){0, 0, 0, 1}},
    };
    const double proposals[] = {1, 3.1, 3.5, 6.1, 6.3, 7.9};
    const bool expected[2][6] = {{true, true, false, false, true, true}, {true, false, false, false, true, true}};
    Parent parents[12];
    Blends blends = {6, 2, parents};
    for (size_t i = 0; i < 6; i++)
        blend_between(blends_at(&blends, i), 0, 1, proposals[i] / 10);
    for (int strict = 0; strict < 2; strict++) {
        g_autoptr(Validity) validity = validity_new(&terrain, strict, 6, (Effort){0}, NULL);
        bool valid[6];
        assert_true(validity_judge(validity, &blends, (Rows){(uint32_t[]){0, 1, 2, 3, 4, 5}, 6}, valid, NULL));
        assert_memory_equal(valid, expected[strict], 6);
    }
}

/* Good parts fill all but 1/64 of the way at each end between two defects. The three tries then succeed with chances
 * 1/32, 1/32 and 1/16, or 0.0413 for a proposal; so 20 proposals a row fill 83% of the quota, or 62% with no halving.
 */
TEST(mcdc_halves_its_way_towards_the_parent_and_then_copies)
{
    float values[2 + 245] = {0, 64};
    for (int i = 0; i < 245; i++)
        values[2 + i] = 1.5F + 0.25F * (float)i;
    g_autoptr(Samples) train = LINE(values, 2);
    const char *settings[] = {"ratio=20 strict=yes", "ratio=20 strict=yes jump=1"};
    const double filled[] = {0.826, 0.625};
    for (int s = 0; s < 2; s++) {
        g_autoptr(Samples) out = mcdc(train, 0.501, settings[s]);
        assert_int_equal(made_between(out, 1, 63), 0);
        assert_near(made_between(out, 1e-9F, 63.99999F) / 4898.0, filled[s], 0.04);
    }
}

/* Three pairs of defects. Both of the second pair have a good part nearest, one of the third, and none of the first. */
TEST(adasyn_follows_the_good_parts_nearby)
{
    const float values[] = {0, 1, 100, 101, 200, 201, 100.4F, 201.5F};
    g_autoptr(Samples) train = LINE(values, 6);
    g_autoptr(Samples) out = resampled(&adasyn_resampler, "neighbours=1 ratio=48", train);
    assert_int_equal(made_between(out, 100, 101), 60);
    assert_int_equal(made_between(out, 200, 201), 30);
}

/* Of their two nearest rows, the first three defects have no good part, the next pair one, and the last pair two. */
TEST(borderline_smote_skips_the_safe_and_the_surrounded)
{
    const float values[] = {0, 1, 2, 100, 101, 200, 203, 102, 201, 202};
    g_autoptr(Samples) train = LINE(values, 7);
    g_autoptr(Samples) out = resampled(&borderline_smote_resampler, "neighbours=1 surroundings=2 ratio=19", train);
    assert_int_equal(made_between(out, 100, 101), 50);
}

/* Two clusters of 3 defects, one spread 3 times as wide: e = 0.738, so their weights are as 1 to 2.25. */
TEST(kmeans_smote_favours_the_sparse_cluster)
{
    const float values[] = {0, 1, 2, 1000, 1003, 1006, 5000, 5001};
    g_autoptr(Samples) train = LINE(values, 6);
    g_autoptr(Samples) out = resampled(&kmeans_smote_resampler, "clusters=3 ratio=53", train);
    assert_int_equal(made_between(out, 0, 2), 31);
    assert_int_equal(made_between(out, 1000, 1006), 69);
}

/* The good parts' centre is 8.3, so the traversal takes 9, 20, 0 and then 4. */
TEST(furthest_under_starts_in_the_middle)
{
    const float values[] = {50, 50, 50, 50, 0, 1, 4, 9, 11, 13, 20};
    g_autoptr(Samples) train = LINE(values, 4);
    g_autoptr(Samples) out = resampled(&furthest_under_resampler, "", train);
    assert_memory_equal(out->x.values + 4, ((float[]){0, 4, 9, 20}), 4 * sizeof(float));
}

/* Classes of over 20,000 rows take the paths that sample, approximate or divide. */
TEST(large_classes_still_give_the_right_rows)
{
    g_autoptr(Samples) train = simulate((Simulation){.rows = 21000, .numbers = 2, .defect_share = 0.01});
    g_autoptr(Samples) grown = resampled(&symprod_resampler, "ratio=0.02", train);
    assert_int_equal(samples_count_defects(grown), 416);

    /* Half of an even line, region by region, leaves no long gap. */
    g_autoptr(Samples) line = samples_new(GOAL_PASS_FAIL, 21000, 1, NULL);
    for (size_t i = 0; i < 21000; i++) {
        line->x.values[i] = (float)(i * 11 % 21000);
        line->y[i] = i == 0;
    }
    g_autoptr(Samples) thinned = resampled(&furthest_under_resampler, "ratio=0.0001", line);
    assert_int_equal(thinned->x.rows, 10001);
    g_auto(Arena) arena = {0};
    const uint32_t *order = order_ascending_floats(&arena, thinned->x.values, 10001);
    for (size_t i = 1; i < 10001; i++)
        assert_between(thinned->x.values[order[i]] - thinned->x.values[order[i - 1]], 1, 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(symprod_scores_by_scaled_closeness),
        cmocka_unit_test(symprod_scores_literally),
        cmocka_unit_test(symprod_blends_lean_towards_the_likelier_seed),
        cmocka_unit_test(symprod_sets_noise_aside),
        cmocka_unit_test(bursts_match_sliding_every_window),
        cmocka_unit_test(mcdc_weighs_clusters_by_size_purity_and_bursts),
        cmocka_unit_test(mcdc_refuses_proposals_where_good_parts_hold_the_ground),
        cmocka_unit_test(mcdc_halves_its_way_towards_the_parent_and_then_copies),
        cmocka_unit_test(adasyn_follows_the_good_parts_nearby),
        cmocka_unit_test(borderline_smote_skips_the_safe_and_the_surrounded),
        cmocka_unit_test(kmeans_smote_favours_the_sparse_cluster),
        cmocka_unit_test(furthest_under_starts_in_the_middle),
        cmocka_unit_test(large_classes_still_give_the_right_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
