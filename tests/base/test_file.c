#include "base/file.h"
#include "support/check.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static void assert_holds(const char *path, const char *expected)
{
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    assert_string_equal(text, expected);
}

TEST(a_write_that_fails_midway_leaves_the_old_file_and_nothing_else)
{
    assert_int_equal(mkdir(scratch_path("full"), 0777), 0);
    const char *path = scratch_file("full/model", "old");
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    (void)signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, before.rlim_max});
    GError *error = NULL;
    bool written = file_write(path, (char[1000]){0}, 1000, &error);
    setrlimit(RLIMIT_FSIZE, &before);

    assert_false(written);
    assert_error_says(error, "cannot write");
    assert_holds(path, "old");
    g_autoptr(GDir) folder = g_dir_open(scratch_path("full"), 0, NULL);
    assert_string_equal(g_dir_read_name(folder), "model");
    assert_null(g_dir_read_name(folder));
}

TEST(a_replaced_file_keeps_its_permissions_and_its_links)
{
    const char *path = scratch_file("private", "old");
    chmod(path, 0600);
    assert_int_equal(symlink(path, scratch_path("link")), 0);
    assert_true(file_write(scratch_path("link"), "new", 3, NULL));
    assert_holds(path, "new");
    struct stat status;
    stat(path, &status);
    assert_int_equal(status.st_mode & 0777, 0600);
}

TEST(a_pipe_is_written_and_read_in_place)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    g_autofree char *from = g_strdup_printf("/dev/fd/%d", ends[0]);
    g_autofree char *to = g_strdup_printf("/dev/fd/%d", ends[1]);
    assert_true(file_write(to, "parts", 5, NULL));
    close(ends[1]);
    g_autoptr(GBytes) bytes = file_read(from, NULL);
    close(ends[0]);
    assert_int_equal(g_bytes_get_size(bytes), 5);
    assert_memory_equal(g_bytes_get_data(bytes, NULL), "parts", 5);
}

TEST(an_unreadable_path_is_named)
{
    GError *error = NULL;
    assert_null(file_read(scratch_path("absent.csv"), &error));
    assert_error_says(error, "absent.csv: No such file");
    assert_null(file_read(scratch_path("."), &error));
    assert_error_says(error, "Is a directory");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_write_that_fails_midway_leaves_the_old_file_and_nothing_else),
        cmocka_unit_test(a_replaced_file_keeps_its_permissions_and_its_links),
        cmocka_unit_test(a_pipe_is_written_and_read_in_place),
        cmocka_unit_test(an_unreadable_path_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
