/* For Python: trees that the libraries' own packages trained, the gains of ours, and the scores of columns. */
#include "learn/learner.h"
#include "learn/lightgbm_trees.h"
#include "learn/xgboost_trees.h"
#include "probe.h"
#include "select/selector.h"

Form *probe_lightgbm_form(const char *model)
{
    g_auto(Grove) grove = grove_empty();
    lightgbm_read_trees(model, &grove);
    return (Form *)grove_form(&grove, 0, grove_size(&grove), probe_error());
}

Form *probe_xgboost_form(const char *model, size_t size, double bias)
{
    g_auto(Grove) grove = grove_empty();
    grove.bias = bias;
    xgboost_read_trees(model, size, &grove);
    return (Form *)grove_form(&grove, 0, grove_size(&grove), probe_error());
}

Form *probe_fit_with_gains(const Params *params, const Samples *train, double *gain)
{
    Fit fit = {.train = train, .params = params->values, .gain = gain};
    return learner_fit((const Learner *)params->method, &fit, probe_error());
}

/* As a service would, one call for each row. */
void probe_score_singly(const Form *form, const Samples *samples, double *out)
{
    for (size_t i = 0; i < samples->x.rows; i++) {
        Matrix row = matrix_slice(&samples->x, i, i + 1);
        form->class->score(form, &row, out + i);
    }
}

/* Every column's score; NULL on failure. */
double *probe_column_scores(const Params *params, const Samples *train, double *scores)
{
    const Selector *selector = (const Selector *)params->method;
    g_autoptr(Selection) selection =
        selector->select(&(Selecting){.train = train, .params = params->values}, probe_error());
    return selection ? memcpy(scores, selection->scores, train->x.columns * sizeof *scores) : NULL;
}
