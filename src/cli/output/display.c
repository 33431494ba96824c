#include "cli/output/display.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/str.h"
#include "cli/clusters.h"
#include "cli/output/times.h"

int display_set_interval(struct display *display, const char *seconds, struct error *err)
{
    if (str_to_int(seconds, 1, INT32_MAX, &display->interval_s))
        return 0;
    return error_set(err, ERANGE, "--iterate=%s\nGive a number of seconds, at least 1.", seconds);
}

int display_check_cluster(const struct display *display, const struct view *view, struct error *err)
{
    return clusters_check(display->clusters ?: "", view->cluster.name, err);
}

void display_print_heading(const struct display *display, const struct view *view)
{
    if (display->no_header)
        return;
    if (display->long_form || display->interval_s) {
        AUTO_FREE char *date = times_format_stamp(view->now_ms, "%a %b %d %T %Y", view->now_ms);

        puts(date);
    }
    if (display->clusters)
        printf("CLUSTER: %s\n", view->cluster.name);
}

bool display_again(const struct display *display)
{
    if (!display->interval_s || putchar('\n') == EOF || fflush(stdout) == EOF)
        return false;
    sleep((unsigned)display->interval_s);
    return true;
}

void display_done(struct display *display)
{
    free(TAKE(display->clusters));
}
