/* Distances, neighbours, k-means and DBSCAN against slow, obvious twins. */
#include "numeric/dbscan.h"
#include "numeric/kmeans.h"
#include "numeric/neighbours.h"
#include "numeric/order.h"
#include "support/check.h"
#include "support/simulated.h"

#include <sys/resource.h>

static Points points_of(Arena *arena, const Matrix *x)
{
    Rows all = rows_all(arena, x->rows);
    Space space = space_fit(arena, x, all);
    return points_place(arena, &space, x, all);
}

static Points simulated_points(Arena *arena, Simulation simulation)
{
    g_autoptr(Samples) samples = simulate(simulation);
    return points_of(arena, &samples->x);
}

static float between(const Points *points, size_t a, size_t b)
{
    return points_distance(points, points_at(points, a), points_at(points, b));
}

TEST(distance_mixes_standardised_numbers_and_categories)
{
    /* The first column has mean 2 and deviation 1, and the second is constant. */
    float values[] = {1, 3, NAN, NAN, 7, 7, 7, NAN, 0, 2, NAN, NAN};
    uint32_t levels[] = {0, 0, 3};
    g_auto(Arena) arena = {0};
    Points points = points_of(&arena, &(Matrix){4, 3, 4, values, levels});
    assert_int_equal(points_width(&points), 2);
    assert_near(between(&points, 0, 1), 4 + 1, 0);
    assert_near(between(&points, 0, 2), 1 + 1, 0);
    assert_near(between(&points, 2, 3), 0, 0);
    FOR_EACH_SIMD_LEVEL (level)
        assert_near(total_distances(&arena, &points, rows_all(&arena, 4))[0], sqrt(5) + 2 * sqrt(2), 1e-6);
}

static void assert_nearest(const Points *queries, const Points *among, const Neighbours *near)
{
    g_auto(Arena) arena = {0};
    double *distances = arena_new(&arena, double, among->count);
    for (size_t q = 0; q < queries->count; q++) {
        for (size_t i = 0; i < among->count; i++)
            distances[i] = points_distance(among, points_at(queries, q), points_at(among, i));
        if (queries == among)
            distances[q] = INFINITY;
        const uint32_t *order = order_ascending(&arena, distances, among->count);
        for (size_t n = 0; n < near->k; n++) {
            double expected = distances[order[n]];
            assert_near(near->distances[q * near->k + n], expected, 1e-5 * expected);
            assert_near(distances[near->rows[q * near->k + n]], expected, 1e-5 * expected);
            if (!among->numbers)
                assert_int_equal(near->rows[q * near->k + n], order[n]);
        }
    }
}

TEST(exact_neighbours_are_the_nearest_and_ties_go_to_the_lower_row)
{
    const Simulation simulations[] = {
        {.rows = 0, .numbers = 2},
        {.rows = 1, .numbers = 2},
        {.rows = 3, .numbers = 1},
        {.rows = 17},
        {.rows = 150, .categories = 3, .levels = 3},
        {.rows = 257, .numbers = 1},
        {.rows = 200, .numbers = 7, .categories = 2, .missing = 0.2},
        {.rows = 70, .numbers = 130},
    };
    for (size_t s = 0; s < G_N_ELEMENTS(simulations); s++) {
        g_auto(Arena) arena = {0};
        Points points = simulated_points(&arena, simulations[s]);
        FOR_EACH_SIMD_LEVEL (level) {
            Neighbours near;
            assert_true(
                neighbours_within(&arena, &points, rows_all(&arena, points.count), 5, (Effort){0}, &near, NULL));
            assert_int_equal(near.k, CLAMP((int)points.count - 1, 0, 5));
            assert_nearest(&points, &points, &near);
        }
    }
}

TEST(rounding_loses_no_neighbour_of_far_queries_or_beside_an_outlier)
{
    g_auto(Arena) arena = {0};
    Points among = simulated_points(&arena, (Simulation){.rows = 1100, .numbers = 3});
    Points queries = simulated_points(&arena, (Simulation){.rows = 40, .numbers = 3, .seed = 1});
    for (size_t i = 0; i < 60; i++)
        queries.values[i] *= (float)(1 + i * i);
    for (int outlier = 1; outlier < 1000000; outlier *= 300) {
        among.values[0] = (float)outlier;
        FOR_EACH_SIMD_LEVEL (level) {
            Neighbours near;
            assert_true(neighbours_of(&arena, &queries, &among, 3, (Effort){0}, &near, NULL));
            assert_nearest(&queries, &among, &near);
        }
    }
}

TEST(an_approximate_search_says_so_and_finds_nearly_all)
{
    g_auto(Arena) arena = {0};
    Points among = simulated_points(&arena, (Simulation){.rows = 30000, .numbers = 6, .categories = 1});
    Rows queries = rows_all(&arena, 100);
    g_autoptr(Notes) notes = notes_new();
    Neighbours exact;
    Neighbours rough;
    assert_true(neighbours_within(&arena, &among, queries, 5, (Effort){0}, &exact, NULL));
    assert_true(neighbours_within(&arena, &among, queries, 5, (Effort){1, 0, notes}, &rough, NULL));
    size_t same = 0;
    for (size_t i = 0; i < 500; i++)
        same += rough.rows[i] == exact.rows[i];
    assert_between(same, 490, 500);
    g_auto(GStrv) list = notes_list(notes);
    assert_contains(list[0], "may have missed");

    /* More neighbours than its cells hold. */
    queries.count = 1;
    assert_true(neighbours_within(&arena, &among, queries, 12000, (Effort){.pairs = 1}, &rough, NULL));
    bool *seen = arena_new(&arena, bool, among.count);
    for (size_t i = 0; i < rough.k; i++) {
        assert_false(seen[rough.rows[i]] || isinf(rough.distances[i]));
        seen[rough.rows[i]] = true;
    }
}

