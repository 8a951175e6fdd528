/* What looks wrong in a table, whatever it is to be used for. */
#pragma once

#include "table/table.h"

typedef struct {
    double value;
    size_t count; /* 0 if there is none */
} Sentinel;

/* A lowest or highest value that recurs far from all the others, as a sensor's code for no reading does. */
bool column_find_sentinel(const Column *column, size_t rows, Sentinel *sentinel, GError **error);

typedef struct {
    size_t count; /* of rows that repeat an earlier one */
    size_t first;
    uint32_t *originals; /* the caller may give room for each row's first occurrence */
} Duplicates;

/* Compares only the given columns, by a 64-bit hash. */
bool table_find_duplicates(const Table *table, const Column *const *columns, size_t column_count,
                           Duplicates *duplicates, GError **error);
