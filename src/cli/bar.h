/* A progress bar on standard error, which appears once the work has taken half a second. */
#pragma once

#include "base/progress.h"

#include <stdbool.h>

/* Shows nothing if `quiet`, or if standard error is not a terminal. */
Progress bar_start(const char *label, bool quiet);

void bar_end(void);
