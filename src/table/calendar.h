/* Dates and times from and to text. A time is in seconds since 1970, on the clock that it was written in; one that
 * states its offset is moved to UTC. */
#pragma once

#include "table/number.h"

enum { SECONDS_PER_HOUR = 3600, SECONDS_PER_DAY = 86400, TIME_SIZE = 40 };

typedef struct {
    int year, month, day;
    int weekday;    /* 1 is Monday */
    double seconds; /* since midnight */
} Civil;

Civil time_to_civil(double time);

/* A date in any usual spelling, with or without a time of day; or NaN. `month_first` settles 05/10/2021. The text is
 * trimmed, and `clues` is added to. */
double time_parse(Span text, bool month_first, unsigned *clues);

/* The seconds in 10:33, 10:33:00.5 or 2:15 PM; or NaN. */
double clock_parse(Span text);

/* By a format of %Y %y %m %b %d %j %H %I %M %S %f %p %z, as strptime has them; or NaN. A date's format need not spell
 * out a time of day that follows. */
double time_parse_as(Span text, const char *format);

/* Whether time_parse_as knows every field of the format, and there is one. */
bool time_format_is_valid(const char *format);

/* From a spreadsheet's count of days, to the millisecond. */
double time_from_serial(double days);

/* Writes ISO 8601 with no final zero, and returns the end. */
char *time_write(char *out, double time, bool date_only);
char *clock_write(char *out, double seconds);
