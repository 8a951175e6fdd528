/* A value for each row of a table: what expressions compute with, and what keys are made of. Functions that take an
 * arena leave a failure there, for the caller to ask about before using their result. */
#pragma once

#include "table/table.h"

typedef struct {
    ColumnType type;
    const double *numbers; /* of a number or time; NaN is missing */
    const char **labels;   /* of a category; NULL is missing */
} Values;

Values values_of(const Column *column, size_t rows, Arena *arena);

/* Numbers and times become their shortest text. Text that is not a number, or not a time whose day and month can be
 * told apart, becomes missing. */
Values values_as(Values values, ColumnType type, size_t rows, Arena *arena);

/* Each row's two labels as one, missing where either is. */
Values values_pair(Values first, Values second, size_t rows, Arena *arena);

/* Appends a copy as a column. */
Column *table_add_values(Table *table, const char *name, Values values, GError **error);
