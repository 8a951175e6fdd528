/* Plain text for a terminal. Users' text is shown, never obeyed: control characters become visible marks. */
#pragma once

#include "base/text.h"

/* Appends a line. */
void page_line(GString *page, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Appends a blank line and a heading. */
void page_heading(GString *page, const char *heading);

/* An indented table whose columns line up in any script. */
typedef struct {
    const char *alignments; /* 'l' or 'r' for each column */
    GPtrArray *cells;
} Grid;

void grid_cell(Grid *grid, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A cell for each column, as it is. */
#define grid_row(grid, ...) grid_cells(grid, (const char *[]){__VA_ARGS__})
void grid_cells(Grid *grid, const char *const *cells);

/* Appends the grid to the page, and empties it. */
void page_grid(GString *page, Grid *grid);

/* Numbers for reading, not for reading back. NaN is "undefined". */
ShortText show_count(double count);                   /* 12,345 */
ShortText show_share(double share);                   /* 85%, 4.2%, 0.31%, 99.7% */
ShortText show_number(double value, int significant); /* 0.0123, 1235, 1.23e-07 */
ShortText show_fixed(double value, int decimals);

/* "s" unless the count is 1. */
static inline const char *plural(double count)
{
    return count == 1 ? "" : "s";
}
