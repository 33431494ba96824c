#include "model/units.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/str.h"
#include "model/job.h"

static bool parse_count(const char *text, int64_t *count)
{
    return isdigit((unsigned char)*text) && str_to_int(text, 0, INT32_MAX, count);
}

bool units_parse_time_limit(const char *text, int64_t *minutes)
{
    AUTO_FREE char *copy = str_copy(text);
    char *clock = copy;
    bool has_days = strchr(text, '-');
    int64_t days = 0, parts[3] = {0};
    size_t count = 0;

    if (str_equal(text, "-1") || !strcasecmp(text, "infinite") || !strcasecmp(text, "unlimited")) {
        *minutes = 0;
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
    int64_t total = days * 24 * 60 + (seconds + 59) / 60;
    if (total > TIME_LIMIT_MAX_MIN)
        return false;
    *minutes = total;
    return true;
}

bool units_parse_mib(const char *text, int64_t *mib)
{
    static const char units[] = "KMGT";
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

    /* Far enough below the largest number that many can be added up. */
    if (text[digits + (unit != NULL)] || !str_to_int(number, 0, (INT64_C(1) << 55) >> shift, count))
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
