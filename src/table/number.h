/* Numbers from and to text, exactly and fast. */
#pragma once

#include "table/span.h"

#include <stdint.h>

/* What the spelling of a cell shows about its column. */
typedef enum {
    CLUE_POINT = 1 << 0,        /* 12.5 or 1,234.5 */
    CLUE_COMMA = 1 << 1,        /* 12,5 or 1.234,5 */
    CLUE_POINT_UNSURE = 1 << 2, /* 1.234 */
    CLUE_COMMA_UNSURE = 1 << 3, /* 1,234 */
    CLUE_CODE = 1 << 4,         /* 007, or more digits than a double holds */
    CLUE_DAY_FIRST = 1 << 5,    /* 19/07/2008 */
    CLUE_MONTH_FIRST = 1 << 6,  /* 07/19/2008 */
    CLUE_ORDER_UNSURE = 1 << 7, /* 05/10/2021 */
    CLUE_DOTTED_DATE = 1 << 8,  /* 05.10.2021 */
    CLUE_TIME_OF_DAY = 1 << 9,  /* a date that has one */
    CLUE_ZONE = 1 << 10,        /* a time that has an offset from UTC */
    CLUE_DASHES = 1 << 11,      /* --- */
    CLUE_SHORT_YEAR = 1 << 12,  /* 21/10/05 */
} Clue;

/* Correctly rounded, or NaN. Takes signs, exponents, either decimal mark, grouped thousands, (12) for -12, 45% for
 * 0.45 and currency signs. `decimal` settles 1.234 and 1,234; if it is 0, both have a fraction. The text is trimmed,
 * and `clues` is added to. */
double number_parse(Span text, char decimal, unsigned *clues);

/* The double nearest to digits * 10^exponent. */
double number_scale(uint64_t digits, int exponent);

enum { NUMBER_SIZE = 32 };

/* Writes the fewest digits that read back as the finite `value`, with no final zero, and returns their end. */
char *number_write(char *out, double value);
