/* The swarms' moves, worked by hand from the formulas, and their fitness against a slow twin. */
#include "numeric/order.h"
#include "select/fitness.h"
#include "select/swarm.h"
#include "support/check.h"
#include "support/simulated.h"

/* Three agents on two axes, a quarter of the way through: q = 0.05 and w = 0.775. Tests replay the stream {7}. */
#define SWARM(is_continuous, ...)                                                                                      \
    {.params = &(SwarmParams){.continuous = (is_continuous)},                                                          \
     .agents = 3,                                                                                                      \
     .axes = 2,                                                                                                        \
     .progress = 0.25,                                                                                                 \
     .rng = {7},                                                                                                       \
     .next_positions = (float[6]){0},                                                                                  \
     .next_steps = (float[6]){0},                                                                                      \
     __VA_ARGS__}

typedef struct {
    double separation, alignment, cohesion, food, enemy, last;
} Felt;

/* Takes the iteration's four draws from the start of the stream. */
static double dragonfly_step(Felt felt)
{
    Rng rng = {7};
    double step = 0.1 * rng_uniform(&rng) * felt.separation;
    step += 0.1 * rng_uniform(&rng) * felt.alignment;
    step += 0.1 * rng_uniform(&rng) * felt.cohesion;
    return step + 2 * rng_uniform(&rng) * felt.food + 0.05 * felt.enemy + 0.775 * felt.last;
}

static Rng after_draws(int draws)
{
    Rng rng = {7};
    while (draws--)
        rng_next(&rng);
    return rng;
}

TEST(binary_dragonflies_step_and_flip)
{
    Swarm swarm = SWARM(false, .positions = (float[]){1, 0, 0, 0, 1, 1}, .steps = (float[]){1, -2, 0, 0.5F, -9, 3},
                        .best = (float[]){0, 1}, .worst = (float[]){1, 0});
    const Felt felt[] = {
        {-1, -4.5, -0.5, -1, 2, 1}, {1, 1.75, 0.5, 1, 0, -2},   {2, -4, 1, 0, 1, 0},
        {1, 0.5, 0.5, 1, 0, 0.5},   {-1, 0.5, -0.5, -1, 2, -9}, {-2, -0.75, -1, 0, 1, 3},
    };
    dragonfly_move(&swarm);
    Rng rng = after_draws(4);
    for (int i = 0; i < 6; i++) {
        double step = fmax(dragonfly_step(felt[i]), -6);
        assert_near(swarm.next_steps[i], step, 1e-6);
        bool flips = rng_uniform(&rng) < fabs(step) / hypot(1, step);
        assert_int_equal(swarm.next_positions[i] != swarm.positions[i], flips);
    }
    assert_near(swarm.next_steps[4], -6, 0);
}

/* Neighbours are within root 2 x 0.75 = 1.06, so the third agent, 1.2 from the nearer of the others, has none. */
TEST(continuous_dragonflies_step_or_take_a_levy_flight)
{
    Swarm swarm = SWARM(true, .positions = (float[]){0.1F, 0, 0.1F, 0.1F, 0.95F, 0.95F},
                        .steps = (float[]){0.02F, -0.1F, 0, 0.04F, 0.1F, 0.1F}, .best = (float[]){0.1F, 0},
                        .worst = (float[]){0.5F, 0.5F});
    const Felt felt[] = {
        {0, 0, 0, 0, 0.6, 0.02},
        {0.1, 0.04, 0.1, 0, 0.5, -0.1},
        {0, 0.02, 0, 0, 0.6, 0},
        {-0.1, -0.1, -0.1, -0.1, 0.6, 0.04},
    };
    dragonfly_move(&swarm);
    for (int i = 0; i < 4; i++) {
        double step = fmax(dragonfly_step(felt[i]), -0.1);
        assert_near(swarm.next_steps[i], step, 1e-6);
        assert_near(swarm.next_positions[i], fmax(swarm.positions[i] + step, 0), 1e-6);
    }
    Rng rng = after_draws(4);
    double sigma = pow(tgamma(2.5) * sin(0.75 * M_PI) / (tgamma(1.25) * 1.5 * pow(2, 0.25)), 1 / 1.5);
    for (int i = 4; i < 6; i++) {
        double u = rng_normal(&rng);
        double levy = 0.01 * sigma * u / pow(fabs(rng_normal(&rng)), 1 / 1.5);
        assert_near(swarm.next_positions[i], 0.95 * (1 + levy), 1e-6);
        assert_near(swarm.next_steps[i], 0, 0);
    }
}

