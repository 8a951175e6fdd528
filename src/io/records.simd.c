/* The bytes that shape a record are found 64 at a time, as the bits of a word; only they are then looked at. */
#include "io/records.h"
#include "base/lanes.h"

enum { STRIDE = 64, CELLS_AT_ONCE = 6 };

static inline uint64_t bits_equal(const char *text, char byte)
{
    uint64_t bits = 0;
    for (int at = 0; at < STRIDE; at += SIMD_BYTES)
        bits |= bytes_bits(bytes_load(text + at) == (int8_t)byte) << at;
    return bits;
}

static inline uint64_t bits_not_ascii(const char *text)
{
    uint64_t bits = 0;
    for (int at = 0; at < STRIDE; at += SIMD_BYTES)
        bits |= bytes_bits(bytes_load(text + at) <= 0) << at;
    return bits;
}

static inline uint64_t bits_separating(const char *text, char separator)
{
    return bits_equal(text, separator) | (separator == BLANKS ? bits_equal(text, '\t') : 0);
}

Survey SIMD_NAME(records_survey)(Span text, char separator)
{
    Survey survey = {0};
    uint64_t quotes = 0;
    uint64_t unusual = 0;
    uint64_t last_returns = 0;
    char tail[STRIDE];
    for (size_t at = 0; at < text.size; at += STRIDE) {
        const char *bytes = text.chars + at;
        if (text.size - at < STRIDE)
            bytes = memcpy(memset(tail, 'x', STRIDE), bytes, text.size - at);
        uint64_t returns = bits_equal(bytes, '\r');
        uint64_t after_return = returns << 1 | last_returns >> (STRIDE - 1);
        last_returns = returns;
        survey.lines += __builtin_popcountll(returns | (bits_equal(bytes, '\n') & ~after_return));
        survey.separators += __builtin_popcountll(bits_separating(bytes, separator));
        quotes |= bits_equal(bytes, '"');
        unusual |= bits_not_ascii(bytes);
    }
    survey.has_quotes = quotes;
    survey.plain_ascii = !unusual;
    return survey;
}

typedef struct {
    char *text;
    size_t size;
    char separator;
    size_t next_block;
    uint64_t marks; /* of the block before that, less those already given */
    uint32_t line;
} Scanner;

/* The place of the next separator, line end or quote; or the size of the text. */
static inline size_t next_mark(Scanner *scanner)
{
    while (!scanner->marks) {
        if (scanner->next_block >= scanner->size)
            return scanner->size;
        const char *bytes = scanner->text + scanner->next_block;
        scanner->marks = bits_separating(bytes, scanner->separator) | bits_equal(bytes, '\n') |
                         bits_equal(bytes, '\r') | bits_equal(bytes, '"');
        scanner->next_block += STRIDE;
    }
    size_t at = scanner->next_block - STRIDE + __builtin_ctzll(scanner->marks);
    scanner->marks &= scanner->marks - 1;
    return at;
}

static inline size_t next_cell_end(Scanner *scanner)
{
    size_t at = next_mark(scanner);
    while (scanner->text[at] == '"')
        at = next_mark(scanner);
    return at;
}

static inline bool only_spaces(const char *text, size_t begin, size_t end)
{
    while (begin < end && text[begin] == ' ')
        begin++;
    return begin == end;
}

static uint32_t undouble_quotes(char *text, uint32_t size)
{
    uint32_t kept = 0;
    for (uint32_t at = 0; at < size; at += text[at] == '"' ? 2 : 1)
        text[kept++] = text[at];
    return kept;
}

/* Finishes the cell that has a quote at `quote`, and returns its end; or the size of the text if it is broken. */
static inline size_t take_quoted(Scanner *scanner, size_t quote, Cell *cell)
{
    char *text = scanner->text;
    size_t at = quote;
    uint32_t first_line = scanner->line;
    bool doubled = false;
    bool opens = only_spaces(text, cell->begin, quote);
    while (opens && (at = next_mark(scanner)) < scanner->size) {
        if (text[at] != '"') {
            scanner->line += text[at] == '\r' || (text[at] == '\n' && text[at - 1] != '\r');
        } else if (text[at + 1] == '"') {
            doubled = true;
            next_mark(scanner);
        } else {
            break;
        }
    }
    size_t end = next_cell_end(scanner);
    if (opens && end < scanner->size && only_spaces(text, at + 1, end)) {
        *cell = (Cell){quote + 1, at - quote - 1};
        if (doubled)
            cell->size = undouble_quotes(text + cell->begin, cell->size);
        return end;
    }
    cell->size = end - cell->begin;
    return scanner->line == first_line ? end : scanner->size;
}

void SIMD_NAME(records_cut)(Records *records, char *text, size_t size, char separator)
{
    Scanner scanner = {.text = text, .size = size, .separator = separator};
    Cell *cells = records->cells;
    uint32_t count = 0;
    size_t begin = 0;
    while (begin < size) {
        size_t end = next_mark(&scanner);
        Cell cell = {begin, end - begin};
        if (G_UNLIKELY(text[end] == '"')) {
            end = take_quoted(&scanner, end, &cell);
            records->broken = end == size;
            if (records->broken)
                return;
        }
        cells[count] = cell;
        count += separator != BLANKS || end > begin;
        if (G_UNLIKELY(text[end] == '\n' || text[end] == '\r')) {
            if (text[end] == '\r' && text[end + 1] == '\n')
                end = next_mark(&scanner);
            records->records[++records->count] = (Record){count, ++scanner.line};
        }
        begin = end + 1;
    }
}

/* The same for text with no quotes, where every mark ends a cell. Cells are written several at a time, past the last,
 * since a loop that ends exactly is mispredicted in every block. */
void SIMD_NAME(records_cut_plain)(Records *records, size_t size, char separator)
{
    const char *text = records->text;
    Cell *cells = records->cells;
    uint32_t count = 0;
    uint32_t lines = 0;
    uint32_t begin = 0;
    uint64_t returns = 0;
    for (size_t block = 0; block < size; block += STRIDE) {
        uint64_t carried = returns >> (STRIDE - 1);
        returns = bits_equal(text + block, '\r');
        uint64_t line_ends = returns | (bits_equal(text + block, '\n') & ~(returns << 1 | carried));
        uint64_t ends =
            (line_ends | bits_equal(text + block, separator)) & UINT64_MAX >> (STRIDE - MIN(size - block, STRIDE));
        for (line_ends &= ends; line_ends; line_ends &= line_ends - 1) {
            lines++;
            records->records[lines] =
                (Record){count + __builtin_popcountll(ends & (line_ends ^ (line_ends - 1))), lines};
        }
        Cell *next = cells + count;
        uint32_t from = begin;
        count += __builtin_popcountll(ends);
        begin = ends ? block + STRIDE - __builtin_clzll(ends) : begin;
        while (ends) {
            for (int i = 0; i < CELLS_AT_ONCE; i++, ends &= ends - 1) {
                uint32_t end = block + (ends ? __builtin_ctzll(ends) : STRIDE);
                *next++ = (Cell){from, end - from};
                from = end + 1;
            }
        }
    }
    records->count = lines;
    for (size_t i = 1; i < lines; i++) {
        Cell *first = &cells[records->records[i].first_cell];
        if (first->size && text[first->begin] == '\n') /* the second half of CR LF */
            *first = (Cell){first->begin + 1, first->size - 1};
    }
}
