#include "base/log.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <syslog.h>
#include <time.h>
#include <unistd.h>

#include "base/str.h"
#include "base/strv.h"

static bool is_verbose;

/* The variable is inherited also by a program whose standard error has been sent elsewhere. */
static bool is_journal(void)
{
    const char *stream = getenv("JOURNAL_STREAM");
    struct stat status;

    if (!stream || fstat(STDERR_FILENO, &status) < 0)
        return false;

    AUTO_FREE char *own = str_format("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    return str_equal(own, stream);
}

static char *prefix_of(int priority)
{
    static const char *const levels[] = {[LOG_ERR] = "error: ",
                                         [LOG_WARNING] = "warning: ",
                                         [LOG_INFO] = "",
                                         [LOG_DEBUG] = "debug: "};
    struct timespec now;
    struct tm local;
    char stamp[sizeof "2000-01-01T00:00:00"] = "";

    if (is_journal())
        return str_format("<%d>%s", priority, levels[priority]);
    clock_gettime(CLOCK_REALTIME, &now);
    if (localtime_r(&now.tv_sec, &local))
        strftime(stamp, sizeof stamp, "%FT%T", &local);
    return str_format("[%s.%03ld] %s: %s", stamp, now.tv_nsec / 1000000,
                      program_invocation_short_name, levels[priority]);
}

static bool put_line(const char *before, int priority, const char *text)
{
    AUTO_FREE char *prefix = prefix_of(priority);

    return fprintf(stderr, "%s%s%s\n", before, prefix, text) >= 0;
}

/* A line that cannot be written, as on a full disk, is counted in the next that can. */
static void put_or_count(int priority, const char *text)
{
    static _Atomic int lost, cause;
    int count = lost;
    AUTO_FREE char *gap = count ? str_format("%d line%s could not be written here: %s", count,
                                             str_plural(count), strerror(cause))
                                : NULL;

    if (gap && put_line("\n", LOG_ERR, gap)) /* the last may be there in part */
        lost -= count;
    if (!put_line("", priority, text)) {
        cause = errno;
        lost++;
    }
}

/* Takes ownership of `message`. An error's further lines are folded into the first. */
static void write_line(int priority, char *message)
{
    AUTO(strv) lines = {0};

    strv_split(&lines, message, "\n");
    free(message);

    AUTO_FREE char *folded = strv_join(&lines, " | ");
    AUTO_FREE char *printable = str_printable(folded);
    put_or_count(priority, printable);
}

void log_be_verbose(void)
{
    is_verbose = true;
}

void log_detail(const char *format, ...)
{
    if (is_verbose)
        write_line(LOG_DEBUG, STR_FORMAT_ARGS(format));
}

void log_info(const char *format, ...)
{
    write_line(LOG_INFO, STR_FORMAT_ARGS(format));
}

void log_warning(const char *format, ...)
{
    write_line(LOG_WARNING, STR_FORMAT_ARGS(format));
}

void log_error(const char *format, ...)
{
    write_line(LOG_ERR, STR_FORMAT_ARGS(format));
}
