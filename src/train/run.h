#pragma once

#include "base/notes.h"
#include "base/progress.h"
#include "base/rng.h"

/* What every step of training is handed. */
typedef struct {
    uint64_t seed;
    Notes *notes;
    Progress progress;
    gint64 deadline; /* on g_get_monotonic_time's clock; 0 for none */
} Run;

/* For a step that takes this fraction of the time, and has random stream number `stream`. */
static inline Run run_part(Run whole, uint64_t stream, double fraction)
{
    return (Run){seed_branch(whole.seed, stream), whole.notes, progress_part(whole.progress, fraction), whole.deadline};
}

/* The same run, with only this fraction of the time that is left. */
static inline Run run_within(Run run, double fraction)
{
    gint64 now = g_get_monotonic_time();
    if (run.deadline > now)
        run.deadline = now + (gint64)(MIN(fraction, 1) * (double)(run.deadline - now));
    return run;
}

static inline bool run_is_late(Run run)
{
    return run.deadline && g_get_monotonic_time() >= run.deadline;
}
