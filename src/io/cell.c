#include "io/cell.h"

#include "table/label.h"

/* These are missing among numbers and times, but may be labels in a category. */
static const char no_value[] = "None|Nil|-nan|inf|+inf|-inf|Infinity|-Infinity|.|/|k.A.|missing|0000-00-00";

bool cell_is_listed(const json_t *missing, Span text)
{
    if (!json_array_size(missing))
        return false;
    g_autofree char *label = span_copy(text);
    g_autofree char *key = label_key(label);
    size_t i = 0;
    const json_t *entry = NULL;
    json_array_foreach (missing, i, entry) {
        g_autofree char *listed = label_key(json_is_string(entry) ? json_string_value(entry) : "");
        if (g_str_equal(key, listed))
            return true;
    }
    return false;
}

static double parse_time(const Notation *notation, Span text, unsigned *clues)
{
    double time = notation->time_format ? time_parse_as(text, notation->time_format) : NAN;
    if (isnan(time))
        return time_parse(text, notation->month_first, clues);
    *clues |= fmod(time, SECONDS_PER_DAY) ? CLUE_TIME_OF_DAY : 0;
    return time;
}

static double parse_as(CellKind kind, const Notation *notation, Span text, unsigned *clues)
{
    if (kind == CELL_NUMBER)
        return number_parse(text, notation->decimal, clues);
    return kind == CELL_TIME ? parse_time(notation, text, clues) : clock_parse(text);
}

/* Tries the expected kind first. */
static CellKind parse(const Notation *notation, Span text, double *value, unsigned *clues)
{
    for (int i = 0; i < CELL_WORD; i++) {
        CellKind kind = (notation->kind + i) % CELL_WORD;
        *value = parse_as(kind, notation, text, clues);
        if (!isnan(*value))
            return kind;
    }
    return span_is_any(text, no_value) ? CELL_MISSING : CELL_WORD;
}

static CellKind parse_any_width(const Notation *notation, Span text, double *value, unsigned *clues)
{
    if (span_spells_missing(text)) {
        *clues |= span_is_dashes(text) ? CLUE_DASHES : 0;
        return CELL_MISSING;
    }
    CellKind kind = parse(notation, text, value, clues);
    if (kind != CELL_WORD || !memmem(text.chars, text.size, "\xef\xbc", 2)) /* how full-width digits begin */
        return kind;
    g_autofree char *narrow = g_utf8_normalize(text.chars, (gssize)text.size, G_NORMALIZE_NFKC);
    return parse(notation, span_of(narrow), value, clues);
}

CellKind cell_kind(Span text)
{
    double value = NAN;
    unsigned clues = 0;
    return parse_any_width(&(Notation){0}, text, &value, &clues);
}

double cell_read(const Notation *notation, Span text, size_t row, Tally *tally)
{
    text = span_trim(text);
    double value = NAN;
    CellKind kind = notation->missing && cell_is_listed(notation->missing, text)
                        ? CELL_MISSING
                        : parse_any_width(notation, text, &value, &tally->clues);
    tally->counts[kind]++;
    if (kind == CELL_MISSING)
        return NAN;
    if (kind == notation->kind)
        return value;
    if (kind == CELL_NUMBER && notation->kind == CELL_TIME && could_be_serial(value)) {
        tally->serials++;
        tally->clues |= value != floor(value) ? CLUE_TIME_OF_DAY : 0;
        return time_from_serial(value);
    }
    if (!tally->strays++) {
        tally->first_stray_row = row;
        tally->first_stray = text;
    }
    return NAN;
}
