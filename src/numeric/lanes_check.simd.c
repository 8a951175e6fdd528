/* Keeps the per-instruction-set targets from being empty. */
#include "base/lanes.h"
