#include "cli/moment.h"

#include <ctype.h>
#include <string.h>
#include <time.h>

#include "base/str.h"

/* What a text leaves open, and so what may be moved on until it lies ahead. */
enum unsaid {
    UNSAID_NOTHING,
    UNSAID_DAY,
    UNSAID_YEAR,
};

static const struct date_form {
    const char *format; /* for strptime() */
    enum unsaid unsaid;
    int days_on;
} date_forms[] = {
    {"", UNSAID_DAY},
    {"today"},
    {"tomorrow", .days_on = 1},
    {"%Y-%m-%d"},
    {"%m/%d/%y"},
    {"%m/%d", UNSAID_YEAR},
    {"%m.%d.%y"},
    {"%m.%d", UNSAID_YEAR},
    {"%m%d%y"},
    {"%m%d", UNSAID_YEAR},
};

static const struct clock_form {
    const char *format;
    int hour;
} clock_forms[] = {
    {""},         {"%H:%M"},         {"%H:%M:%S"}, {"%I:%M %p"}, {"%I:%M:%S %p"},
    {"midnight"}, {"elevenses", 11}, {"noon", 12}, {"fika", 15}, {"teatime", 16},
};

static const struct {
    const char *plural;
    int seconds;
} units[] = {
    {"seconds", 1}, {"minutes", 60}, {"hours", 3600}, {"days", 86400}, {"weeks", 7 * 86400},
};

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " ");
}

/* `text` is what follows "now". */
static bool parse_offset(const char *text, int64_t *seconds)
{
    const char *sign = skip_blanks(text);
    char *end;

    *seconds = 0;
    if (!*sign)
        return true;
    if (!strchr("+-", *sign) || !isdigit((unsigned char)*skip_blanks(sign + 1)))
        return false;

    long long count = strtoll(sign + 1, &end, 10) * (*sign == '-' ? -1 : 1);
    const char *unit = skip_blanks(end);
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

static bool parse_as(const char *text, const struct date_form *date, const struct clock_form *clock,
                     struct tm *at)
{
    struct tm parsed = *at;

    parsed.tm_hour = clock->hour;
    parsed.tm_mday += date->days_on;

    const char *rest = strptime(text, date->format, &parsed);
    if (rest && *date->format && *clock->format)
        rest = *rest && strchr("t- ", *rest) ? rest + 1 : NULL;
    if (!rest || !str_equal(strptime(rest, clock->format, &parsed), "") || parsed.tm_year < 70)
        return false;
    *at = parsed;
    return true;
}

/* Gives the date's form, or NULL. */
static const struct date_form *parse_date_and_clock(const char *text, struct tm *at)
{
    AUTO_FREE char *lower = str_copy(text);

    for (char *c = lower; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    for (size_t date = 0; date < COUNT_OF(date_forms); date++)
        for (size_t clock = 0; clock < COUNT_OF(clock_forms); clock++)
            if (*text && parse_as(lower, &date_forms[date], &clock_forms[clock], at))
                return &date_forms[date];
    return NULL;
}

static time_t local_time(struct tm at)
{
    at.tm_isdst = -1;
    return mktime(&at);
}

static bool parse(const char *text, int64_t now_ms, bool ahead, int64_t *at_ms)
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
    at.tm_min = at.tm_sec = 0;

    const struct date_form *date = parse_date_and_clock(text, &at);
    if (!date)
        return false;
    if (ahead && local_time(at) < now) {
        at.tm_mday += date->unsaid == UNSAID_DAY;
        at.tm_year += date->unsaid == UNSAID_YEAR;
    }
    *at_ms = (int64_t)local_time(at) * 1000;
    return true;
}

bool moment_parse(const char *text, int64_t now_ms, int64_t *at_ms)
{
    return parse(text, now_ms, false, at_ms);
}

bool moment_parse_ahead(const char *text, int64_t now_ms, int64_t *at_ms)
{
    return parse(text, now_ms, true, at_ms);
}
