#include "learn/learner.h"

Form *learner_fit(const Learner *learner, const Fit *fit, GError **error)
{
    if (learner->fit)
        return learner->fit(fit, error);

    const Steps *steps = learner->steps;
    void *state = steps->open(fit, NULL, error);
    if (!state)
        return NULL;
    size_t rounds = steps->most_rounds(fit->params);
    Form *form = steps->grow(state, rounds, NULL, error) ? steps->harvest(state, rounds, error) : NULL;
    steps->close(state);
    return form;
}
