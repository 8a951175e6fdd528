#pragma once

#include "base/notes.h"
#include "base/progress.h"
#include "base/rng.h"

/* What every step of training is handed. */
typedef struct {
    uint64_t seed;
    Notes *notes;
    Progress progress;
} Run;

/* For a step that takes this fraction of the time, and has random stream number `stream`. */
static inline Run run_part(Run whole, uint64_t stream, double fraction)
{
    return (Run){seed_branch(whole.seed, stream), whole.notes, progress_part(whole.progress, fraction)};
}
