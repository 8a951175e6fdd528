#include "io/records.h"

bool records_split(Records *records, Arena *arena, Span text, char separator, GError **error)
{
    return records_split_surveyed(records, arena, text, separator, SIMD_CALL(records_survey)(text, separator), error);
}

bool records_split_surveyed(Records *records, Arena *arena, Span text, char separator, Survey survey, GError **error)
{
    bool plain = !survey.has_quotes && separator != BLANKS;
    char *copy = plain && survey.can_overrun ? NULL : arena_new(arena, char, text.size + RECORDS_PADDING);
    *records = (Records){
        .text = copy ? copy : text.chars,
        .cells = arena_new(arena, Cell, survey.separators + survey.lines + RECORDS_PADDING),
        .records = arena_new(arena, Record, survey.lines + 2),
    };
    if (!arena_ok(arena, error))
        return false;
    if (copy) {
        memcpy(copy, text.chars, text.size);
        if (text.size && !ends_cell(text.chars[text.size - 1], '\n'))
            copy[text.size++] = '\n';
    }
    if (plain)
        SIMD_CALL(records_cut_plain)(records, text.size, separator);
    else
        SIMD_CALL(records_cut)(records, copy, text.size, separator);
    return true;
}

static bool starts_cell(const char *start, const char *quote, char separator)
{
    while (quote > start && quote[-1] == ' ' && separator != BLANKS)
        quote--;
    return quote == start || ends_cell(quote[-1], separator);
}

const char *records_open_quote(Span text, char separator)
{
    const char *end = text.chars + text.size;
    const char *open = NULL;
    for (const char *at = text.chars; at < end && (at = memchr(at, '"', end - at)); at++) {
        if (!open)
            open = starts_cell(text.chars, at, separator) ? at : NULL;
        else if (at + 1 < end && at[1] == '"')
            at++;
        else
            open = NULL;
    }
    return open;
}

const char *line_after(const char *at, const char *end)
{
    while (at < end && *at != '\n' && *at != '\r')
        at++;
    if (end - at > 1 && at[0] == '\r' && at[1] == '\n')
        at++;
    return at < end ? at + 1 : end;
}

size_t records_next_filled(const Records *records, size_t record, size_t column)
{
    while (column < records_width(records, record) && !records_cell(records, record, column).size)
        column++;
    return column;
}
