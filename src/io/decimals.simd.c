/* Each 64-bit lane holds eight characters, the first in its lowest byte, and turns them into a number with no branch.
 * A longer cell takes three lanes' worth, one after another. */
#include "io/decimals.h"
#include "io/words.h"
#include "table/number.h"

enum { BATCH = 64, MOST_DIGITS = 19 };

#define EACH_BYTE(byte) (0x0101010101010101U * (uint8_t)(byte))

static inline uint64_t load_word(const char *text)
{
    uint64_t word = 0;
    memcpy(&word, text, sizeof word);
    return GUINT64_FROM_LE(word);
}

/* From a digit in each byte: joins neighbours, then pairs, then fours. */
static inline Words join_digits(Words digits)
{
    Halves pairs = (Halves)((Quarters)digits * (10 << 8 | 1) >> 8);
    Words fours = (Words)(pairs * (100 << 16 | 1) >> 16);
    return (Words)((Halves)fours * 10000) % (1ULL << 32) + (fours >> 32);
}

/* Exact below 2^52. */
static inline Doubles as_doubles(Words whole)
{
    return (Doubles)(whole | 0x4330000000000000U) - 0x1p52;
}

typedef struct {
    Words digits; /* as a whole number */
    Words mark;   /* 1 in the byte where the mark was, counting so that the last character is in the top byte */
    Words sound;  /* a mask: there was nothing but digits and at most one mark */
} Decimals;

/* Reads the first 1 to 8 characters of each lane. */
static inline Decimals read_lanes(Words text, Words size, char mark)
{
    Words digits = (text ^ EACH_BYTE('0')) << ((8 - size) * 8 % 64);
    Words others = (Words)(((Bytes)digits < 0) | ((Bytes)digits > 9));
    Words first = others & -others;
    Words before = (first - 1) & ~(Words)(first == 0);
    digits ^= ((first << 8) - first) & EACH_BYTE(mark ^ '0');
    Words closed = (digits & before) << 8 | (digits & ~before);
    return (Decimals){join_digits(closed), first, (Words)((digits & others) == 0)};
}

/* Replaces each lane's text by its signed digits, and its size by the mark. Digits are NaN for a cell that is not
 * plain, or has over eight characters. */
static inline void read_short(Words *texts, Words *sizes, char mark)
{
    Words negative = (Words)((*texts & 0xff) == '-');
    Words text = *texts >> (negative & 8);
    Words size = *sizes + negative;
    Decimals read = read_lanes(text, size, mark);
    Words whole = (Words)(read.mark == 0);
    Words padded = (Words)((text & 0xff) == '0') & (Words)(size != 1) & whole;
    Words plain = (Words)((*sizes - 1) / 8 == 0) & read.sound & ~padded & (Words)(size != (~whole & 1));
    *texts = (Words)as_doubles(read.digits) | negative << 63 | ~plain;
    *sizes = read.mark & plain;
}

/* The mark's own byte, read as a digit, is the power of ten to divide by. */
static inline Doubles place_mark(Doubles digits, Words mark)
{
    return digits / as_doubles(join_digits(mark) - (Words)(mark == 0));
}

static bool read_long(Span cell, char mark, double *value, bool *has_mark)
{
    bool negative = span_take(&cell, "-");
    if (cell.size < 8 || cell.size > (size_t)MOST_DIGITS + (cell.chars[0] == '0'))
        return false;
    uint64_t digits = 0;
    int decimals = 0;
    int marks = 0;
    size_t size = (cell.size - 1) % 8 + 1;
    for (size_t at = 0; at < cell.size; at += size, size = 8) {
        Decimals read = read_lanes((Words){load_word(cell.chars + at)}, (Words){size}, mark);
        digits = digits * (read.mark[0] ? 10000000 : 100000000) + read.digits[0];
        decimals += marks ? 8 : read.mark[0] ? __builtin_clzll(read.mark[0]) / 8 : 0;
        marks += read.sound[0] ? read.mark[0] != 0 : 2;
    }
    if (marks > 1 || (!marks && (cell.chars[0] == '0' || digits >= 1ULL << 53)))
        return false;
    *value = number_scale(digits, -decimals) * (negative ? -1 : 1);
    *has_mark = *has_mark || marks;
    return true;
}

/* Reads up to BATCH rows, and returns a bit for each that it could not. The steps are loops of their own, because in
 * one loop each turn would wait for the last. */
static inline uint64_t read_batch(Cells cells, char mark, double *values, Words *marks)
{
    Words texts[BATCH / WORDS + 1];
    Words sizes[BATCH / WORDS + 1];
    texts[cells.count / WORDS] = sizes[cells.count / WORDS] = (Words){0};
    for (size_t i = 0; i < cells.count; i++) {
        Span cell = cells_at(&cells, i);
        ((uint64_t *)texts)[i] = load_word(cell.chars);
        ((uint64_t *)sizes)[i] = cell.size;
    }
    for (size_t i = 0; i * WORDS < cells.count; i++)
        read_short(&texts[i], &sizes[i], mark);

    uint64_t failed = 0;
    for (size_t i = 0; i * WORDS < cells.count; i++) {
        *marks |= sizes[i];
        failed |= words_bits((Words)(texts[i] == UINT64_MAX)) << i * WORDS;
        Doubles read = place_mark((Doubles)texts[i], sizes[i]);
        if ((i + 1) * WORDS <= cells.count)
            memcpy(values + i * WORDS, &read, sizeof read);
        else
            memcpy(values + i * WORDS, &read, cells.count % WORDS * sizeof *values);
    }
    return failed & UINT64_MAX >> (BATCH - cells.count);
}

size_t SIMD_NAME(decimals_read)(const Cells *cells, char mark, double *values, uint32_t *others, unsigned *clues)
{
    size_t other_count = 0;
    Words marks = {0};
    bool long_has_mark = false;
    for (size_t first = 0; first < cells->count; first += BATCH) {
        Cells batch = {cells->records, cells->rows + first, MIN(cells->count - first, BATCH), cells->place};
        uint64_t failed = read_batch(batch, mark, values + first, &marks);
        for (; failed; failed &= failed - 1) {
            size_t row = first + __builtin_ctzll(failed);
            if (!read_long(cells_at(cells, row), mark, &values[row], &long_has_mark))
                others[other_count++] = row;
        }
    }
    const uint64_t three_decimals = 1ULL << 32;
    for (size_t lane = 0; lane < WORDS; lane++) {
        if (marks[lane] & three_decimals)
            *clues |= mark == '.' ? CLUE_POINT_UNSURE : CLUE_COMMA_UNSURE;
        if (marks[lane] & ~three_decimals || long_has_mark)
            *clues |= mark == '.' ? CLUE_POINT : CLUE_COMMA;
    }
    return other_count;
}