TEST(particles_are_drawn_to_both_bests)
{
    Swarm swarm = SWARM(false, .positions = (float[]){1, 0, 0, 0, 1, 1}, .steps = (float[]){1, -2, 0, 9, 0, 2},
                        .own_bests = (float[]){0, 0, 1, 1, 1, 0}, .best = (float[]){0, 1});
    const double kept[] = {0.775, -1.55, 0, 6.975, 0, 1.55};
    const double to_own[] = {-1, 0, 1, 1, 0, -1};
    const double to_best[] = {-1, 1, 0, 1, -1, 0};
    particle_swarm_move(&swarm);
    Rng rng = {7};
    for (int i = 0; i < 6; i++) {
        double velocity = kept[i] + 2 * rng_uniform(&rng) * to_own[i];
        velocity = fmin(velocity + 2 * rng_uniform(&rng) * to_best[i], 6);
        assert_near(swarm.next_steps[i], velocity, 1e-6);
        assert_int_equal(swarm.next_positions[i], rng_uniform(&rng) < 1 / (1 + exp(-velocity)));
    }
}

/* Of two agents, 0000 and the fitter 1111, a tournament gives the fitter 3 times in 4, so after mutation at 1/4 a gene
 * is 1 with chance 5/8. The end genes have different sources with chance 0.8 x 3/8, and after mutation they differ with
 * chance 0.3 x 5/8 + 0.7 x 3/8 = 0.45. */
TEST(breeding_keeps_the_elite_and_mixes_the_rest)
{
    float best[] = {1, 0, 1, 1};
    float next[8];
    Swarm swarm = {.agents = 2,
                   .axes = 4,
                   .positions = (float[]){0, 0, 0, 0, 1, 1, 1, 1},
                   .fitness = (double[]){0.5, 0.2},
                   .best = best,
                   .next_positions = next};
    double ones = 0;
    double differing = 0;
    for (int trial = 0; trial < 50000; trial++) {
        genetic_move(&swarm);
        assert_memory_equal(next, best, sizeof best);
        ones += next[5] / 50000;
        differing += (next[4] != next[7]) / 50000.0;
    }
    assert_near(ones, 0.625, 0.008);
    assert_near(differing, 0.45, 0.008);
}

static size_t fold_of(const Fitness *fitness, size_t slot)
{
    size_t fold = 0;
    while (slot >= fitness->sample.fold_ends[fold])
        fold++;
    return fold;
}

/* The mean target of the five nearest rows in other folds. `points` has every row. Counts a close call if rounding
 * could swap the fifth for the sixth. */
static double slow_vote(const Fitness *fitness, const Points *points, const bool *mask, size_t slot, int *close_calls)
{
    g_auto(Arena) arena = {0};
    double *distances = arena_new(&arena, double, fitness->rows.count);
    for (size_t other = 0; other < fitness->rows.count; other++) {
        bool votes = fitness->rows.at[other] != NONE && fold_of(fitness, other) != fold_of(fitness, slot);
        distances[other] = votes ? 0 : INFINITY;
        for (size_t axis = 0; votes && axis < fitness->axes; axis++) {
            double apart =
                points_at(points, fitness->rows.at[slot])[axis] - points_at(points, fitness->rows.at[other])[axis];
            distances[other] += mask[axis] * (axis < points->numbers ? apart * apart : apart != 0);
        }
    }
    const uint32_t *order = order_ascending(&arena, distances, fitness->rows.count);
    double gap = sqrt(distances[order[5]]) - sqrt(distances[order[4]]);
    *close_calls += gap > 0 && gap < 1e-3 && fitness->y[order[4]] != fitness->y[order[5]];
    double sum = 0;
    for (int v = 0; v < 5; v++)
        sum += fitness->y[order[v]];
    return sum / 5;
}

static double slow_fitness(const Fitness *fitness, const Samples *train, const bool *mask, int *close_calls)
{
    g_auto(Arena) arena = {0};
    Points points = points_place(&arena, &fitness->space, &train->x, rows_all(&arena, train->x.rows));
    double rows = (double)train->x.rows;
    double share = fitness->error == FITNESS_BALANCED ? (double)samples_count_defects(train) / rows : 0.5;
    double error = 0;
    for (size_t slot = 0; slot < fitness->rows.count; slot++) {
        if (fitness->rows.at[slot] == NONE)
            continue;
        double y = train->y[fitness->rows.at[slot]];
        double vote = slow_vote(fitness, &points, mask, slot, close_calls);
        if (train->goal == GOAL_MEASUREMENT)
            error += (vote - y) * (vote - y) / 2 / rows;
        else if ((vote > share) != y)
            error += 0.5 / (y ? share : 1 - share) / rows;
    }
    double chosen = 0;
    for (size_t axis = 0; axis < fitness->axes; axis++)
        chosen += mask[axis];
    return 0.99 * error + 0.01 * chosen / (double)fitness->axes;
}

