/* A spreadsheet runs a cell such as =1+1 as a formula, unless an apostrophe stands before it. The writer puts one
 * there, and the reader takes it off. */
#pragma once

#include "table/label.h"
#include "table/number.h"

/* Text that looks guarded needs a guard too, so that it reads back whole. */
static inline bool needs_guard(Span text)
{
    while (span_take(&text, "'"))
        ;
    if (!text.size || !strchr("=+-@\t\r", text.chars[0]))
        return false;
    unsigned clues = 0;
    return text.size > 1 && !span_is_dashes(text) && isnan(number_parse(text, '.', &clues));
}

static inline Span without_guard(Span text)
{
    return text.size && text.chars[0] == '\'' && needs_guard(text) ? span_after(text, 1) : text;
}
