#include "base/log.h"

#include <errno.h>
#include <stdio.h>
#include <time.h>

#include "base/str.h"
#include "base/strv.h"

/* Takes ownership of `message`. An error's further lines are folded into the first. */
static void write_line(const char *level, char *message)
{
    AUTO(strv) lines = {0};
    struct timespec now;
    struct tm local;
    char stamp[sizeof "2000-01-01T00:00:00"] = "";

    strv_split(&lines, message, "\n");
    free(message);
    AUTO_FREE char *folded = strv_join(&lines, " | ");
    AUTO_FREE char *printable = str_printable(folded);

    clock_gettime(CLOCK_REALTIME, &now);
    if (localtime_r(&now.tv_sec, &local))
        strftime(stamp, sizeof stamp, "%FT%T", &local);
    fprintf(stderr, "[%s.%03ld] %s: %s%s\n", stamp, now.tv_nsec / 1000000,
            program_invocation_short_name, level, printable);
}

void log_info(const char *format, ...)
{
    write_line("", STR_FORMAT_ARGS(format));
}

void log_warning(const char *format, ...)
{
    write_line("warning: ", STR_FORMAT_ARGS(format));
}

void log_error(const char *format, ...)
{
    write_line("error: ", STR_FORMAT_ARGS(format));
}
