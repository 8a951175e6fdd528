/* Two layers: the members, and on their values one combiner, whose link is the final calibration. The result is a
 * margin: log-odds of a defect, or the standardised measurement. */
#pragma once

#include "model/layer.h"

typedef struct {
    Layer base;
    Layer top;
} Ensemble;

void ensemble_clear(Ensemble *ensemble);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ensemble, ensemble_clear)

/* A tree as combiner gives many parts the same value. This much of the members' mean is added, to rank those. */
double ensemble_tie_break(const Matrix *base_values, size_t row);

/* Margins from the listed replicas of each layer, on the calling thread. */
bool ensemble_score_with(const Ensemble *ensemble, Replicas base, Replicas top, const Matrix *x, double *margins,
                         GError **error);

/* The same from all replicas. */
bool ensemble_score(const Ensemble *ensemble, const Matrix *x, double *margins, GError **error);
