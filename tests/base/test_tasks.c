#include "base/tasks.h"
#include "support/check.h"

#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OUTER = 7, INNER = 1000 };

static void visit(void *context, size_t begin, size_t end)
{
    for (size_t i = begin; i < end; i++)
        ((int *)context)[i]++;
}

static bool visit_a_row(void *context, size_t index, G_GNUC_UNUSED GError **error)
{
    tasks_run_blocks(INNER, 13, visit, (int *)context + index * INNER);
    return true;
}

static bool nested_loops_visit_each_once(void)
{
    g_autofree int *visits = g_malloc0(sizeof(int[OUTER][INNER]));
    bool right = tasks_run(OUTER, visit_a_row, visits, NULL);
    for (size_t i = 0; i < OUTER * INNER; i++)
        right = right && visits[i] == 1;
    return right;
}

TEST(nested_loops_cover_their_range_on_any_number_of_threads)
{
    for (size_t threads = 5; threads >= 1; threads--) {
        tasks_set_threads(threads);
        assert_true(nested_loops_visit_each_once());
    }
}

static bool fail_from_three(G_GNUC_UNUSED void *context, size_t index, GError **error)
{
    return index < 3 || FAIL(error, ERROR_DATA, "task %zu", index);
}

TEST(the_lowest_failure_is_reported)
{
    tasks_set_threads(4);
    for (int round = 0; round < 50; round++) {
        GError *error = NULL;
        assert_false(tasks_run(100, fail_from_three, NULL, &error));
        assert_string_equal(error->message, "task 3");
        g_error_free(error);
    }
}

/* Ends only if both tasks run at once. */
static bool meet(void *context, G_GNUC_UNUSED size_t index, G_GNUC_UNUSED GError **error)
{
    atomic_int *arrived = context;
    (*arrived)++;
    while (*arrived < 2)
        g_thread_yield();
    return true;
}

TEST(a_forked_child_gets_workers_of_its_own)
{
    tasks_set_threads(2);
    atomic_int arrived = 0;
    assert_true(tasks_run(2, meet, &arrived, NULL));
    arrived = 0;
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(tasks_run(2, meet, &arrived, NULL) && nested_loops_visit_each_once() ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nested_loops_cover_their_range_on_any_number_of_threads),
        cmocka_unit_test(the_lowest_failure_is_reported),
        cmocka_unit_test(a_forked_child_gets_workers_of_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
