#include "table/span.h"

enum { EXCERPT_CHARACTERS = 40, ZERO_WIDTH_SPACE = 0x200b, BYTE_ORDER_MARK = 0xfeff };

static bool starts_blank(const char *text)
{
    if ((unsigned char)*text < 0x80)
        return g_ascii_isspace(*text);
    gunichar character = g_utf8_get_char(text);
    return g_unichar_isspace(character) || character == ZERO_WIDTH_SPACE || character == BYTE_ORDER_MARK;
}

Span span_trim_slowly(Span span)
{
    while (span.size && starts_blank(span.chars))
        span = span_after(span, g_utf8_next_char(span.chars) - span.chars);
    while (span.size) {
        const char *last = span.chars + span.size - 1;
        while ((*last & 0xc0) == 0x80)
            last--;
        if (!starts_blank(last))
            break;
        span.size = last - span.chars;
    }
    return span;
}

/* The size of the first of `words` that the span starts with and that has `least` bytes or more; or 0. */
static size_t find_word(Span span, const char *words, size_t least)
{
    for (const char *end = words; *end; words = end + 1) {
        end = strchrnul(words, '|');
        size_t size = end - words;
        if (size >= least && size <= span.size && !g_ascii_strncasecmp(span.chars, words, size))
            return size;
    }
    return 0;
}

bool span_take_any(Span *span, const char *words)
{
    size_t size = find_word(*span, words, 1);
    *span = span_after(*span, size);
    return size;
}

bool span_is_any(Span span, const char *words)
{
    return find_word(span, words, span.size);
}

char *span_excerpt(Span span)
{
    g_autofree char *whole = span_copy(span);
    return g_strdelimit(g_utf8_truncate_middle(whole, EXCERPT_CHARACTERS), "\r\n\t\033", ' ');
}
