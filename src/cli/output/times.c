#include "cli/output/times.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "base/buf.h"
#include "base/str.h"
#include "model/units.h"

enum {
    MINUTE = 60,
    HOUR = 60 * MINUTE,
    DAY = 24 * HOUR,
};

static void add_sixtieths(struct buf *text, int64_t count)
{
    buf_add_str(text, count < 10 ? ":0" : ":");
    buf_add_int(text, count);
}

char *times_format_span(int64_t seconds)
{
    if (seconds >= DAY)
        return times_format_clock(seconds);

    struct buf text = {0};
    buf_add_int(&text, seconds / (seconds >= HOUR ? HOUR : MINUTE));
    if (seconds >= HOUR)
        add_sixtieths(&text, seconds / MINUTE % 60);
    add_sixtieths(&text, seconds % MINUTE);
    return buf_take(&text);
}

char *times_format_clock(int64_t seconds)
{
    return seconds == SECONDS_UNLIMITED ? str_copy("UNLIMITED") : units_format_clock(seconds);
}

char *times_format_cpu(int64_t ms)
{
    int64_t seconds = ms / 1000;

    if (!ms || seconds >= HOUR)
        return times_format_clock(seconds);
    return str_format("%02d:%02d.%03d", (int)seconds / MINUTE, (int)seconds % MINUTE,
                      (int)(ms % 1000));
}

static struct tm local_time(int64_t at_ms)
{
    struct tm local = {0};

    localtime_r(&(time_t){at_ms / 1000}, &local);
    return local;
}

static int64_t day_number(struct tm local)
{
    return timegm(&local) / DAY;
}

static const char *relative_form(struct tm at, struct tm now)
{
    int64_t days_ahead = day_number(at) - day_number(now);

    if (days_ahead == 0)
        return "%H:%M:%S";
    if (days_ahead == -1)
        return "Ystday %H:%M";
    if (days_ahead == 1)
        return "Tomorr %H:%M";
    if (at.tm_year != now.tm_year)
        return "%-d %b %Y";
    return days_ahead > 0 && days_ahead < 7 ? "%a %H:%M" : "%-d %b %H:%M";
}

char *times_format_stamp(int64_t at_ms, const char *form, int64_t now_ms)
{
    struct tm at = local_time(at_ms);
    char text[256];

    if (str_equal(form, "relative"))
        form = relative_form(at, local_time(now_ms));
    else if (!form || !strchr(form, '%'))
        form = "%Y-%m-%dT%H:%M:%S";
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral" /* strftime() reads no arguments by it */
    return str_copy_n(text, strftime(text, sizeof text, form, &at));
#pragma GCC diagnostic pop
}
