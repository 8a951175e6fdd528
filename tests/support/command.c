#include "support/command.h"

#include "support/check.h"

#include <sys/wait.h>

void ran_clear(Ran *ran)
{
    g_free(ran->out);
    g_free(ran->err);
}

static Ran run_script(const char *format, va_list arguments)
{
    g_autofree char *script = g_strdup_vprintf(format, arguments);
    g_autofree char *path = g_strconcat(BINARY_DIR ":", g_getenv("PATH"), NULL);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "PATH", path, true);
    /* Tells a sanitizer's report from the command's own failure. */
    environment = g_environ_setenv(environment, "ASAN_OPTIONS", "exitcode=99", true);
    environment = g_environ_setenv(environment, "UBSAN_OPTIONS", "exitcode=99", true);

    Ran ran = {0};
    int status = 0;
    g_autoptr(GError) error = NULL;
    g_spawn_sync(scratch_path("."), (char *[]){"/bin/sh", "-c", script, NULL}, environment, G_SPAWN_DEFAULT, NULL, NULL,
                 &ran.out, &ran.err, &status, &error);
    assert_no_error(error);
    ran.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    return ran;
}

Ran shell(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Ran ran = run_script(format, arguments);
    va_end(arguments);
    return ran;
}

const char *output_of(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_auto(Ran) ran = run_script(format, arguments);
    va_end(arguments);
    if (ran.status)
        fail_msg("%s\nended with status %d:\n%s%s", format, ran.status, ran.out, ran.err);
    return g_intern_string(ran.out);
}

json_t *parse_json(const char *text)
{
    json_t *json = json_loads(text, 0, NULL);
    if (!json)
        fail_msg("not JSON: %s", text);
    return json;
}

void assert_refused(const char *command, int status, const char *part)
{
    g_auto(Ran) ran = shell("%s", command);
    const char *first_break = strchr(ran.err, '\n');
    if (ran.status != status || *ran.out || !strstr(ran.err, part) || !first_break || first_break[1])
        fail_msg("%s\nshould end with status %d and one line that has \"%s\", but ended with %d:\n%s%s", command,
                 status, part, ran.status, ran.out, ran.err);
}
