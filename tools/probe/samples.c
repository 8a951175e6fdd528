/* Samples and learners for Python, as flat arguments. */
#include "learn/learner.h"
#include "probe.h"

/* The last failure on this thread; Python raises it. */
static _Thread_local GError *last_error;

GError **probe_error(void)
{
    g_clear_error(&last_error);
    return &last_error;
}

const char *probe_error_message(void)
{
    return last_error ? last_error->message : "no error was set";
}

/* Borrows its arrays; x is column by column. */
Samples *probe_samples(Goal goal, size_t rows, size_t columns, float *x, uint32_t *levels, float *y, float *weight,
                       double *time, uint32_t *origin)
{
    Samples samples = {{0}, goal, {rows, columns, rows, x, levels}, y, weight, time, NULL, origin, rows};
    return g_memdup2(&samples, sizeof samples);
}

Params *probe_params(const Method *method, const char *settings)
{
    g_autoptr(Params) params = params_new(method);
    return params_parse(params, settings, probe_error()) ? g_steal_pointer(&params) : NULL;
}

Form *probe_fit(const Params *params, const Samples *train, uint64_t seed)
{
    Fit fit = {.train = train, .params = params->values, .seed = seed};
    return learner_fit((const Learner *)params->method, &fit, probe_error());
}

void probe_score(const Form *form, const Samples *samples, double *out)
{
    form_score(form, &samples->x, out);
}

void probe_form_free(Form *form)
{
    form_free(form);
}