TEST(kmeans_finds_separate_blobs_and_no_more_clusters_than_points)
{
    g_auto(Arena) arena = {0};
    Points points = simulated_points(&arena, (Simulation){.rows = 3000, .numbers = 2, .categories = 1});
    for (size_t i = 0; i < points.count; i++) {
        points_at(&points, i)[0] += 100 * (float)(i % 3);
        if (i % 2)
            points_at(&points, i)[2] = (float)(i % 3);
    }
    Clusters clusters;
    Points centres;
    assert_true(kmeans(&arena, &points, 3, 10, 1, &clusters, &centres, NULL));
    for (size_t i = 0; i < points.count; i++) {
        const float *centre = points_at(&centres, clusters.labels[i]);
        assert_near(centre[0], 100.0 * (i % 3), 0.2);
        assert_near(centre[2], i % 3, 0);
    }

    points = simulated_points(&arena, (Simulation){.rows = 50, .categories = 1, .levels = 2});
    assert_true(kmeans(&arena, &points, 8, 10, 1, &clusters, &centres, NULL));
    assert_int_equal(clusters.count, 2);
}

static void flood(const Points *points, float reach, const bool *core, uint32_t *labels, size_t from, uint32_t label)
{
    labels[from] = label;
    for (size_t i = 0; i < points->count; i++)
        if (core[i] && labels[i] == NONE && between(points, from, i) < reach)
            flood(points, reach, core, labels, i, label);
}

static Clusters slow_dbscan(Arena *arena, const Points *points, float reach, size_t least, bool *core)
{
    Clusters clusters = {0, arena_new(arena, uint32_t, points->count)};
    for (size_t a = 0; a < points->count; a++) {
        size_t near = 0;
        for (size_t b = 0; b < points->count; b++)
            near += between(points, a, b) < reach;
        core[a] = near >= least;
        clusters.labels[a] = NONE;
    }
    for (size_t a = 0; a < points->count; a++)
        if (core[a] && clusters.labels[a] == NONE)
            flood(points, reach, core, clusters.labels, a, clusters.count++);
    for (size_t a = 0; a < points->count; a++) {
        float nearest = reach;
        for (size_t b = 0; !core[a] && b < points->count; b++) {
            if (core[b] && between(points, a, b) < nearest) {
                nearest = between(points, a, b);
                clusters.labels[a] = clusters.labels[b];
            }
        }
    }
    return clusters;
}

TEST(dbscan_matches_its_definition)
{
    const size_t sizes[] = {0, 1, 2, 40, 300};
    for (size_t s = 0; s < G_N_ELEMENTS(sizes); s++) {
        for (size_t least = 1; least < 6; least += 2) {
            g_auto(Arena) arena = {0};
            Points points =
                simulated_points(&arena, (Simulation){.rows = sizes[s], .numbers = 2, .categories = 1, .levels = 2});
            bool expected_core[300];
            bool core[300];
            Clusters expected = slow_dbscan(&arena, &points, 0.1F, least, expected_core);
            FOR_EACH_SIMD_LEVEL (level) {
                Clusters found;
                assert_true(dbscan(&arena, &points, 0.1F, least, &found, core, NULL));
                assert_int_equal(found.count, expected.count);
                assert_memory_equal(core, expected_core, points.count);
                assert_memory_equal(found.labels, expected.labels, points.count * sizeof(uint32_t));
            }
        }
    }
}

static long peak_kilobytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

/* Lists of these points' neighbours would take 100 GB. */
TEST(dbscan_on_180000_neighbours_needs_little_memory)
{
    g_auto(Arena) arena = {0};
    Points points = simulated_points(&arena, (Simulation){.rows = 180000, .numbers = 2});
    bool *core = arena_new(&arena, bool, points.count);
    long before = peak_kilobytes();
    Clusters clusters;
    assert_true(dbscan(&arena, &points, 9, 10, &clusters, core, NULL));
    assert_int_equal(clusters.count, 1);
    assert_null(memchr(core, false, points.count));
    assert_between(peak_kilobytes() - before, 0, 200000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(distance_mixes_standardised_numbers_and_categories),
        cmocka_unit_test(exact_neighbours_are_the_nearest_and_ties_go_to_the_lower_row),
        cmocka_unit_test(rounding_loses_no_neighbour_of_far_queries_or_beside_an_outlier),
        cmocka_unit_test(an_approximate_search_says_so_and_finds_nearly_all),
        cmocka_unit_test(kmeans_finds_separate_blobs_and_no_more_clusters_than_points),
        cmocka_unit_test(dbscan_matches_its_definition),
        cmocka_unit_test(dbscan_on_180000_neighbours_needs_little_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
