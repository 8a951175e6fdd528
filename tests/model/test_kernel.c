#include "model/kernel.h"

#include "base/rng.h"
#include "support/check.h"
#include "support/simulated.h"
#include "support/slow_kernel.h"

static const Kernel KERNELS[] = {{KERNEL_RBF, 1, 0.05}, {KERNEL_LINEAR, 1, 1}, {KERNEL_POLYNOMIAL, 3, 0.05}};

/* Two expansions of different widths over the rows of `support`, with random weights. */
static KernelForm *random_form(Kernel kernel, const Matrix *support, size_t machines)
{
    KernelForm *form = kernel_form_new(machines, NULL);
    Rng rng = rng_stream(support->rows, machines);
    for (size_t e = 0; e < MAX_EXPANSIONS; e++) {
        size_t count = support->rows / (e + 1);
        const Expansion *expansion = kernel_form_expand(form, kernel, support, NULL, count, NULL);
        for (size_t m = 0; m < machines; m++)
            for (size_t j = 0; j < count; j++)
                expansion_weights(expansion, m)[j] = rng_normal(&rng);
        kernel.gamma /= 2;
    }
    for (size_t m = 0; m < machines; m++) {
        form->biases[m] = rng_normal(&rng);
        if (form->votes)
            form->votes[m] = rng_uniform(&rng);
    }
    return form;
}

/* `size` grows by the size of each term, to which rounding is proportional. */
static double slow_output(const KernelForm *form, const Matrix *x, size_t row, double *size)
{
    double total = 0;
    for (size_t m = 0; m < form->machines; m++) {
        double sum = form->biases[m];
        for (const Expansion *e = form->expansions; e < form->expansions + form->expansion_count; e++) {
            for (size_t j = 0; j < e->support.x.rows; j++) {
                double term = expansion_weights(e, m)[j] * slow_kernel(e->kernel, x, row, &e->support.x, j);
                sum += term;
                *size += fabs(term);
            }
        }
        total += form->votes ? copysign(form->votes[m], sum) : sum;
    }
    return total;
}

static void check_scores(const KernelForm *form, const Matrix *x)
{
    g_autoptr(Form) loaded = saved_and_loaded(&form->form, x->columns);
    g_autofree double *outputs = outputs_of(&form->form, x);
    for (size_t i = 0; i < x->rows; i++) {
        double size = 1;
        double expected = slow_output(form, x, i, &size);
        assert_near(outputs[i], expected, form->votes ? 1e-12 : 5e-7 * size);

        double alone = NAN;
        Matrix row = matrix_slice(x, i, i + 1);
        form_score(loaded, &row, &alone);
        assert_memory_equal(&alone, &outputs[i], sizeof alone);
    }
}

TEST(scores_match_the_definition_alone_in_a_batch_and_after_saving)
{
    /* Support vectors, columns, machines. */
    const size_t shapes[][3] = {{0, 2, 1}, {1, 1, 1}, {5, 0, 1}, {33, 7, 1}, {600, 3, 1}, {40, 200, 1}, {37, 4, 40}};
    for (size_t s = 0; s < G_N_ELEMENTS(shapes); s++) {
        g_autoptr(Samples) support = simulate((Simulation){.rows = shapes[s][0], .numbers = shapes[s][1], .seed = 1});
        g_autoptr(Samples) fresh = simulate((Simulation){.rows = 71, .numbers = shapes[s][1], .seed = 2});
        FOR_EACH_SIMD_LEVEL (level) {
            for (size_t k = 0; k < G_N_ELEMENTS(KERNELS); k++) {
                g_autoptr(KernelForm) form = random_form(KERNELS[k], &support->x, shapes[s][2]);
                check_scores(form, &fresh->x);
            }
        }
    }
}

TEST(the_exponential_is_accurate_over_its_range)
{
    enum { POINTS = 320 };
    g_auto(Arena) arena = {0};
    Matrix x = matrix_new(&arena, POINTS, 1);
    for (size_t i = 0; i < POINTS; i++)
        x.values[i] = i / 64.0F;
    Basis basis = basis_new(&arena, POINTS, 1);
    Matrix origin = matrix_slice(&x, 0, 1);
    FOR_EACH_SIMD_LEVEL (level) {
        basis_fill(&basis, &x, NULL, POINTS);
        float values[POINTS];
        SIMD_CALL(kernel_block)(&(Kernel){KERNEL_RBF, 1, M_LN2}, &origin, &basis, values, POINTS);
        assert_near(values[0], 1, 0);
        for (size_t i = 0; i < POINTS; i++)
            assert_near(values[i] * exp2((double)x.values[i] * x.values[i]), 1, 3e-7);
    }
}

TEST(wild_inputs_give_finite_scores)
{
    g_autoptr(Samples) support = simulate((Simulation){.rows = 50, .numbers = 2});
    Matrix wild = {3, 2, 3, (float[]){FLT_MAX, -1e20F, 1e-40F, -FLT_MAX, 1e10F, 0}, NULL};
    FOR_EACH_SIMD_LEVEL (level) {
        for (size_t k = 0; k < G_N_ELEMENTS(KERNELS); k++) {
            g_autoptr(KernelForm) form = random_form(KERNELS[k], &support->x, 1);
            g_autofree double *outputs = outputs_of(&form->form, &wild);
            for (size_t i = 0; i < wild.rows; i++)
                assert_true(isfinite(outputs[i]));
            if (KERNELS[k].kind == KERNEL_RBF)
                assert_near(outputs[0], form->biases[0], 1e-12);
        }
    }
}

TEST(damaged_forms_are_refused)
{
    g_autoptr(Samples) support = simulate((Simulation){.rows = 8, .numbers = 3});
    g_autoptr(KernelForm) form = random_form(KERNELS[0], &support->x, 2);
    g_auto(Pack) pack = {0};
    json_auto_t *saved = kernel_class.save(&form->form, &pack);
    g_autofree uint8_t *bytes = g_malloc(pack.size);
    pack_flatten(&pack, bytes);

    const char *damage[][2] = {
        {"biases", "[0,0]"},       {"votes", "[0,0]"},      {"votes", "[0,8]"},    {"expansions", "[]"},
        {"expansions", "[1]"},     {"kernel", "\"cubic\""}, {"degree", "1000000"}, {"gamma", "0"},
        {"gamma", "1e300"},        {"gamma", "null"},       {"support", "[0,4]"},  {"weights", "[0,4]"},
        {"weights", "[0,100000]"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(damage); i++) {
        json_auto_t *copy = json_deep_copy(saved);
        json_t *owner =
            json_object_get(copy, damage[i][0]) ? copy : json_array_get(json_object_get(copy, "expansions"), 0);
        json_object_set_new(owner, damage[i][0], json_loads(damage[i][1], JSON_DECODE_ANY, NULL));
        g_autoptr(GError) error = NULL;
        assert_null(kernel_class.load(copy, &(Pack){.bytes = bytes, .size = pack.size}, 3, &error));
        assert_error_says(error, "is not valid");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scores_match_the_definition_alone_in_a_batch_and_after_saving),
        cmocka_unit_test(the_exponential_is_accurate_over_its_range),
        cmocka_unit_test(wild_inputs_give_finite_scores),
        cmocka_unit_test(damaged_forms_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
