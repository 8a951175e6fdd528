#pragma once

#include "base/error.h"

/* Where a probe function sends its error, for Python to raise. Clears the last one. */
GError **probe_error(void);
