#include "table/calendar.h"

#include <math.h>

enum { DAY_NUMBER_OF_1970 = 719163, SERIAL_OF_1970 = 25569, LAST_DAY_NUMBER = 3652059, MICROSECONDS = 1000000 };

/* English, German, French and Spanish; where one name starts another, the longer is first. */
static const char *const month_names[] = {
    "January|Januar|janvier|enero|janv|Jan|ene",
    "February|Februar|février|febrero|févr|Feb",
    "March|März|marzo|mars|Mär|Mrz|Mar",
    "April|avril|abril|Apr|avr|abr",
    "mayo|May|Mai",
    "junio|June|Juni|juin|Jun",
    "juillet|julio|July|Juli|juil|Jul",
    "August|agosto|août|Aug|ago",
    "September|septembre|septiembre|Sept|Sep",
    "October|Oktober|octobre|octubre|Oct|Okt",
    "November|novembre|noviembre|Nov",
    "December|Dezember|décembre|diciembre|Dec|Dez|déc|dic",
};
static const char weekday_names[] =
    "Monday|Tuesday|Wednesday|Thursday|Friday|Saturday|Sunday|Mon|Tue|Wed|Thu|Fri|Sat|Sun";

typedef enum { NO_HALF, MORNING, AFTERNOON } HalfDay;

typedef struct {
    int value;
    int digits; /* 0 for the name of a month */
} Field;

/* Days since 1970, in a calendar whose years begin in March so that the leap day comes last. */
static double date_to_time(int year, int month, int day)
{
    if (year < 1 || month < 1 || month > 12 || day < 1 || (day > 28 && day > g_date_get_days_in_month(month, year)))
        return NAN;
    int years = year - (month < 3);
    int days = 365 * years + years / 4 - years / 100 + years / 400 + (153 * ((month + 9) % 12) + 2) / 5 + day;
    return (double)(days - 719469) * SECONDS_PER_DAY;
}

Civil time_to_civil(double time)
{
    double days = floor(time / SECONDS_PER_DAY);
    GDate date = {0};
    g_date_set_julian(&date, (guint32)CLAMP(days + DAY_NUMBER_OF_1970, 1, LAST_DAY_NUMBER));
    return (Civil){g_date_get_year(&date), g_date_get_month(&date), g_date_get_day(&date), g_date_get_weekday(&date),
                   CLAMP(time - days * SECONDS_PER_DAY, 0, SECONDS_PER_DAY)};
}

double time_from_serial(double days)
{
    return round((days - SERIAL_OF_1970) * SECONDS_PER_DAY * 1000) / 1000;
}

static Field take_field(Span *text, int most_digits)
{
    Field field = {0, 0};
    for (; field.digits < most_digits && span_starts_with_digit(*text); field.digits++) {
        field.value = 10 * field.value + text->chars[0] - '0';
        *text = span_after(*text, 1);
    }
    return field;
}

static void skip_blanks(Span *text)
{
    while (span_take(text, " ") || span_take(text, "\u202f") || span_take(text, "\u00a0"))
        ;
}

static int take_month_name(Span *text)
{
    for (int month = 1; month <= 12; month++)
        if (span_take_any(text, month_names[month - 1]))
            return month;
    return 0;
}

static int full_year(Field year)
{
    return year.digits == 4 ? year.value : year.digits != 2 ? 0 : year.value + (year.value < 69 ? 2000 : 1900);
}

static double take_fraction(Span *text)
{
    Field fraction = take_field(text, 9);
    return number_scale(fraction.value, -fraction.digits);
}

static HalfDay take_half_day(Span *text)
{
    skip_blanks(text);
    if (!text->size || span_starts_with_digit(*text))
        return NO_HALF;
    HalfDay half = span_take_any(text, "AM|a.m.|上午|午前|오전")   ? MORNING
                   : span_take_any(text, "PM|p.m.|下午|午後|오후") ? AFTERNOON
                                                                   : NO_HALF;
    skip_blanks(text);
    return half;
}

static double clock_seconds(int hour, HalfDay half, int minute, double second)
{
    if (minute > 59 || second >= 61 || (half && hour > 12))
        return NAN;
    if (half)
        hour = hour % 12 + (half == AFTERNOON ? 12 : 0);
    return hour * SECONDS_PER_HOUR + minute * 60 + second;
}

