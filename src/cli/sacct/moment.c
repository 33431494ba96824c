#include "cli/sacct/moment.h"

#include <ctype.h>
#include <string.h>
#include <time.h>

#include "base/str.h"

static const char *const date_forms[] = {
    "", "%Y-%m-%d", "%m/%d/%y", "%m/%d", "%m.%d.%y", "%m.%d", "%m%d%y", "%m%d",
};

static const char *const clock_forms[] = {"", "%H:%M", "%H:%M:%S", "%I:%M%p", "%I:%M:%S%p"};

static const struct {
    const char *word;
    int hour; /* from the start of today */
} named_hours[] = {
    {"today", 0}, {"midnight", 0}, {"elevenses", 11}, {"noon", 12},
    {"fika", 15}, {"teatime", 16}, {"tomorrow", 24},
};

static const struct {
    const char *plural;
    int seconds;
} units[] = {
    {"seconds", 1}, {"minutes", 60}, {"hours", 3600}, {"days", 86400}, {"weeks", 7 * 86400},
};

/* `text` is what follows "now". */
static bool parse_offset(const char *text, int64_t *seconds)
{
    char *unit;

    *seconds = 0;
    if (!*text)
        return true;
    if (!strchr("+-", *text) || !isdigit((unsigned char)text[1]))
        return false;

    long long count = strtoll(text, &unit, 10);
    size_t length = strlen(unit);
    for (size_t i = 0; count > INT32_MIN && count < INT32_MAX && i < COUNT_OF(units); i++) {
        bool is_whole_word = length + 1 >= strlen(units[i].plural);

        if (!length || (is_whole_word && strncasecmp(units[i].plural, unit, length) == 0)) {
            *seconds = count * units[i].seconds;
            return true;
        }
    }
    return false;
}

static bool parse_named_hour(const char *text, struct tm *at)
{
    for (size_t i = 0; i < COUNT_OF(named_hours); i++) {
        if (strcasecmp(text, named_hours[i].word) == 0) {
            at->tm_hour = named_hours[i].hour;
            return true;
        }
    }
    return false;
}

static bool parse_as(const char *text, const char *date_form, const char *clock_form, struct tm *at)
{
    struct tm parsed = *at;
    const char *rest = strptime(text, date_form, &parsed);

    if (rest && *date_form && *clock_form)
        rest = *rest && strchr("T- ", *rest) ? rest + 1 : NULL;
    if (!rest || !str_equal(strptime(rest, clock_form, &parsed), "") || parsed.tm_year < 70)
        return false;
    *at = parsed;
    return true;
}

static bool parse_date_and_clock(const char *text, struct tm *at)
{
    for (size_t date = 0; date < COUNT_OF(date_forms); date++)
        for (size_t clock = 0; clock < COUNT_OF(clock_forms); clock++)
            if (*text && parse_as(text, date_forms[date], clock_forms[clock], at))
                return true;
    return false;
}

bool moment_parse(const char *text, int64_t now_ms, int64_t *at_ms)
{
    time_t now = now_ms / 1000;
    int64_t offset_s;
    struct tm at;

    if (strncasecmp(text, "now", strlen("now")) == 0) {
        if (!parse_offset(text + strlen("now"), &offset_s))
            return false;
        *at_ms = (now + offset_s) * 1000;
        return true;
    }
    localtime_r(&now, &at);
    at.tm_hour = at.tm_min = at.tm_sec = 0;
    if (!parse_named_hour(text, &at) && !parse_date_and_clock(text, &at))
        return false;
    at.tm_isdst = -1;
    *at_ms = (int64_t)mktime(&at) * 1000;
    return true;
}
