#include "base/rng.h"
#include "learn/surface_terms.h"
#include "numeric/logistic.h"
#include "support/check.h"
#include "support/simulated.h"

static double value_of(Product product, const Matrix *x, size_t row)
{
    double value = 1;
    for (const Factor *f = &product.a; f; f = f == &product.a ? &product.b : NULL)
        value *= (double)fminf(fmaxf(matrix_column(x, f->input)[row], f->low), f->high) - f->centre;
    return value;
}

TEST(promise_matches_its_definition_at_any_length)
{
    Product product = {{0, -1, 2, 0.3F}, {1, -4, 0.5F, -0.1F}};
    for (size_t rows = 3; rows < 70; rows += 11) {
        g_autoptr(Samples) samples = simulate((Simulation){.rows = rows, .numbers = 2});
        float pull[70 + RESIDUAL_PADDING] = {0};
        float curvature[70 + RESIDUAL_PADDING] = {0};
        Rng rng = {rows};
        double weights = 0;
        double mean = 0;
        for (size_t i = 0; i < rows; i++) {
            pull[i] = (float)rng_normal(&rng);
            weights += curvature[i] = (float)rng_uniform(&rng);
            mean += curvature[i] * value_of(product, &samples->x, i);
        }
        double slope = 0;
        double spread = 0;
        for (size_t i = 0; i < rows; i++) {
            slope += pull[i] * value_of(product, &samples->x, i);
            spread += curvature[i] * pow(value_of(product, &samples->x, i) - mean / weights, 2);
        }
        FOR_EACH_SIMD_LEVEL (level)
            assert_near(SIMD_CALL(product_promise)(product, &samples->x, (Residuals){pull, curvature}),
                        slope * slope / spread, 1e-3);
    }
}

static double truth_at(const Matrix *x, size_t row)
{
    double v[4];
    for (size_t c = 0; c < 4; c++)
        v[c] = matrix_column(x, c)[row];
    return v[0] - 0.6 * v[1] * v[1] + 0.8 * v[0] * v[2] + 1.5 * fmax(v[3], 0) - 1;
}

TEST(it_finds_the_true_terms_and_the_weights_that_minimise_the_loss)
{
    enum { ROWS = 4000 };
    for (Goal goal = GOAL_PASS_FAIL; goal <= GOAL_MEASUREMENT; goal++) {
        g_autoptr(Samples) train = simulate((Simulation){goal, ROWS, .numbers = 20});
        Rng rng = {1};
        for (size_t i = 0; i < ROWS; i++) {
            double truth = truth_at(&train->x, i);
            train->y[i] = goal == GOAL_PASS_FAIL ? rng_uniform(&rng) < sigmoid(truth) : truth + rng_normal(&rng);
        }
        g_autoptr(Form) form = fit_with(&surface_learner, "ridge=0.000001", train);
        const SurfaceForm *surface = (const SurfaceForm *)form;
        assert_between(surface->count, 5, 12);

        g_autofree double *outputs = outputs_of(form, &train->x);
        double squares = 0;
        for (size_t i = 0; i < ROWS; i++)
            squares += pow(outputs[i] - truth_at(&train->x, i), 2);
        assert_between(sqrt(squares / ROWS), 0, goal == GOAL_PASS_FAIL ? 0.3 : 0.12);

        for (size_t t = 0; t < surface->count; t++) {
            double gradient = 0;
            for (size_t i = 0; i < ROWS; i++)
                gradient += (train->y[i] - (goal == GOAL_PASS_FAIL ? sigmoid(outputs[i]) : outputs[i])) *
                            value_of(surface->terms[t], &train->x, i);
            assert_near(gradient / ROWS, 0, 1e-6);
        }
    }
}

TEST(noise_earns_few_terms)
{
    g_autoptr(Samples) train = simulate((Simulation){GOAL_MEASUREMENT, 300, .numbers = 200});
    Rng rng = {2};
    for (size_t i = 0; i < 300; i++)
        train->y[i] = (float)rng_normal(&rng);
    g_autoptr(Form) form = fit_with(&surface_learner, "", train);
    assert_between(((const SurfaceForm *)form)->count, 1, 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(promise_matches_its_definition_at_any_length),
        cmocka_unit_test(it_finds_the_true_terms_and_the_weights_that_minimise_the_loss),
        cmocka_unit_test(noise_earns_few_terms),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
