/* Most cells are as plain as -12.5, and those are read in bulk. */
#pragma once

#include "io/records.h"

/* The cell in one place of each of a list of records. */
typedef struct {
    const Records *records;
    const Record *rows;
    size_t count;
    size_t place;
} Cells;

static inline Span cells_at(const Cells *cells, size_t row)
{
    return cell_span(cells->records, cells->records->cells[cells->rows[row].first_cell + cells->place]);
}

/* Reads the cells that have only a minus, digits and one `mark`, correctly rounded. Lists the rows of the rest in
 * `others`, and returns their count. Adds to `clues` as number_parse would. */
SIMD_DECLARE(size_t, decimals_read, (const Cells *cells, char mark, double *values, uint32_t *others, unsigned *clues));
