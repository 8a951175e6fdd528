#include "base/rng.h"
#include "numeric/order.h"
#include "support/check.h"

/* The place of item i in a stable sort with NaN last, by counting. */
static size_t slow_place(const double *keys, size_t count, size_t i, double sign)
{
    size_t place = 0;
    for (size_t j = 0; j < count; j++) {
        bool tied = keys[j] == keys[i] || (isnan(keys[j]) && isnan(keys[i]));
        place += tied ? j < i : sign * keys[j] < sign * keys[i] || isnan(keys[i]);
    }
    return place;
}

TEST(orders_match_a_stable_sort)
{
    const double awkward[] = {0.0, -0.0, NAN, INFINITY, -INFINITY, 1, -1, 5e-324};
    Rng rng = {3};
    for (size_t count = 0; count <= 300; count = count * 2 + 1) {
        double keys[300];
        for (size_t i = 0; i < count; i++)
            keys[i] = rng_below(&rng, 3) ? rng_normal(&rng) : awkward[rng_below(&rng, G_N_ELEMENTS(awkward))];
        g_auto(Arena) arena = {0};
        const uint32_t *up = order_ascending(&arena, keys, count);
        const uint32_t *down = order_descending(&arena, keys, count);
        for (size_t i = 0; i < count; i++) {
            assert_int_equal(up[slow_place(keys, count, i, 1)], i);
            assert_int_equal(down[slow_place(keys, count, i, -1)], i);
        }
    }
}

TEST(an_impossible_size_is_an_error)
{
    g_auto(Arena) arena = {0};
    assert_null(order_identity(&arena, SIZE_MAX / 2));
    GError *error = NULL;
    assert_false(arena_ok(&arena, &error));
    assert_error_says(error, "out of memory");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(orders_match_a_stable_sort),
        cmocka_unit_test(an_impossible_size_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
