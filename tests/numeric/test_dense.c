#include "numeric/cholesky.h"

#include "base/rng.h"
#include "support/check.h"

/* The features are the rows of a Dense. */
static void copy_features(const void *context, size_t first, size_t begin, const Dense *panel)
{
    for (size_t j = 0; j < panel->rows; j++)
        memcpy(dense_row(panel, j), dense_row(context, first + j) + begin, panel->columns * sizeof(double));
}

static Dense random_features(Arena *arena, size_t count, size_t samples)
{
    Dense features = dense_new(arena, count, samples);
    Rng rng = rng_stream(count, samples);
    for (size_t i = 0; i < count * features.stride; i++)
        features.values[i] = rng_uniform(&rng) - 0.3;
    return features;
}

static Dense gram_of(Arena *arena, const Dense *features)
{
    Dense gram = dense_new(arena, features->rows, features->rows);
    assert_true(dense_add_gram(&gram, features->columns, copy_features, features, NULL));
    return gram;
}

TEST(gram_matches_plain_sums)
{
    const size_t shapes[][2] = {{0, 0}, {3, 0}, {1, 1}, {5, 7}, {53, 301}};
    FOR_EACH_SIMD_LEVEL (level) {
        for (size_t s = 0; s < G_N_ELEMENTS(shapes); s++) {
            g_auto(Arena) arena = {0};
            Dense features = random_features(&arena, shapes[s][0], shapes[s][1]);
            Dense gram = gram_of(&arena, &features);
            for (size_t i = 0; i < gram.rows; i++) {
                for (size_t j = 0; j <= i; j++) {
                    double sum = 0;
                    for (size_t k = 0; k < features.columns; k++)
                        sum += dense_row(&features, i)[k] * dense_row(&features, j)[k];
                    assert_near(dense_row(&gram, i)[j], sum, 1e-12);
                }
            }
        }
    }
}

/* Solves for the right side that `x` gives, and expects `x` back. */
static void assert_recovers(const Dense *factor, const Dense *gram, const double *x)
{
    g_autofree double *b = g_new0(double, gram->rows + 1);
    for (size_t i = 0; i < gram->rows; i++)
        for (size_t j = 0; j < gram->rows; j++)
            b[i] += dense_row(gram, MAX(i, j))[MIN(i, j)] * x[j];
    cholesky_solve(factor, b);
    for (size_t i = 0; i < gram->rows; i++)
        assert_near(b[i], x[i], x[i] == 0 ? 0 : 1e-8);
}

static void check_cholesky(size_t size)
{
    g_auto(Arena) arena = {0};
    Dense features = random_features(&arena, size, size + 20);
    double *x = arena_new(&arena, double, size);
    double *spare = arena_new(&arena, double, size);
    for (size_t i = 0; i < size; i++)
        x[i] = 1 + i % 3;
    if (size > 30) {
        memcpy(dense_row(&features, 30), dense_row(&features, 2), features.columns * sizeof(double));
        x[30] = 0;
    }
    Dense gram = gram_of(&arena, &features);
    Dense factor = gram;
    factor.values = arena_copy(&arena, gram.values, size * gram.stride);
    cholesky_factor(&factor);
    assert_recovers(&factor, &gram, x);

    for (size_t unknown = 0; unknown < size; unknown += size / 3 + 1) {
        cholesky_drop(&factor, unknown, spare);
        x[unknown] = 0;
        assert_recovers(&factor, &gram, x);
    }
}

TEST(cholesky_solves_with_repeated_and_dropped_unknowns)
{
    const size_t sizes[] = {0, 1, 24, 25, 77};
    FOR_EACH_SIMD_LEVEL (level)
        for (size_t s = 0; s < G_N_ELEMENTS(sizes); s++)
            check_cholesky(sizes[s]);
    check_cholesky(550);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gram_matches_plain_sums),
        cmocka_unit_test(cholesky_solves_with_repeated_and_dropped_unknowns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
