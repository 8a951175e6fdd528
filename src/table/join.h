/* Adds another table's columns to a table. Its rows stay as they are: none is lost, moved or multiplied. */
#pragma once

#include "base/notes.h"
#include "table/table.h"

typedef enum { REPEATS_LAST, REPEATS_FIRST, REPEATS_REFUSE } Repeats;

typedef struct {
    const char *const *keys; /* each NAME or OURS=THEIRS, then NULL; with none, rows pair up by position */
    Repeats repeats;         /* which of the other table's rows with one key counts */
    double within;           /* the oldest that a match by time may be, in seconds; 0 for any age */
    Notes *notes;
} Join;

/* A key that is a time matches the latest row at or before it. A name that is taken gets the other file's before it. */
bool table_join(Table *table, const Table *other, const Join *join, GError **error);

/* The two names in a key. */
GStrv join_key_names(const Table *table, const char *key);
