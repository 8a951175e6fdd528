#include "cli/bar.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { WIDTH = 30 };

static const double DELAY_SECONDS = 0.5;

static struct {
    Meter meter;
    const char *label;
    gint64 start;
    int percent;
    volatile sig_atomic_t visible;
} bar;

static void draw(double done, G_GNUC_UNUSED void *context)
{
    double seconds = (double)(g_get_monotonic_time() - bar.start) / G_USEC_PER_SEC;
    int percent = (int)(100 * done);
    if (seconds < DELAY_SECONDS || (bar.visible && percent == bar.percent))
        return;
    bar.percent = percent;
    bar.visible = true;
    g_autofree char *filled = g_strnfill(percent * WIDTH / 100, '#');
    (void)fprintf(stderr, "\r%s [%-*s] %3d%%  %d s", bar.label, WIDTH, filled, percent, (int)seconds);
}

void bar_end(void)
{
    static const char erase_line[] = "\r\033[K";
    if (bar.visible && write(STDERR_FILENO, erase_line, sizeof erase_line - 1) > 0)
        bar.visible = false;
}

/* Ctrl-C simply ends the process: no output file has been touched yet, and file_write holds signals back while one is.
 */
static void end_on_signal(int number)
{
    bar_end();
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

Progress bar_start(const char *label, bool quiet)
{
    if (quiet || !isatty(STDERR_FILENO))
        return (Progress){0};
    bar.meter.show = draw;
    bar.label = label;
    bar.start = g_get_monotonic_time();
    if (signal(SIGINT, end_on_signal) == SIG_IGN)
        (void)signal(SIGINT, SIG_IGN);
    return (Progress){&bar.meter, 1};
}