/* After a date the marks may also be dots, or absent. */
static double take_clock(Span *text, bool after_date)
{
    HalfDay half = take_half_day(text);
    Field hour = take_field(text, 2);
    bool marked = span_take(text, ":") || span_take_any(text, after_date ? "时|時|点|시 |시|." : "时|時|点|시 |시");
    Field minute = take_field(text, 2);
    if (!hour.digits || !minute.digits || (!marked && !after_date))
        return NAN;
    if (!after_date && !half && (span_take(text, ".") || span_take(text, ","))) /* a stopwatch's mm:ss.f */
        return minute.value < 60 ? hour.value * 60 + minute.value + take_fraction(text) : NAN;
    double second = 0;
    if (!marked || span_take(text, ":") || span_take_any(text, "分|분 |분|.")) {
        second = take_field(text, 2).value;
        if (span_take(text, ".") || span_take(text, ","))
            second += take_fraction(text);
        if (text->size)
            span_take_any(text, "秒|초");
    }
    return clock_seconds(hour.value, half ? half : take_half_day(text), minute.value, second);
}

double clock_parse(Span text)
{
    double seconds = take_clock(&text, false);
    return text.size ? NAN : seconds;
}

/* The offset from UTC in seconds, which is 0 if none is written. */
static double take_zone(Span *text)
{
    span_take_any(text, "Z|UTC|GMT");
    int sign = span_take(text, "+") ? 1 : span_take(text, "-") ? -1 : 0;
    if (!sign)
        return 0;
    Field hours = take_field(text, 2);
    span_take(text, ":");
    return hours.digits && hours.value < 15 ? sign * clock_seconds(hours.value, NO_HALF, take_field(text, 2).value, 0)
                                            : NAN;
}

static bool take_date_field(Span *text, Field *field)
{
    *field = take_field(text, 4);
    if (!field->digits)
        field->value = take_month_name(text);
    else if (text->size && g_ascii_islower(text->chars[0]))
        span_take_any(text, "st|nd|rd|th");
    return field->digits || field->value;
}

/* Moves past what stands between the fields of a date, and returns its first byte, or 0. */
static char take_date_mark(Span *text)
{
    const char *start = text->chars;
    if (!span_take(text, "-") && !span_take(text, "/"))
        span_take_any(text, ".|,|年|月|년|월");
    skip_blanks(text);
    return text->chars == start ? 0 : *start;
}

static double day_and_month_in_either_order(const Field *fields, char mark, bool month_first, unsigned *clues)
{
    int first = fields[0].value;
    int second = fields[1].value;
    *clues |= fields[2].digits == 2 ? CLUE_SHORT_YEAR : 0;
    if (first > 12 || second > 12)
        *clues |= first > 12 ? CLUE_DAY_FIRST : CLUE_MONTH_FIRST;
    else if (first != second)
        *clues |= mark == '.' ? CLUE_DOTTED_DATE : CLUE_ORDER_UNSURE;
    if (second > 12 || (month_first && first <= 12))
        return date_to_time(full_year(fields[2]), first, second);
    return date_to_time(full_year(fields[2]), second, first);
}

static double take_date(Span *text, bool month_first, unsigned *clues)
{
    Field fields[3];
    if (!take_date_field(text, &fields[0]))
        return NAN;
    if (fields[0].digits == 4 && span_starts_with_digit(*text)) {
        Field rest = take_field(text, 4);
        return rest.digits == 4 && text->size ? date_to_time(fields[0].value, rest.value / 100, rest.value % 100) : NAN;
    }
    char mark = take_date_mark(text);
    if (!take_date_field(text, &fields[1]))
        return NAN;
    char second_mark = take_date_mark(text);
    if (!take_date_field(text, &fields[2]))
        return NAN;

    bool asian = (unsigned char)mark >= 0x80;
    if (asian || mark == '.')
        span_take_any(text, "日|号|일|.");
    if (!fields[0].digits)
        return date_to_time(full_year(fields[2]), fields[0].value, fields[1].value);
    if (fields[1].digits && !asian && (mark != second_mark || mark == ' ' || mark == ',' || fields[1].digits > 2))
        return NAN;
    if (fields[0].digits == 4 || asian)
        return fields[2].digits > 2 ? NAN : date_to_time(full_year(fields[0]), fields[1].value, fields[2].value);
    if (!fields[1].digits)
        return date_to_time(full_year(fields[2]), fields[1].value, fields[0].value);
    return day_and_month_in_either_order(fields, mark, month_first, clues);
}

/* A short cut for the commonest spelling by far: 2021-10-05 10:33:00, perhaps with a fraction. */
static double parse_iso(Span text)
{
    enum { ISO_SIZE = 19 };
    const char *chars = text.chars;
    if (text.size < ISO_SIZE || chars[4] != '-' || chars[7] != '-' || (chars[10] != ' ' && chars[10] != 'T') ||
        chars[13] != ':' || chars[16] != ':')
        return NAN;
    static const int starts[] = {0, 2, 5, 8, 11, 14, 17};
    int pairs[G_N_ELEMENTS(starts)];
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++) {
        unsigned tens = chars[starts[i]] - '0';
        unsigned ones = chars[starts[i] + 1] - '0';
        if (tens > 9 || ones > 9)
            return NAN;
        pairs[i] = 10 * tens + ones;
    }
    Span rest = span_after(text, ISO_SIZE);
    double fraction = span_take(&rest, ".") ? take_fraction(&rest) : 0;
    double date = !rest.size && pairs[4] < 24 ? date_to_time(100 * pairs[0] + pairs[1], pairs[2], pairs[3]) : NAN;
    return date + clock_seconds(pairs[4], NO_HALF, pairs[5], pairs[6] + fraction);
}

