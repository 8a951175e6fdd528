/* Sensor curves reduced to a few numbers for each cycle, channel and phase. */
#pragma once

#include "base/notes.h"
#include "table/table.h"

enum { STATISTICS = 8, MOST_CURVE_COLUMNS = 20000 };

/* mean, median, min, max, mode, deviation, slope, area; then NULL. */
extern const char *const statistic_names[STATISTICS + 1];

typedef struct {
    const char *along;  /* the column that slope and area are against; NULL for an evident one, or else the row */
    const char *phase;  /* a column whose values name the phases, or NULL */
    const double *cuts; /* or else the ascending places, since a cycle's start, where phases 2, 3... begin */
    size_t cut_count;
    unsigned statistics; /* a bit for each that is wanted; 0 for all */
    Notes *notes;
} Reduction;

typedef struct {
    char *name; /* channel, or channel_phase */
    double statistics[STATISTICS];
} Summary;

/* All the rows as one cycle: an array of Summary. Every column of numbers is a channel. */
GArray *curves_summarise(const Table *curves, const Reduction *reduction, GError **error);

/* Appends the statistics of `cycles[cycle_of_row[row]]`. A cycle may be NULL, and `cycle_of_row` too for the row's own.
 */
bool table_add_summaries(Table *table, GArray *const *cycles, const uint32_t *cycle_of_row, const Reduction *reduction,
                         GError **error);

/* From many cycles in one table, a row for each: its `keys`, which end with NULL, and its statistics. */
Table *curves_reduce(const Table *curves, const char *const *keys, const Reduction *reduction, GError **error);

/* Frees what curves_summarise returned, if anything. */
void summaries_free(void *summaries);
