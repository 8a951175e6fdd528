#include "base/rng.h"
#include "splits/splits.h"
#include "support/check.h"

enum { ROWS = 400 };

typedef struct {
    float strata[ROWS];
    double time[ROWS];
    uint32_t group[ROWS];
} Keys;

/* Times are shuffled, and repeat; groups are uneven. */
static Keys draw_keys(uint64_t seed)
{
    Keys keys;
    Rng rng = {seed};
    for (size_t i = 0; i < ROWS; i++) {
        keys.strata[i] = i % 17 == 0;
        keys.time[i] = (double)rng_below(&rng, 60);
        keys.group[i] = 1000 * rng_below(&rng, 1 + rng_below(&rng, 80));
    }
    return keys;
}

TEST(too_few_units_give_no_splits)
{
    for (size_t rows = 0; rows <= 1; rows++) {
        g_autoptr(Splits) splits = splits_folds(&(SplitKeys){.rows = rows}, 5, 0, NULL);
        assert_int_equal(splits->count, 0);
    }
    g_autoptr(Splits) one_moment = splits_folds(&(SplitKeys){.rows = 3, .time = (double[]){7, 7, 7}}, 5, 0, NULL);
    assert_int_equal(one_moment->count, 0);
}

TEST(random_folds_hold_each_row_once_and_spread_the_defects)
{
    Keys keys = draw_keys(1);
    g_autoptr(Splits) splits = splits_folds(&(SplitKeys){ROWS, keys.strata, NULL, NULL}, 5, 1, NULL);
    assert_int_equal(splits->count, 5);
    int times_held[ROWS] = {0};
    for (const Split *split = splits->splits; split < splits->splits + 5; split++) {
        double defects = 0;
        for (size_t i = 0; i < split->held_count; i++) {
            times_held[split->held[i]]++;
            defects += keys.strata[split->held[i]];
        }
        assert_between(defects, 4, 5);
        assert_int_equal(split->held_count, ROWS / 5);
        assert_int_equal(split->train_count, ROWS - ROWS / 5);
    }
    for (size_t i = 0; i < ROWS; i++)
        assert_int_equal(times_held[i], 1);
}

static double first_time_of_group(const Keys *keys, uint32_t row)
{
    double first = INFINITY;
    for (size_t i = 0; i < ROWS; i++)
        first = keys->group[i] == keys->group[row] ? fmin(first, keys->time[i]) : first;
    return first;
}

TEST(groups_stay_whole_and_training_comes_strictly_before_testing)
{
    for (uint64_t seed = 0; seed < 9; seed++) {
        Keys keys = draw_keys(seed);
        bool timed = seed % 3 != 0;
        bool grouped = seed % 3 != 1;
        double placed[ROWS];
        for (size_t i = 0; i < ROWS; i++)
            placed[i] = grouped ? first_time_of_group(&keys, i) : keys.time[i];

        SplitKeys given = {ROWS, keys.strata, timed ? keys.time : NULL, grouped ? keys.group : NULL};
        g_autoptr(Splits) splits = splits_new(&given, 3, 0.2, seed, NULL);
        assert_int_equal(splits->count, 3);
        for (const Split *split = splits->splits; split < splits->splits + 3; split++) {
            assert_between(split->held_count, 0.1 * ROWS, 0.3 * ROWS);
            for (const uint32_t *held = split->held; held < split->held + split->held_count; held++)
                for (const uint32_t *train = split->train; train < split->train + split->train_count; train++)
                    assert_true((!timed || keys.time[*train] < placed[*held]) &&
                                (!grouped || keys.group[*train] != keys.group[*held]));
        }
        if (!timed || !grouped)
            assert_int_equal(splits->splits[2].train_count + splits->splits[2].held_count, ROWS);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(too_few_units_give_no_splits),
        cmocka_unit_test(random_folds_hold_each_row_once_and_spread_the_defects),
        cmocka_unit_test(groups_stay_whole_and_training_comes_strictly_before_testing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