TEST(fitness_matches_its_twin_whatever_was_expected)
{
    Rng rng = rng_stream(2, 0);
    int exactly_checked = 0;
    for (int kind = 0; kind < 3; kind++) {
        Goal goal = kind == 2 ? GOAL_MEASUREMENT : GOAL_PASS_FAIL;
        g_autoptr(Samples) train =
            simulate((Simulation){.goal = goal, .rows = 110, .numbers = 9, .categories = 2, .defect_share = 0.3});
        g_auto(Arena) arena = {0};
        Fitness fitness;
        assert_true(fitness_prepare(&arena, &(Selecting){.train = train}, kind % 2, &fitness, NULL));
        bool mask[11] = {0};
        double value;
        assert_true(fitness_of(&fitness, mask, &value, NULL));
        assert_near(value, 1, 0);

        mask[10] = true;
        for (int trial = 0; trial < 12; trial++) {
            double first;
            assert_true(fitness_of(&fitness, mask, &first, NULL));
            int close_calls = 0;
            double expected = slow_fitness(&fitness, train, mask, &close_calls);
            assert_near(first, expected, 1e-7 + close_calls * 0.016);
            exactly_checked += !close_calls;
            FOR_EACH_SIMD_LEVEL (level) {
                assert_true(fitness_of(&fitness, mask, &value, NULL));
                assert_near(value, first, 0);
                assert_true(fitness_expect(&fitness, mask, NULL));
            }
            for (int flips = 0; flips < 3; flips++)
                mask[rng_below(&rng, 10)] ^= true;
        }
    }
    assert_between(exactly_checked, 12, 36);
}

TEST(a_large_table_is_judged_on_real_rows_up_to_half_defects)
{
    g_autoptr(Samples) train = simulate((Simulation){.rows = 9000, .numbers = 2, .defect_share = 0.3});
    train->real_rows = 6000;
    g_auto(Arena) arena = {0};
    Fitness fitness;
    assert_true(fitness_prepare(&arena, &(Selecting){.train = train}, FITNESS_BALANCED, &fitness, NULL));
    size_t counts[2] = {0};
    for (size_t slot = 0; slot < fitness.rows.count; slot++) {
        if (fitness.rows.at[slot] != NONE) {
            assert_between(fitness.rows.at[slot], 0, 5999);
            counts[train->y[fitness.rows.at[slot]] == 1]++;
        }
    }
    assert_int_equal(counts[0], 1000);
    assert_int_equal(counts[1], 1000);
}

TEST(every_search_improves_and_draws_its_curve)
{
    g_autoptr(Samples) train = simulate((Simulation){.rows = 150, .numbers = 20});
    const Selector *swarms[] = {&dragonfly_selector, &dragonfly_selector, &genetic_selector, &particle_swarm_selector};
    for (int s = 0; s < 4; s++) {
        g_autoptr(Params) params =
            params_with(&swarms[s]->method, s ? "iterations=30" : "iterations=30 continuous=yes");
        g_autoptr(Selection) selection = swarms[s]->select(&(Selecting){train, params->values, 1, NULL}, NULL);
        assert_int_equal(selection->curve_length, 30);
        for (int t = 1; t < 30; t++)
            assert_true(selection->curve[t].loss <= selection->curve[t - 1].loss);
        assert_true(selection->curve[29].loss < selection->curve[0].loss);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(binary_dragonflies_step_and_flip),
        cmocka_unit_test(continuous_dragonflies_step_or_take_a_levy_flight),
        cmocka_unit_test(particles_are_drawn_to_both_bests),
        cmocka_unit_test(breeding_keeps_the_elite_and_mixes_the_rest),
        cmocka_unit_test(fitness_matches_its_twin_whatever_was_expected),
        cmocka_unit_test(a_large_table_is_judged_on_real_rows_up_to_half_defects),
        cmocka_unit_test(every_search_improves_and_draws_its_curve),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
