#pragma once

#include "learn/learner.h"

/* Adds to fit->gain what fitting a forest with these parameters would, but keeps no tree. */
bool forest_add_gains(const Fit *fit, GError **error);
