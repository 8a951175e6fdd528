/* Between probabilities and log-odds. */
#pragma once

#include <math.h>

static inline double sigmoid(double log_odds)
{
    return 1 / (1 + exp(-log_odds));
}

static inline double logit(double probability)
{
    return log(probability / (1 - probability));
}

/* Minus the log-likelihood of the outcome y, from 0 to 1, without overflow. */
static inline double log_loss(double log_odds, double y)
{
    return log1p(exp(-fabs(log_odds))) + (log_odds > 0 ? log_odds : 0) - y * log_odds;
}
