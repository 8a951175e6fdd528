/* 95% intervals around the scores, and the verdict that follows from them. */
#pragma once

#include "metrics/scores.h"

typedef struct {
    Scores value;
    Scores low;
    Scores high;
    Scores baseline;
} Figures;

/* A bootstrap over whole units, whose numbers it rewrites. With few defects a bootstrap is too sure of itself (five
 * caught of five would give 100% to 100%), so shares and areas are widened to a score interval where that is wider. */
bool figures_of(Outcomes *ranked, uint64_t seed, Figures *figures, GError **error);

/* Whether the intervals exclude the baseline: that of the error for a measurement, and otherwise those of both the
 * ROC-AUC and the share caught at the standard budget. */
bool figures_beat_chance(const Figures *figures, bool measurement);
