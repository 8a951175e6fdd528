#include "learn/svm.h"

#include "support/check.h"
#include "support/simulated.h"
#include "support/slow_kernel.h"

#include <svm.h>

static double dual_objective(const Samples *train, Kernel kernel, const double *betas)
{
    double tube = train->goal == GOAL_MEASUREMENT ? 0.1 : 0;
    double sum = 0;
    for (size_t i = 0; i < train->x.rows; i++) {
        sum += tube * fabs(betas[i]) - signed_target(train, i) * betas[i];
        for (size_t j = 0; betas[i] != 0 && j <= i; j++)
            if (betas[j] != 0)
                sum += betas[i] * betas[j] * slow_kernel(kernel, &train->x, i, &train->x, j) / (i == j ? 2 : 1);
    }
    return sum;
}

static void stay_quiet(G_GNUC_UNUSED const char *text)
{
}

/* Fills in LIBSVM's coefficients, and returns its bias. A defect's bound is `defect_weight` times the cost. */
static double libsvm_solution(const Samples *train, Kernel kernel, double cost, double defect_weight, double *betas)
{
    const Matrix *x = &train->x;
    g_autofree struct svm_node *nodes = g_new(struct svm_node, x->rows * (x->columns + 1));
    g_autofree struct svm_node **rows = g_new(struct svm_node *, x->rows);
    g_autofree double *y = g_new(double, x->rows);
    for (size_t i = 0; i < x->rows; i++) {
        rows[i] = nodes + i * (x->columns + 1);
        for (size_t c = 0; c < x->columns; c++)
            rows[i][c] = (struct svm_node){(int)c + 1, matrix_column(x, c)[i]};
        rows[i][x->columns].index = -1;
        y[i] = signed_target(train, i);
    }
    struct svm_parameter parameters = {
        .svm_type = train->goal == GOAL_PASS_FAIL ? C_SVC : EPSILON_SVR,
        .kernel_type = (const int[]){RBF, LINEAR, POLY}[kernel.kind],
        .degree = kernel.degree,
        .gamma = kernel.gamma,
        .coef0 = 1,
        .cache_size = 40,
        .eps = 1e-4,
        .C = cost,
        .nr_weight = train->goal == GOAL_PASS_FAIL,
        .weight_label = &(int){1},
        .weight = &defect_weight,
        .p = 0.1,
        .shrinking = 1,
    };
    svm_set_print_string_function(stay_quiet);
    struct svm_model *model = svm_train(&(struct svm_problem){(int)x->rows, y, rows}, &parameters);
    for (int i = 0; i < model->l; i++)
        betas[model->sv_indices[i] - 1] = model->sv_coef[0][i];
    double bias = -model->rho[0];
    svm_free_and_destroy_model(&model);
    return bias;
}

static void compare_with_libsvm(Goal goal, size_t rows, Kernel kernel, double cost, double defect_weight)
{
    g_autoptr(Samples) train = simulate((Simulation){goal, rows, .numbers = 5, .seed = rows});
    g_autofree double *expected = g_new0(double, rows);
    double bias = libsvm_solution(train, kernel, cost, defect_weight, expected);
    double objective = dual_objective(train, kernel, expected);

    g_autofree float *weights = g_new(float, rows);
    for (size_t i = 0; i < rows; i++)
        weights[i] = train->y[i] == 1 ? defect_weight : 1;
    g_autofree double *betas = g_new(double, rows);
    FOR_EACH_SIMD_LEVEL (level) {
        g_autoptr(SvmDual) dual = svm_dual_new(train, kernel, 0.1, NULL);

        /* From zero, then from the solution for another cost. */
        const double costs[] = {cost, 2 * cost, cost};
        for (size_t c = 0; c < (level == SIMD_AVX2 ? G_N_ELEMENTS(costs) : 1); c++) {
            SvmSolution solution = {.betas = betas};
            assert_true(svm_dual_solve(dual, costs[c], weights, 10000000, &solution, NULL));
            assert_true(solution.converged);
            if (costs[c] != cost)
                continue;
            double sum = 0;
            for (size_t i = 0; i < rows; i++) {
                sum += betas[i];
                assert_between(goal == GOAL_PASS_FAIL ? betas[i] * signed_target(train, i) : fabs(betas[i]), 0,
                               cost * weights[i]);
            }
            assert_near(sum, 0, 1e-9);
            assert_near(dual_objective(train, kernel, betas) / objective, 1, 1e-5);
            assert_near(solution.bias, bias, 5e-3);
        }
    }
}

