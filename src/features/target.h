/* What is predicted, and how a cell of the target column becomes a number. */
#pragma once

#include "features/roles.h"
#include "features/samples.h"

typedef struct {
    char *name;
    Goal goal;
    GStrv defect; /* labels as first typed */
    GStrv good;
    bool defect_was_named; /* if so, any other label is good; if not, any other label is an error */
    Limits limits;
} Target;

/* Decides between pass/fail and measurement, and which labels mean what. The column's text must have been kept. */
Target *target_infer(const Table *table, const Roles *roles, GError **error);

Target *target_copy(const Target *target);
void target_free(Target *target);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Target, target_free)

/* For each row of the table: 1 for a defect, 0 for a good part, or the measurement; NaN if it was not inspected. */
double *target_read(const Target *target, const Table *table, Arena *arena, GError **error);

/* Whether parts get a risk: of failing, or of being out of tolerance. */
static inline bool target_has_risk(const Target *target)
{
    return target->goal == GOAL_PASS_FAIL || limits_given(target->limits);
}

/* For a value from target_read. */
static inline bool target_is_defect(const Target *target, double value)
{
    return target->goal == GOAL_PASS_FAIL ? value == 1 : limits_exclude(target->limits, value);
}

json_t *target_to_json(const Target *target);

/* NULL if it is not what target_to_json writes. */
Target *target_from_json(const json_t *saved);
