#include "support/simulated.h"

#include "base/rng.h"
#include "numeric/moments.h"
#include "numeric/order.h"
#include "support/check.h"

static double effect_on(const Matrix *x, size_t numbers, size_t row)
{
    double v[3] = {0};
    for (size_t c = 0; c < MIN(numbers, 3); c++)
        v[c] = matrix_column(x, c)[row];
    double odd = numbers < x->columns ? fmod(matrix_column(x, numbers)[row], 2) : 0;
    return v[0] + v[1] * v[1] / 2 + v[0] * v[2] / 2 + odd;
}

static void label(Samples *samples, const double *effects, double defect_share)
{
    size_t rows = samples->x.rows;
    g_auto(Arena) arena = {0};
    const uint32_t *worst_first = order_descending(&arena, effects, rows);
    Moments moments = moments_of(effects, rows);
    for (size_t i = 0; i < rows; i++) {
        uint32_t row = worst_first[i];
        if (samples->goal == GOAL_PASS_FAIL)
            samples->y[row] = (double)i < round(defect_share * rows);
        else if (rows > 1)
            samples->y[row] = (effects[row] - moments_mean(&moments)) / moments_deviation(&moments);
    }
}

Samples *simulate(Simulation simulation)
{
    Samples *samples = samples_new(simulation.goal, simulation.rows, simulation.numbers + simulation.categories, NULL);
    assert_non_null(samples);
    const Matrix *x = &samples->x;
    Rng rng = rng_stream(simulation.seed, 0);
    for (size_t c = 0; c < x->columns; c++) {
        if (c >= simulation.numbers)
            x->levels[c] = simulation.levels ? simulation.levels : 5;
        for (size_t i = 0; i < x->rows; i++)
            matrix_column(x, c)[i] = x->levels[c] ? (double)rng_below(&rng, x->levels[c]) : rng_normal(&rng);
    }

    g_autofree double *effects = g_new(double, x->rows + 1);
    for (size_t i = 0; i < x->rows; i++)
        effects[i] = effect_on(x, simulation.numbers, i) + 0.4 * rng_normal(&rng);
    label(samples, effects, simulation.defect_share > 0 ? simulation.defect_share : 0.15);

    for (size_t i = 0; i < x->rows * x->columns; i++)
        if (rng_uniform(&rng) < simulation.missing)
            x->values[i] = NAN;
    return samples;
}

Params *params_with(const Method *method, const char *settings)
{
    g_autoptr(GError) error = NULL;
    Params *params = params_new(method);
    params_parse(params, settings, &error);
    assert_no_error(error);
    return params;
}

Form *fit_with(const Learner *learner, const char *settings, const Samples *train)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Params) params = params_with(&learner->method, settings);
    Form *form = learner_fit(learner, &(Fit){.train = train, .params = params->values, .seed = 1}, &error);
    assert_no_error(error);
    return form;
}

Form *saved_and_loaded(const Form *form, size_t inputs)
{
    g_auto(Pack) pack = {0};
    json_auto_t *saved = form->class->save(form, &pack);
    g_autofree uint8_t *bytes = g_malloc(pack.size + 1);
    pack_flatten(&pack, bytes);

    g_autoptr(GError) error = NULL;
    Form *loaded = form->class->load(saved, &(Pack){.bytes = bytes, .size = pack.size}, inputs, &error);
    assert_no_error(error);
    return loaded;
}

double *outputs_of(const Form *form, const Matrix *x)
{
    double *outputs = g_new(double, x->rows + 1);
    form_score(form, x, outputs);
    return outputs;
}
