#include "base/rng.h"
#include "model/linear.h"
#include "numeric/logistic.h"
#include "support/check.h"
#include "support/simulated.h"

enum { ROWS = 3000, MEMBERS = 4, PICKS = 12 };

/* Members that see the truth through more and more noise. */
static Samples *noisy_members(Goal goal)
{
    Samples *samples = samples_new(goal, ROWS, MEMBERS, NULL);
    Rng rng = {1};
    for (size_t i = 0; i < ROWS; i++) {
        double truth = 1.5 * rng_normal(&rng) - 1;
        samples->y[i] = goal == GOAL_MEASUREMENT ? truth : rng_uniform(&rng) < sigmoid(truth);
        for (size_t m = 0; m < MEMBERS; m++)
            matrix_column(&samples->x, m)[i] = truth + 0.5 * (m + 1) * rng_normal(&rng);
    }
    return samples;
}

static double loss_of(const Samples *samples, const double *weights, double total)
{
    double loss = 0;
    for (size_t i = 0; i < ROWS; i++) {
        double blended = 0;
        for (size_t m = 0; m < MEMBERS; m++)
            blended += weights[m] * matrix_column(&samples->x, m)[i] / total;
        loss += samples->goal == GOAL_MEASUREMENT ? pow(blended - samples->y[i], 2) : log_loss(blended, samples->y[i]);
    }
    return loss;
}

TEST(weights_match_picking_by_the_exact_loss)
{
    for (Goal goal = GOAL_PASS_FAIL; goal <= GOAL_MEASUREMENT; goal++) {
        g_autoptr(Samples) samples = noisy_members(goal);
        double picks[MEMBERS] = {0};
        for (int pick = 1; pick <= PICKS; pick++) {
            double losses[MEMBERS];
            size_t best = 0;
            for (size_t m = 0; m < MEMBERS; m++) {
                picks[m]++;
                losses[m] = loss_of(samples, picks, pick);
                picks[m]--;
                best = losses[m] < losses[best] ? m : best;
            }
            picks[best]++;
        }
        g_autoptr(Form) form = fit_with(&blend_learner, "picks=12 caution=0", samples);
        for (size_t m = 0; m < MEMBERS; m++)
            assert_near(((LinearForm *)form)->weights[m], picks[m] / PICKS,
                        goal == GOAL_MEASUREMENT ? 1e-12 : 1.01 / PICKS);
    }
}

TEST(caution_evens_the_weights_only_while_evidence_is_thin)
{
    g_autoptr(Samples) samples = noisy_members(GOAL_PASS_FAIL);
    g_autoptr(Form) from_many = fit_with(&blend_learner, "", samples);
    assert_between(((LinearForm *)from_many)->weights[0], 0.55, 0.85);
    samples->x.rows = 10;
    g_autoptr(Form) from_few = fit_with(&blend_learner, "", samples);
    assert_between(((LinearForm *)from_few)->weights[0], 0.15, 0.45);
}

TEST(the_average_weighs_all_alike)
{
    g_autoptr(Samples) samples = noisy_members(GOAL_PASS_FAIL);
    g_autoptr(Form) form = fit_with(&average_learner, "", samples);
    for (size_t m = 0; m < MEMBERS; m++)
        assert_near(((LinearForm *)form)->weights[m], 0.25, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(weights_match_picking_by_the_exact_loss),
        cmocka_unit_test(caution_evens_the_weights_only_while_evidence_is_thin),
        cmocka_unit_test(the_average_weighs_all_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
