/* Where the table lies in a file: its separator, its header among titles and units, and its end before any totals. */
#pragma once

#include "io/records.h"
#include "io/source.h"

typedef struct {
    char separator;
    size_t header_rows;
    size_t width;
    size_t least_width; /* a row may stop short of the blank columns at the end */
    GStrv names;        /* "" where there is none */
    GStrv names_row;    /* the cells of the header's main row, by which a repeat of it is known; or NULL */
    Span body;
    size_t first_line; /* of the body */
} Layout;

bool layout_find(Layout *layout, const Source *source, const ReadOptions *options, GError **error);
void layout_clear(Layout *layout);

/* In words, for `describe`. */
char *layout_text(const Layout *layout, const Source *source);

/* Whether a cell is a word such as Total or USL. */
bool names_no_part(Span cell);
