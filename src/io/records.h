/* Delimited text cut into records and cells, as in RFC 4180 with any separator and any line end. A quote that does not
 * start its cell is an ordinary character. */
#pragma once

#include "base/arena.h"
#include "base/simd.h"
#include "table/span.h"

enum { BLANKS = ' ', RECORDS_PADDING = 128 };

typedef struct {
    size_t lines; /* that end within the text */
    size_t separators;
    bool has_quotes;
    bool plain_ascii; /* and no zero byte */
    bool can_overrun; /* for the caller to set: RECORDS_PADDING bytes after the text may be read */
} Survey;

typedef struct {
    uint32_t begin;
    uint32_t size;
} Cell;

typedef struct {
    uint32_t first_cell;
    uint32_t line; /* from 0, within the text */
} Record;

typedef struct {
    const char *text; /* with doubled quotes undone; it may be read a little past its end */
    Cell *cells;
    Record *records; /* and one more, which marks their end */
    size_t count;
    bool broken; /* the record after the last has a quote that is not properly closed */
} Records;

SIMD_DECLARE(Survey, records_survey, (Span text, char separator));
SIMD_DECLARE(void, records_cut, (Records * records, char *text, size_t size, char separator));
SIMD_DECLARE(void, records_cut_plain, (Records * records, size_t size, char separator));

/* The text is under 4 GiB. */
bool records_split(Records *records, Arena *arena, Span text, char separator, GError **error);
bool records_split_surveyed(Records *records, Arena *arena, Span text, char separator, Survey survey, GError **error);

/* The quote that is still open at the end of the text, or NULL. The text begins with a record, or with that quote. */
const char *records_open_quote(Span text, char separator);

/* The start of the line after the one that `at` is in, or `end`. */
const char *line_after(const char *at, const char *end);

static inline size_t records_width(const Records *records, size_t record)
{
    return records->records[record + 1].first_cell - records->records[record].first_cell;
}

static inline Span cell_span(const Records *records, Cell cell)
{
    return (Span){records->text + cell.begin, cell.size};
}

/* Trimmed, and empty past the end of the record. */
static inline Span records_cell(const Records *records, size_t record, size_t column)
{
    if (column >= records_width(records, record))
        return (Span){"", 0};
    return span_trim(cell_span(records, records->cells[records->records[record].first_cell + column]));
}

/* The first cell from `column` on that is not blank, or the record's width. */
size_t records_next_filled(const Records *records, size_t record, size_t column);

static inline bool ends_cell(char byte, char separator)
{
    return byte == separator || byte == '\n' || byte == '\r' || (separator == BLANKS && byte == '\t');
}