double time_parse(Span text, bool month_first, unsigned *clues)
{
    double iso = parse_iso(text);
    if (!isnan(iso)) {
        *clues |= CLUE_TIME_OF_DAY;
        return iso;
    }
    if (!span_starts_with_digit(text) && span_take_any(&text, weekday_names))
        take_date_mark(&text);
    unsigned found = 0;
    double time = take_date(&text, month_first, &found);
    if (text.size && !isnan(time)) {
        if (!span_take(&text, " ") && !span_take_any(&text, "T|,|_") && span_starts_with_digit(text) &&
            g_ascii_isdigit(text.chars[-1]))
            return NAN;
        double seconds = take_clock(&text, true);
        found |= CLUE_TIME_OF_DAY | (text.size ? CLUE_ZONE : 0);
        time += seconds <= SECONDS_PER_DAY ? seconds - (text.size ? take_zone(&text) : 0) : NAN;
    }
    if (text.size || isnan(time))
        return NAN;
    *clues |= found;
    return time;
}

bool time_format_is_valid(const char *format)
{
    const char *field = strchr(format, '%');
    if (!field)
        return false;
    for (; field; field = strchr(field + 2, '%'))
        if (!field[1] || !strchr("YymbBdjHIMSfpz", field[1]))
            return false;
    return true;
}

typedef struct {
    int year, month, day, day_of_year, hour, minute;
    HalfDay half;
    double second, zone;
} Parts;

static void take_part(Span *text, char field, Parts *parts)
{
    if (field == 'Y' || field == 'y')
        parts->year = full_year(take_field(text, field == 'Y' ? 4 : 2));
    else if (field == 'm' || field == 'b' || field == 'B')
        parts->month = field == 'm' ? take_field(text, 2).value : take_month_name(text);
    else if (field == 'd')
        parts->day = take_field(text, 2).value;
    else if (field == 'j')
        parts->day_of_year = take_field(text, 3).value;
    else if (field == 'H' || field == 'I')
        parts->hour = take_field(text, 2).value;
    else if (field == 'M')
        parts->minute = take_field(text, 2).value;
    else if (field == 'S' || field == 'f')
        parts->second += field == 'S' ? take_field(text, 2).value : take_fraction(text);
    else if (field == 'p')
        parts->half = take_half_day(text);
    else if (field == 'z')
        parts->zone = take_zone(text);
}

double time_parse_as(Span text, const char *format)
{
    Parts parts = {.year = 1970, .month = 1, .day = 1, .day_of_year = 1};
    for (; *format; format++) {
        size_t before = text.size;
        if (*format == '%' && format[1])
            take_part(&text, *++format, &parts);
        else if (text.size && text.chars[0] == *format)
            text = span_after(text, 1);
        if (text.size == before)
            return NAN;
    }
    double after = !parts.hour && span_take_any(&text, " |T") ? take_clock(&text, true) : 0;
    if (text.size || parts.hour > 24 || parts.day_of_year < 1 || parts.day_of_year > 366)
        return NAN;
    return date_to_time(parts.year, parts.month, parts.day) + (parts.day_of_year - 1) * SECONDS_PER_DAY +
           clock_seconds(parts.hour, parts.half, parts.minute, parts.second) + after - parts.zone;
}

static char *write_field(char *out, int64_t value, int digits, char mark)
{
    for (int i = digits - 1; i >= 0; i--, value /= 10)
        out[i] = (char)('0' + value % 10);
    out[digits] = mark;
    return out + digits + 1;
}

char *clock_write(char *out, double seconds)
{
    int64_t ticks = llround(seconds * MICROSECONDS);
    int64_t whole = ticks / MICROSECONDS;
    out = write_field(out, whole / SECONDS_PER_HOUR, 2, ':');
    out = write_field(out, whole / 60 % 60, 2, ':');
    out = write_field(out, whole % 60, 2, '.');
    if (ticks % MICROSECONDS)
        out = ticks % 1000 ? write_field(out, ticks, 6, ' ') : write_field(out, ticks / 1000, 3, ' ');
    return out - 1;
}

char *time_write(char *out, double time, bool date_only)
{
    Civil civil = time_to_civil(time);
    out = write_field(out, civil.year, 4, '-');
    out = write_field(out, civil.month, 2, '-');
    out = write_field(out, civil.day, 2, ' ');
    return date_only ? out - 1 : clock_write(out, civil.seconds);
}
