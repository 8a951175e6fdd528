/* Most tests of reading compare a table with the plain CSV that it should be written as. */
#pragma once

#include "io/read.h"
#include "io/write.h"
#include "support/check.h"

static inline Table *read_text(const char *text, const ReadOptions *options, GError **error)
{
    return table_read((const char *[]){scratch_file("in.csv", text), NULL}, options, error);
}

static inline char *table_as_text(const Table *table)
{
    char *text = NULL;
    assert_true(table_write(table, scratch_path("out.csv"), NULL));
    assert_true(g_file_get_contents(scratch_path("out.csv"), &text, NULL, NULL));
    return text;
}

static inline void assert_table_is(const Table *table, const char *expected)
{
    g_autofree char *text = table_as_text(table);
    assert_string_equal(text, expected);
}

static inline void assert_reads_with(const char *text, const ReadOptions *options, const char *expected)
{
    GError *error = NULL;
    g_autoptr(Table) table = read_text(text, options, &error);
    assert_no_error(error);
    assert_table_is(table, expected);
}

static inline void assert_reads(const char *text, const char *expected)
{
    assert_reads_with(text, NULL, expected);
}

static inline void assert_refused(const char *text, const ReadOptions *options, const char *message)
{
    GError *error = NULL;
    assert_null(read_text(text, options, &error));
    assert_error_says(error, message);
}

static inline void assert_noted(Notes *notes, const char *part)
{
    g_auto(GStrv) list = notes_list(notes);
    g_autofree char *all = g_strjoinv("\n", list);
    assert_contains(all, part);
}