TEST(classifier_reaches_the_objective_of_libsvm)
{
    compare_with_libsvm(GOAL_PASS_FAIL, 3000, (Kernel){KERNEL_RBF, 1, 0.2}, 1, 3);
    compare_with_libsvm(GOAL_PASS_FAIL, 201, (Kernel){KERNEL_RBF, 1, 0.5}, 100, 1);
    compare_with_libsvm(GOAL_PASS_FAIL, 150, (Kernel){KERNEL_LINEAR, 1, 1}, 1, 2);
    compare_with_libsvm(GOAL_PASS_FAIL, 150, (Kernel){KERNEL_POLYNOMIAL, 3, 0.2}, 1, 1);
}

TEST(regression_reaches_the_objective_of_libsvm)
{
    compare_with_libsvm(GOAL_MEASUREMENT, 1300, (Kernel){KERNEL_RBF, 1, 0.2}, 1, 1);
    compare_with_libsvm(GOAL_MEASUREMENT, 150, (Kernel){KERNEL_LINEAR, 1, 1}, 0.1, 1);
    compare_with_libsvm(GOAL_MEASUREMENT, 150, (Kernel){KERNEL_POLYNOMIAL, 2, 0.2}, 1, 1);
}

/* A good part, then a defect, with the given columns. */
static Samples *two_rows(const float *values, size_t columns)
{
    Samples *train = samples_new(GOAL_PASS_FAIL, 2, columns, NULL);
    memcpy(train->x.values, values, 2 * columns * sizeof *values);
    train->y[1] = 1;
    return train;
}

/* Both coefficients sit at the bound 1 and the bias is 0, so f(0.5) = exp(-0.25 / mu) - exp(-0.25). */
TEST(mu_svm_matches_the_worked_example)
{
    g_autoptr(Samples) train = two_rows((const float[]){0, 1}, 1);
    Matrix middle = {1, 1, 1, &(float){0.5F}, NULL};
    FOR_EACH_SIMD_LEVEL (level) {
        g_autoptr(Form) plain = fit_with(&svm_learner, "gamma=1", train);
        g_autoptr(Form) widened = fit_with(&svm_learner, "gamma=1 mu=1.01", train);
        double output = NAN;
        form_score(plain, &middle, &output);
        assert_near(output, 0, 1e-6);
        form_score(widened, &middle, &output);
        assert_near(output, 0.00193, 1e-6);
    }
}

/* Fits, and returns the notes as one text. */
static char *notes_of(const Learner *learner, const char *settings, const Samples *train, Form **form)
{
    g_autoptr(Notes) notes = notes_new();
    g_autoptr(Params) params = params_with(&learner->method, settings);
    *form = learner_fit(learner, &(Fit){.train = train, .params = params->values, .notes = notes}, NULL);
    assert_non_null(*form);
    g_auto(GStrv) list = notes_list(notes);
    return g_strjoinv("\n", list);
}

TEST(badly_scaled_rows_end_well_within_the_cap)
{
    g_autoptr(Samples) train = two_rows((const float[]){1, 2, 99999, 99999}, 2);
    const char *kernels[] = {"kernel=rbf", "kernel=rbf gamma=0.5", "kernel=linear", "kernel=polynomial",
                             "kernel=polynomial gamma=0.5 degree=5"};
    for (size_t k = 0; k < G_N_ELEMENTS(kernels); k++) {
        g_autofree char *settings = g_strconcat(kernels[k], " max_steps=5000", NULL);
        g_autoptr(Form) form = NULL;
        g_autofree char *notes = notes_of(&svm_learner, settings, train, &form);
        assert_string_equal(notes, "");
        g_autofree double *outputs = outputs_of(form, &train->x);
        assert_true(isfinite(outputs[0]) && isfinite(outputs[1]));
    }
}

TEST(fallbacks_are_noted)
{
    g_autoptr(Samples) train = simulate((Simulation){GOAL_PASS_FAIL, 200, .numbers = 3});
    const char *cases[][2] = {
        {"max_steps=10", "cap of 10 steps"},
        {"max_rows=100", "sample of 100 rows"},
        {"mu=1.01 kernel=linear", "ignored mu"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Form) form = NULL;
        g_autofree char *notes = notes_of(&svm_learner, cases[i][0], train, &form);
        assert_contains(notes, cases[i][1]);
    }
}

TEST(a_sample_keeps_rare_defects_and_their_share_of_the_weight)
{
    g_autoptr(Samples) train = simulate((Simulation){GOAL_PASS_FAIL, 5000, .numbers = 3, .defect_share = 0.02});
    const struct {
        const char *settings;
        size_t rows, defects;
        double share;
    } cases[] = {
        {"max_rows=500", 500, 100, 0.02},
        {"max_rows=101", 101, 50, 0.02},
        {"max_rows=500 balanced=yes", 500, 100, 0.5},
        {"balanced=yes", 5000, 100, 0.5},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        g_autoptr(Params) params = params_with(&svm_learner.method, cases[c].settings);
        g_auto(Svm) svm = {0};
        assert_true(svm_open(&svm, &(Fit){.train = train, .params = params->values}, NULL));
        assert_int_equal(svm.rows->x.rows, cases[c].rows);
        assert_int_equal(samples_count_defects(svm.rows), cases[c].defects);
        double totals[2] = {0};
        for (size_t i = 0; i < svm.rows->x.rows; i++)
            totals[svm.rows->y[i] == 1] += svm.rows->weight[i];
        assert_near(totals[0], cases[c].rows * (1 - cases[c].share), 1e-3);
        assert_near(totals[1], cases[c].rows * cases[c].share, 1e-3);
    }
}

