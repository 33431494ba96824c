#include "model/units.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/str.h"
#include "model/job.h"

enum {
    MINUTE = 60,
    HOUR = 60 * MINUTE,
    DAY = 24 * HOUR,
};

static bool parse_count(const char *text, int64_t *count)
{
    return isdigit((unsigned char)*text) && str_to_int(text, 0, INT32_MAX, count);
}

bool units_parse_seconds(const char *text, int64_t *total)
{
    AUTO_FREE char *copy = str_copy(text);
    char *clock = copy;
    bool has_days = strchr(text, '-');
    int64_t days = 0, parts[3] = {0};
    size_t count = 0;

    if (str_equal(text, "-1") || !strcasecmp(text, "infinite") || !strcasecmp(text, "unlimited")) {
        *total = 0;
        return true;
    }
    if (has_days && !parse_count(strsep(&clock, "-"), &days))
        return false;
    while (clock)
        if (count == COUNT_OF(parts) || !parse_count(strsep(&clock, ":"), &parts[count++]))
            return false;

    bool has_hours = has_days || count == 3;
    int64_t seconds =
        has_hours ? parts[0] * 3600 + parts[1] * 60 + parts[2] : parts[0] * 60 + parts[1];
    seconds += days * DAY;
    if (seconds > (int64_t)TIME_LIMIT_MAX_MIN * MINUTE)
        return false;
    *total = seconds;
    return true;
}

bool units_parse_time_limit(const char *text, int64_t *minutes)
{
    int64_t seconds;

    if (!units_parse_seconds(text, &seconds))
        return false;
    *minutes = (seconds + MINUTE - 1) / MINUTE;
    return true;
}

char *units_format_clock(int64_t seconds)
{
    int rest = (int)(seconds % DAY);

    if (seconds < DAY)
        return str_format("%02d:%02d:%02d", rest / HOUR, rest % HOUR / MINUTE, rest % MINUTE);
    return str_format("%" PRId64 "-%02d:%02d:%02d", seconds / DAY, rest / HOUR,
                      rest % HOUR / MINUTE, rest % MINUTE);
}

bool units_parse_mib(const char *text, int64_t *mib)
{
    static const char units[] = "KMGTP";
    size_t digits = strspn(text, "0123456789");
    AUTO_FREE char *number = str_copy_n(text, digits);
    const char *suffix = text[digits] ? text + digits : "M";
    const char *unit = strchr(units, toupper((unsigned char)*suffix));
    int64_t count;

    if (!unit || (suffix[1] && strcasecmp(suffix + 1, "B") != 0))
        return false;

    int kib_shift = 10 * (int)(unit - units);
    if (!str_to_int(number, 0, (MEM_MAX_MIB << 10) >> kib_shift, &count))
        return false;
    *mib = ((count << kib_shift) + 1023) / 1024;
    return true;
}

bool units_parse_count(const char *text, int64_t *count)
{
    static const char units[] = "KMGTP";
    size_t digits = strspn(text, "0123456789");
    AUTO_FREE char *number = str_copy_n(text, digits);
    const char *unit = text[digits] ? strchr(units, toupper((unsigned char)text[digits])) : NULL;
    int shift = unit ? 10 * (int)(unit - units + 1) : 0;

    if (text[digits + (unit != NULL)] || !str_to_int(number, 0, GRES_COUNT_MAX >> shift, count))
        return false;
    *count <<= shift;
    return true;
}

char *units_format_mib(int64_t mib)
{
    const char *unit = "MGTP";

    for (; mib && mib % 1024 == 0 && unit[1]; unit++)
        mib /= 1024;
    return str_format("%" PRId64 "%c", mib, *unit);
}
