#include "metrics/threshold.h"

const char *probe_metric_name(size_t metric)
{
    return metric < METRICS ? metric_info[metric].name : NULL;
}

/* Each score is taken both as a risk, where an actual value above 0 is a defect, and as a prediction of that value. */
void probe_scores(size_t count, const double *actual, const double *scores, double threshold, double *out)
{
    g_autofree Outcome *parts = g_new(Outcome, count);
    for (size_t i = 0; i < count; i++)
        parts[i] = (Outcome){.risk = scores[i], .actual = actual[i], .prediction = scores[i], .defect = actual[i] > 0};
    Outcomes outcomes = {parts, count, .has_risks = true, .has_measurements = true};
    outcomes_rank(&outcomes, NULL);
    outcomes_mark(&outcomes, threshold);
    Scores result = scores_of(&outcomes, NULL);
    memcpy(out, result.of, sizeof result.of);
}
