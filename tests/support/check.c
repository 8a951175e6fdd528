#include "support/check.h"

#include <ftw.h>
#include <stdio.h>

#define FAIL_AT(file, line, ...) (print_error(__VA_ARGS__), _fail(file, line))

void check_between(double actual, double low, double high, const char *what, const char *file, int line)
{
    if (!(actual >= low && actual <= high))
        FAIL_AT(file, line, "%s is %.12g, outside %.12g .. %.12g\n", what, actual, low, high);
}

void check_near(double actual, double expected, double tolerance, const char *what, const char *file, int line)
{
    check_between(actual, expected - tolerance, expected + tolerance, what, file, line);
}

void check_contains(const char *text, const char *part, const char *file, int line)
{
    if (!text || !strstr(text, part))
        FAIL_AT(file, line, "expected \"%s\" in: %s\n", part, text ? text : "(nothing)");
}

void check_no_error(const GError *error, const char *file, int line)
{
    if (error)
        FAIL_AT(file, line, "unexpected error: %s\n", error->message);
}

void check_error_says(GError **error, const char *part, const char *file, int line)
{
    check_contains(*error ? (*error)->message : NULL, part, file, line);
    g_clear_error(error);
}

static char *scratch_folder;

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int kind,
                        G_GNUC_UNUSED struct FTW *walk)
{
    return remove(path);
}

static void remove_scratch_folder(void)
{
    nftw(scratch_folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS); /* NOLINT(concurrency-mt-unsafe): at exit */
}

const char *scratch_path(const char *name)
{
    if (!scratch_folder) {
        scratch_folder = g_dir_make_tmp("assay-test-XXXXXX", NULL);
        assert_non_null(scratch_folder);
        assert_int_equal(atexit(remove_scratch_folder), 0);
    }
    g_autofree char *path = g_build_filename(scratch_folder, name, NULL);
    return g_intern_string(path);
}

const char *scratch_file(const char *name, const char *content)
{
    const char *path = scratch_path(name);
    assert_true(g_file_set_contents_full(path, content, -1, G_FILE_SET_CONTENTS_NONE, 0666, NULL));
    return path;
}
