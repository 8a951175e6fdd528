/* A table of typed columns, as read from a file or handed over by a program. */
#pragma once

#include "base/arena.h"
#include "base/json.h"

typedef enum { COLUMN_NUMBER, COLUMN_CATEGORY, COLUMN_TIME } ColumnType;

enum { MISSING_CODE = -1 };

#define NO_ROW UINT32_MAX

typedef struct {
    Arena arena;
    char *name; /* valid UTF-8, and unique in its table */
    ColumnType type;
    double *numbers; /* a number, or a time in seconds since 1970; NaN is missing, and the rest are finite */
    int32_t *codes;  /* a category: an index into `levels`, or MISSING_CODE */
    size_t level_count;
    const char **levels; /* in order of first appearance; no two have the same label_key */
    size_t stray_count;  /* cells that were not of the column's type, and so are missing */
    const char *first_stray;
    const char **texts; /* each cell as it was typed, or NULL */
    size_t namesakes;   /* later columns that asked for this name */
    json_t *reading;    /* an object that says how the column was read; schema.h lists its keys */
} Column;

/* Lines are counted on through all the files of a table. */
typedef struct {
    const char *name;
    size_t lines_before;
    const char *layout; /* in words: "CSV, semicolons, 1 header row" */
} TableFile;

typedef struct {
    Arena arena;
    char *source; /* what messages call it */
    size_t rows;  /* below 2^32 */
    size_t column_count;
    Column **columns;
    GHashTable *by_name;
    uint32_t *lines; /* where each row was read, or NULL */
    size_t file_count;
    TableFile *files;
} Table;

Table *table_new(const char *source, size_t rows);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* The column with exactly that name, or NULL. */
Column *table_find(const Table *table, const char *name);

/* The same, with an error that suggests a close name. */
Column *table_require(const Table *table, const char *name, GError **error);

/* The columns that a pattern names: the one with exactly that name, or else all that it matches as a glob (* and ?).
 * Naming none is an error. */
GPtrArray *table_match(const Table *table, const char *pattern, GError **error);

bool pattern_matches(const Table *table, const char *pattern, const Column *column);

/* "file:line" for a row, for messages. */
char *table_place(const Table *table, size_t row);

/* Appends a column that has no cells yet. A name that is taken gets a suffix. */
Column *table_add(Table *table, const char *name, ColumnType type);

/* Appends a column of numbers, for the caller to fill. */
double *table_add_numbers(Table *table, const char *name, GError **error);

/* Appends the listed rows of another table's column, table->rows of them, with their text if that was kept.
 * NO_ROW gives a missing cell, and `rows` may be NULL for all rows in order. */
Column *table_add_copy(Table *table, const Column *column, const uint32_t *rows, GError **error);

void table_remove(Table *table, Column *column);

/* Drops all but the listed rows, which ascend, and the levels that only the dropped rows had. */
bool table_keep_rows(Table *table, const uint32_t *rows, size_t count, GError **error);

/* A cell exactly as it was typed, or NULL unless the schema asked to keep the column's text. */
const char *column_text(const Column *column, size_t row);

bool column_is_missing(const Column *column, size_t row);

/* "number", "category" or "time". */
const char *column_type_name(ColumnType type);

/* What two labels share when they differ only in case, spacing or width (OK, "ok ") or spell one number (1, 1.0). */
char *label_key(const char *label);

/* Whether a cell is blank, or one of the usual spellings of missing (NA, n/a, ?, ---). */
bool label_spells_missing(const char *label);