/* AdaBoost as the paper states it, with a fresh SVM in every round. Adds up the votes for the `fresh` rows. */
static void slow_adaboost(Samples *train, const char *settings, int rounds, const Matrix *fresh, double *scores)
{
    size_t n = train->x.rows;
    train->weight = arena_new(&train->arena, float, n);
    for (size_t i = 0; i < n; i++)
        train->weight[i] = 1;
    double total_vote = 0;
    for (int round = 0; round < rounds; round++) {
        g_autoptr(Form) machine = fit_with(&svm_learner, settings, train);
        g_autofree double *own = outputs_of(machine, &train->x);
        double missed = 0;
        for (size_t i = 0; i < n; i++)
            missed += (own[i] > 0) != train->y[i] ? train->weight[i] / n : 0;
        assert_between(missed, 1e-6, 0.499);
        double vote = log((1 - missed) / missed) / 2;
        total_vote += vote;

        double total = 0;
        for (size_t i = 0; i < n; i++)
            total += train->weight[i] *= exp((own[i] > 0) == train->y[i] ? -vote : vote);
        for (size_t i = 0; i < n; i++)
            train->weight[i] *= n / total;
        g_autofree double *outputs = outputs_of(machine, fresh);
        for (size_t i = 0; i < fresh->rows; i++)
            scores[i] += outputs[i] > 0 ? vote : -vote;
    }
    for (size_t i = 0; i < fresh->rows; i++)
        scores[i] /= total_vote;
}

TEST(boosting_matches_its_slow_twin)
{
    const char *machines[] = {"mu=1", "mu=1.01", "kernel=polynomial"};
    g_autoptr(Samples) fresh = simulate((Simulation){GOAL_PASS_FAIL, 300, .numbers = 4, .seed = 2});
    for (size_t m = 0; m < G_N_ELEMENTS(machines); m++) {
        g_autoptr(Samples) train = simulate((Simulation){GOAL_PASS_FAIL, 160, .numbers = 4, .seed = 1});
        g_autofree char *settings = g_strconcat(machines[m], " rounds=5", NULL);
        g_autoptr(Form) form = fit_with(&boosted_svm_learner, settings, train);
        assert_int_equal(((KernelForm *)form)->machines, 5);
        g_autofree double *scores = outputs_of(form, &fresh->x);
        g_autofree double *expected = g_new0(double, fresh->x.rows);
        slow_adaboost(train, machines[m], 5, &fresh->x, expected);

        /* A row within the solver's tolerance of a machine's boundary may fall on either side. */
        size_t differing = 0;
        for (size_t i = 0; i < fresh->x.rows; i++)
            differing += fabs(scores[i] - expected[i]) > 1e-5;
        assert_between(differing, 0, 2);
    }
}

TEST(boosting_stops_at_a_perfect_or_a_useless_machine)
{
    const float perfect[] = {0, 1};
    const float useless[] = {1, 1};
    for (int i = 0; i < 2; i++) {
        g_autoptr(Samples) train = two_rows(i ? useless : perfect, 1);
        g_autoptr(Form) form = NULL;
        g_autofree char *notes = notes_of(&boosted_svm_learner, "", train, &form);
        assert_contains(notes, "single SVM");
        g_autoptr(Form) plain = fit_with(&svm_learner, "", train);
        g_autofree double *outputs = outputs_of(form, &train->x);
        g_autofree double *expected = outputs_of(plain, &train->x);
        assert_memory_equal(outputs, expected, 2 * sizeof *outputs);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(classifier_reaches_the_objective_of_libsvm),
        cmocka_unit_test(regression_reaches_the_objective_of_libsvm),
        cmocka_unit_test(mu_svm_matches_the_worked_example),
        cmocka_unit_test(badly_scaled_rows_end_well_within_the_cap),
        cmocka_unit_test(fallbacks_are_noted),
        cmocka_unit_test(a_sample_keeps_rare_defects_and_their_share_of_the_weight),
        cmocka_unit_test(boosting_matches_its_slow_twin),
        cmocka_unit_test(boosting_stops_at_a_perfect_or_a_useless_machine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
