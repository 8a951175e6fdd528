#include "io/field.h"

static const double tens[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,
                              1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19};

#define EACH_BYTE(byte) (0x0101010101010101U * (uint8_t)(byte))

/* Up to eight characters as the bytes of a word, the first lowest, with digits as their values. The bytes below them
 * are zero, and so read as leading zeros. */
static inline uint64_t load_digits(const char *text, size_t size)
{
    uint64_t word = 0;
    memcpy(&word, text, sizeof word);
    return (GUINT64_FROM_LE(word) ^ EACH_BYTE('0')) << (64 - 8 * size);
}

/* The top bit of each byte that is above 9. */
static inline uint64_t non_digits(uint64_t word)
{
    return (((word & EACH_BYTE(0x7f)) + EACH_BYTE(0x76)) | word) & EACH_BYTE(0x80);
}

/* Adds neighbouring digits, then pairs, then fours. */
static inline uint64_t eight_digits(uint64_t word)
{
    word = (word * (10 << 8 | 1)) >> 8 & 0x00ff00ff00ff00ffU;
    word = (word * (100 << 16 | 1)) >> 16 & 0x0000ffff0000ffffU;
    return (word * (10000ULL << 32 | 1)) >> 32;
}

typedef struct {
    uint64_t digits;
    size_t decimals;
    size_t marks;
    bool sound;
} Decimal;

/* Digits and at most one mark, in one to eight characters, without a branch. */
static inline Decimal short_decimal(const char *text, size_t size, char mark)
{
    uint64_t word = load_digits(text, size);
    uint64_t others = non_digits(word);
    uint64_t lowest = (others & -others) >> 7;
    uint64_t before = lowest - (lowest != 0);
    uint64_t unmarked = word ^ (lowest * (uint8_t)(mark ^ '0'));
    bool sound = !(unmarked & (others >> 7) * 0xff);
    uint64_t closed = (unmarked & before) << 8 | (unmarked & ~before);
    return (Decimal){eight_digits(closed), (size_t)__builtin_clzll(others | 1) / 8 & -(others != 0), others != 0,
                     sound};
}

static Decimal long_decimal(const char *text, size_t size, char mark)
{
    size_t step = (size - 1) % 8 + 1;
    Decimal whole = short_decimal(text, step, mark);
    for (; step < size; step += 8) {
        Decimal next = short_decimal(text + step, 8, mark);
        whole.digits = whole.digits * (next.marks ? 10000000 : 100000000) + next.digits;
        whole.decimals += whole.marks ? 8 : next.decimals;
        whole.marks += next.marks;
        whole.sound = whole.sound && next.sound;
    }
    whole.sound = whole.sound && (whole.marks == 1 || (!whole.marks && whole.digits < 1ULL << 53));
    return whole;
}

/* Most cells are like -12.5. Anything else is left to cell_read. Bit n of `places` is set for n decimals. */
static inline bool read_plain(Span cell, char mark, double *value, uint32_t *places)
{
    bool negative = cell.chars[0] == '-';
    const char *text = cell.chars + negative;
    size_t size = cell.size - negative;
    Decimal decimal;
    double magnitude = 0;
    if (G_LIKELY(size - 1 < 8)) {
        decimal = short_decimal(text, size, mark);
        magnitude = (double)(int64_t)decimal.digits / tens[decimal.decimals];
    } else if (size - 1 < G_N_ELEMENTS(tens) + (text[0] == '0') - 1) {
        decimal = long_decimal(text, size, mark);
        magnitude = decimal.sound ? number_scale(decimal.digits, -(int)decimal.decimals) : 0;
    } else {
        return false;
    }
    bool padded = (text[0] == '0') & (size > 1) & !decimal.marks;
    if (G_UNLIKELY(!decimal.sound | padded | (size == decimal.marks)))
        return false;
    *value = magnitude * (1 - 2 * negative);
    *places |= 1U << decimal.decimals;
    return true;
}

static void read_numbers(const Notation *notation, const Rows *rows, size_t place, double *values, Tally *tally)
{
    char mark = notation->decimal == ',' ? ',' : '.';
    uint32_t places = 0;
    size_t others = 0;
    for (size_t row = 0; row < rows->count; row++) {
        Span cell = rows_cell(rows, row, place);
        if (G_LIKELY(read_plain(cell, mark, &values[row], &places)))
            continue;
        values[row] = cell.size ? cell_read(notation, cell, row, tally) : NAN;
        others++;
    }
    tally->counts[CELL_NUMBER] += rows->count - others;
    if (places & 1 << 3)
        tally->clues |= mark == '.' ? CLUE_POINT_UNSURE : CLUE_COMMA_UNSURE;
    if (places & ~(1U | 1 << 3))
        tally->clues |= mark == '.' ? CLUE_POINT : CLUE_COMMA;
}

static void blank_sentinels(const json_t *missing, double *values, size_t count)
{
    size_t i = 0;
    const json_t *entry = NULL;
    json_array_foreach (missing, i, entry) {
        unsigned clues = 0;
        double sentinel =
            number_parse(span_trim(span_of(json_is_string(entry) ? json_string_value(entry) : "")), 0, &clues);
        for (size_t row = 0; row < count; row++)
            if (values[row] == sentinel)
                values[row] = NAN;
    }
}

static void add_tally(Field *field, const Tally *part, size_t first_row)
{
    G_MUTEX_AUTO_LOCK(&field->lock, locker);
    Tally *tally = &field->tally;
    if (part->strays && (!tally->strays || first_row < tally->first_stray_row)) {
        g_autofree char *excerpt = span_excerpt(part->first_stray);
        field->column->first_stray = arena_copy(&field->column->arena, excerpt, strlen(excerpt) + 1);
        tally->first_stray_row = first_row + part->first_stray_row;
    }
    for (size_t kind = 0; kind < CELL_KINDS; kind++)
        tally->counts[kind] += part->counts[kind];
    tally->serials += part->serials;
    tally->strays += part->strays;
    tally->clues |= part->clues;
}

void field_read_values(Field *field, const Piece *piece, const Rows *rows, size_t place)
{
    const Notation *notation = &field->notation;
    double *values = field->column->numbers + piece->first_row;
    Tally tally = {0};
    if (notation->kind == CELL_NUMBER) {
        read_numbers(notation, rows, place, values, &tally);
        blank_sentinels(notation->missing, values, rows->count);
    } else {
        for (size_t row = 0; row < rows->count; row++)
            values[row] = cell_read(notation, rows_cell(rows, row, place), row, &tally);
    }
    add_tally(field, &tally, piece->first_row);
}
