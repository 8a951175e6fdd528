/* Sensor curves that are kept in a file for each cycle. */
#pragma once

#include "io/read.h"
#include "table/curves.h"

/* Appends the statistics of each row's file, named by a pattern such as cycles/cycle_{id}.csv, or missing cells if it
 * has none. A core holds one file at a time. */
bool table_add_signals(Table *table, const char *pattern, const ReadOptions *options, const Reduction *reduction,
                       GError **error);
