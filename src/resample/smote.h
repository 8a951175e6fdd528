/* The steps of SMOTE that its variants share. */
#pragma once

#include "resample/growth.h"

#define PARAM_NEIGHBOURS(Struct, standard)                                                                             \
    PARAM_INT(Struct, neighbours, 1, 100, standard, "Nearest defects that a new one may lie towards")

/* Some defects, and how many new rows start from each. */
typedef struct {
    Rows members;         /* places in the list of defects; at least two */
    const size_t *quotas; /* for each member */
} Brood;

/* Fills in blends of two parents from number `first` on: a + U (b - a), where b is one of a's k nearest members. */
bool smote_breed(Growth *growth, const Space *space, Brood brood, size_t k, size_t first, GError **error);

/* Quotas for `count` members that add up to `total`, each unit going to one of `eligible` at random. Check the arena.
 */
size_t *smote_deal(Growth *growth, size_t count, Rows eligible, size_t total);

/* Plans all the blends, with a quota for each defect; or as plain SMOTE does, if `quotas` is NULL. */
bool smote_plan(Growth *growth, const Space *space, const size_t *quotas, size_t k, GError **error);

/* For each defect, the share of good parts among its k nearest rows. */
double *smote_exposure(Growth *growth, const Space *space, size_t k, GError **error);
