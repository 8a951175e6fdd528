/* The selectors that give each column a score and keep the best, and what they share. */
#pragma once

#include "select/selector.h"

extern const Selector xgboost_importance_selector, forest_importance_selector, f_test_selector;

/* Every column, from the highest score to the lowest, with a copy of the scores. */
Selection *ranking_new(const double *scores, size_t columns, GError **error);

/* Keeps the first `count`, with a note if there are fewer. */
void ranking_keep(Selection *ranking, size_t count, Notes *notes);
