/* A piece of UTF-8 text that belongs to something else, and need not end with a zero. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

typedef struct {
    const char *chars;
    size_t size;
} Span;

static inline Span span_of(const char *text)
{
    return (Span){text, strlen(text)};
}

static inline Span span_after(Span span, size_t skipped)
{
    return (Span){span.chars + skipped, span.size - skipped};
}

static inline char *span_copy(Span span)
{
    return g_strndup(span.chars, span.size);
}

static inline bool span_equal(Span a, Span b)
{
    return a.size == b.size && !memcmp(a.chars, b.chars, a.size);
}

/* Whether the span starts with `word`, in either ASCII case; if so it moves past it. */
static inline bool span_take(Span *span, const char *word)
{
    size_t size = strlen(word);
    if (span->size < size)
        return false;
    for (size_t i = 0; i < size; i++)
        if (span->chars[i] != word[i] && !(g_ascii_isalpha(word[i]) && (span->chars[i] ^ word[i]) == 'a' - 'A'))
            return false;
    *span = span_after(*span, size);
    return true;
}

static inline bool span_starts_with_digit(Span span)
{
    return span.size && (unsigned)(span.chars[0] - '0') < 10;
}

Span span_trim_slowly(Span span);

/* Without the blanks of any script at either end. */
static inline Span span_trim(Span span)
{
    bool tight = span.size && (signed char)span.chars[0] > ' ' && (signed char)span.chars[span.size - 1] > ' ';
    return tight ? span : span_trim_slowly(span);
}

/* Moves past the first of `words` that the span starts with. The words are separated by |. */
bool span_take_any(Span *span, const char *words);

/* Whether the span is one of `words`, in either ASCII case. */
bool span_is_any(Span span, const char *words);

/* The start of a value, short enough for a message and on one line. */
char *span_excerpt(Span span);
