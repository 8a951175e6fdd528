#include "table/number.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>

typedef unsigned __int128 Wide;

enum { MOST_DIGITS = 19, LONGEST_NUMBER = 400, MOST_FIVES = 27 };

static const double exact_tens[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static uint64_t power_of_five(int exponent)
{
    uint64_t power = 1;
    for (uint64_t square = 5; exponent; exponent /= 2, square *= square)
        if (exponent % 2)
            power *= square;
    return power;
}

double number_scale(uint64_t digits, int exponent)
{
    /* One operation on exact operands rounds once (Clinger, 1990). */
    if (digits <= 1ULL << 53 && abs(exponent) < (int)G_N_ELEMENTS(exact_tens))
        return exponent < 0 ? (double)digits / exact_tens[-exponent] : (double)digits * exact_tens[exponent];

    /* So does a quotient of over 60 bits whose last bit stands for the remainder. */
    if (digits && exponent <= 0 && exponent >= -MOST_FIVES) {
        uint64_t divisor = power_of_five(-exponent);
        int shift = __builtin_clzll(digits) + 63 - __builtin_clzll(divisor);
        Wide dividend = (Wide)digits << shift;
        uint64_t quotient = dividend / divisor;
        return ldexp((double)(quotient | ((Wide)quotient * divisor != dividend)), exponent - shift);
    }
    char text[2 * NUMBER_SIZE];
    g_snprintf(text, sizeof text, "%" PRIu64 "e%d", digits, exponent);
    return text_to_number(text);
}

/* A number's digits, without the marks among them. */
typedef struct {
    char chars[LONGEST_NUMBER + NUMBER_SIZE];
    int count;
    int decimals;
} Digits;

static int take_digits(Span *text, Digits *digits)
{
    int before = digits->count;
    for (; span_starts_with_digit(*text); *text = span_after(*text, 1))
        digits->chars[digits->count++] = text->chars[0];
    return digits->count - before;
}

/* Moves past a mark that is followed by exactly three digits, and returns it; any blank or apostrophe is ' '. */
static char take_group_mark(Span *text)
{
    Span rest = *text;
    char mark = span_take(&rest, ",") ? ',' : span_take(&rest, ".") ? '.' : 0;
    if (!mark && rest.size > 3 && span_take_any(&rest, " |'|\u00a0|\u202f|\u2009|’"))
        mark = ' ';
    size_t count = 0;
    while (span_starts_with_digit(span_after(rest, count)))
        count++;
    if (!mark || count != 3)
        return 0;
    *text = rest;
    return mark;
}

/* Takes the groups of thousands that follow the first digits, and returns their mark, or 0. */
static char take_groups(Span *text, char decimal, Digits *digits, unsigned *clues)
{
    if (digits->count < 1 || digits->count > 3 || digits->chars[0] == '0')
        return 0;
    Span rest = *text;
    char mark = take_group_mark(&rest);
    if (!mark)
        return 0;
    Span next = span_after(rest, 3);
    if (mark != ' ' && !span_take_any(&next, ".|,")) {
        bool has_exponent = span_take(&next, "e");
        *clues |= has_exponent ? 0 : mark == '.' ? CLUE_POINT_UNSURE : CLUE_COMMA_UNSURE;
        if (mark == decimal || !decimal || has_exponent)
            return 0;
    } else if (mark != ' ') {
        *clues |= mark == '.' ? CLUE_COMMA : CLUE_POINT;
    }
    do {
        take_digits(&rest, digits);
        *text = rest;
    } while (take_group_mark(&rest) == mark);
    return mark;
}

static bool take_mantissa(Span *text, char decimal, Digits *digits, unsigned *clues)
{
    take_digits(text, digits);
    char group_mark = take_groups(text, decimal, digits, clues);
    char mark = span_take(text, ".") ? '.' : span_take(text, ",") ? ',' : 0;
    if (mark) {
        digits->decimals = take_digits(text, digits);
        if (!*clues)
            *clues = mark == '.' ? CLUE_POINT : CLUE_COMMA;
    }
    return digits->count && (!mark || mark != group_mark);
}

static int take_exponent(Span *text)
{
    Span rest = *text;
    if (!span_take(&rest, "e"))
        return 0;
    bool negative = !span_take(&rest, "+") && span_take(&rest, "-");
    int exponent = 0;
    for (; span_starts_with_digit(rest); *text = rest = span_after(rest, 1))
        exponent = MIN(10 * exponent + rest.chars[0] - '0', 10 * LONGEST_NUMBER);
    return negative ? -exponent : exponent;
}

static double digits_value(Digits *digits, int exponent)
{
    exponent -= digits->decimals;
    uint64_t whole = 0;
    int significant = 0;
    for (int i = 0; i < digits->count; i++) {
        whole = 10 * whole + (digits->chars[i] - '0');
        significant += significant || whole;
    }
    if (significant <= MOST_DIGITS)
        return number_scale(whole, exponent);
    g_snprintf(digits->chars + digits->count, NUMBER_SIZE, "e%d", exponent);
    return text_to_number(digits->chars);
}

static bool take_minus(Span *text)
{
    return span_take(text, "-") || span_take(text, "−") || span_take(text, "–");
}

static void skip_currency(Span *text)
{
    if (!text->size || span_starts_with_digit(*text))
        return;
    Span rest = span_trim(*text);
    if (rest.size && g_unichar_type(g_utf8_get_char(rest.chars)) == G_UNICODE_CURRENCY_SYMBOL)
        *text = span_trim(span_after(rest, g_utf8_next_char(rest.chars) - rest.chars));
}

double number_parse(Span text, char decimal, unsigned *clues)
{
    if (text.size > LONGEST_NUMBER)
        return NAN;
    size_t size = text.size;
    bool bracketed = span_take(&text, "(");
    bool negative = bracketed || (!span_take(&text, "+") && take_minus(&text));
    skip_currency(&text);
    negative = negative || take_minus(&text);

    Digits digits;
    digits.count = digits.decimals = 0;
    unsigned found = 0;
    if (!take_mantissa(&text, decimal, &digits, &found))
        return NAN;
    int exponent = take_exponent(&text);
    if (text.size) {
        text = span_trim(text);
        if (span_take(&text, "%"))
            exponent -= 2;
        skip_currency(&text);
        negative = negative || take_minus(&text);
    }
    if ((bracketed && !span_take(&text, ")")) || text.size)
        return NAN;

    double value = digits_value(&digits, exponent);
    if ((size_t)digits.count == size && ((size > 1 && digits.chars[0] == '0') || value >= 0x1p53))
        found |= CLUE_CODE;
    *clues |= found;
    return negative ? -value : value;
}

/* The shortest decimal, digits * 10^-decimals, that lies nearer to `value` than to its neighbours, and the nearest
 * such. This is Ryu's method (Adams, 2018) on the range where 128-bit integers are exact and need no tables. */
static uint64_t shortest_digits(double value, int *decimals)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    uint64_t fraction = bits & ((1ULL << 52) - 1);
    int binary = (int)(bits >> 52) - 1023;
    *decimals = 17 - (int)floor(binary * (G_LN2 / G_LN10));

    Wide fives = power_of_five(*decimals);
    Wide middle = (Wide)(fraction | 1ULL << 52) * 4 * fives;
    int shift = 54 - binary - *decimals;
    bool odd = fraction % 2;                                              /* then a tie would round to the neighbour */
    uint64_t low = (middle - (fraction ? 2 : 1) * fives - !odd) >> shift; /* the last decimal that is too small */
    uint64_t high = (middle + 2 * fives - odd) >> shift;
    uint64_t digits = middle >> shift;
    bool exact = (Wide)digits << shift == middle;
    unsigned dropped = 0;
    for (; low / 10000 < high / 10000; low /= 10000, high /= 10000, digits /= 10000, *decimals -= 4) {
        exact = exact && !dropped && digits % 1000 == 0;
        dropped = digits % 10000 / 1000;
    }
    for (; low / 10 < high / 10; low /= 10, high /= 10, digits /= 10, --*decimals) {
        exact = exact && !dropped;
        dropped = digits % 10;
    }
    bool round_up = dropped > 5 || (dropped == 5 && (!exact || digits % 2));
    return digits + (digits == low || (round_up && digits < high));
}

char *number_write(char *out, double value)
{
    if (signbit(value))
        *out++ = '-';
    value = fabs(value);
    int decimals = 0;
    uint64_t digits = value < 0x1p53 ? (uint64_t)value : 0;
    if ((double)digits != value) {
        if (value < 1e-9 || value > 1e14)
            return stpcpy(out, number_text(value).chars);
        digits = shortest_digits(value, &decimals);
    }
    char text[NUMBER_SIZE];
    char *end = text + sizeof text;
    char *first = end;
    for (int place = 0; digits || place <= decimals; place++, digits /= 10) {
        if (place && place == decimals)
            *--first = '.';
        *--first = (char)('0' + digits % 10);
    }
    return mempcpy(out, first, end - first);
}
