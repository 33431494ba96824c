#include "cli/submit/terms.h"

#include <errno.h>
#include <inttypes.h>

#include "base/str.h"
#include "cli/moment.h"
#include "cli/signal_name.h"
#include "model/mail.h"
#include "model/units.h"
#include "os/clock.h"

enum {
    NICE_BY_DEFAULT = 100,
    NICE_MAX = INT32_MAX - 2,
    WARNING_BY_DEFAULT_S = 60,
    WARNING_MAX_S = UINT16_MAX,
};
#define PRIORITY_TOP (INT64_C(0xffffffff) - 2)

/* Fails in Slurm's words, and then says what would have been right. */
static int refuse(const char *option, const char *value, const char *right, struct error *err)
{
    return error_set(err, ERANGE, "Invalid %s specification\n'%s' should be %s.", option, value,
                     right);
}

/* Takes "%LIMIT" out of the list, wherever it is. */
static bool take_array_limit(char *list, int64_t *limit)
{
    char *mark = strchr(list, '%');

    *limit = 0;
    if (!mark)
        return true;

    const char *rest = mark + strcspn(mark, ",]");
    AUTO_FREE char *number = str_copy_n(mark + 1, (size_t)(rest - mark - 1));
    memmove(mark, rest, strlen(rest) + 1);
    return !*number || str_to_int(number, 0, INT32_MAX, limit);
}

static bool parse_array(struct job_options *options, const char *value)
{
    AUTO_FREE char *copy = str_copy(value);
    AUTO(strv) items = {0};

    if (!take_array_limit(copy, &options->spec.array_limit))
        return false;
    strv_split(&items, copy, ",[]");

    AUTO_FREE char *list = strv_join(&items, ",");
    spans_done(&options->array);
    return !*value || (items.count && spans_parse(&options->array, list));
}

int terms_array(void *target, const char *value, struct error *err)
{
    if (!parse_array(target, value))
        return error_set(
            err, OPTION_MISUSED,
            "Batch job submission failed: Invalid job array specification\n"
            "'%s' should be like 0-15, 1,3,9, 0-15:4 or 0-15%%2, with indexes up to %d.",
            value, SPANS_INDEX_MAX);
    return 0;
}

int terms_begin(void *target, const char *value, struct error *err)
{
    struct job_options *options = target;

    if (!moment_parse_ahead(value, clock_wall_ms(), &options->spec.begin_ms))
        return refuse("--begin", value, "like 16:00, 2030-01-20T12:34, tomorrow or now+1hour", err);
    return 0;
}

int terms_nice(void *target, const char *value, struct error *err)
{
    struct job_options *options = target;

    options->spec.nice = NICE_BY_DEFAULT;
    if (value && *value && !str_to_int(value, -NICE_MAX, NICE_MAX, &options->spec.nice))
        return error_set(err, ERANGE,
                         "Invalid --nice value, out of range (+/- %d)\n"
                         "'%s' should be a whole number; a higher one waits longer.",
                         NICE_MAX, value);
    return 0;
}

int terms_priority(void *target, const char *value, struct error *err)
{
    struct job_options *options = target;

    options->spec.priority = PRIORITY_TOP;
    if (strcasecmp(value, "TOP") != 0 &&
        !str_to_int(value, 0, PRIORITY_TOP, &options->spec.priority))
        return error_set(err, ERANGE, "Priority must be %s\n'%s' should be a whole number, or TOP.",
                         *value == '-' ? ">= 0" : "< 4294967294", value);
    options->hold |= !options->spec.priority;
    return 0;
}

int terms_kill_on_invalid_dep(void *target, const char *value, struct error *err)
{
    struct job_options *options = target;

    options->spec.kill_if_unmet = strcasecmp(value, "yes") == 0;
    options->spec.keep_if_unmet = strcasecmp(value, "no") == 0;
    if (!options->spec.kill_if_unmet && !options->spec.keep_if_unmet)
        return refuse("--kill-on-invalid-dep", value, "yes or no", err);
    return 0;
}

int terms_time(void *target, const char *value, struct error *err)
{
    struct job_options *options = target;

    if (!units_parse_time_limit(value, &options->spec.time_limit_min))
        return refuse("--time", value,
                      "MINUTES, MINUTES:SECONDS, HOURS:MINUTES:SECONDS or "
                      "DAYS-HOURS[:MINUTES[:SECONDS]]",
                      err);
    options->spec.time_limit_min = options->spec.time_limit_min ?: TIME_LIMIT_NONE;
    return 0;
}

int terms_time_min(void *target, const char *value, struct error *err)
{
    struct job_options *options = target;

    if (!units_parse_time_limit(value, &options->spec.time_min))
        return refuse("--time-min", value, "like the value of --time", err);
    return 0;
}

int terms_deadline(void *target, const char *value, struct error *err)
{
    struct job_options *options = target;

    if (!moment_parse_ahead(value, clock_wall_ms(), &options->spec.deadline_ms))
        return refuse("--deadline", value, "like 16:00, 2030-01-20T12:34 or now+8hours", err);
    return 0;
}

/* R: would let a job run on into a reservation. Here it only ever ends before one. */
static bool parse_warning(struct warning *warning, const char *value)
{
    size_t flags = strspn(value, "BbRr");
    bool has_flags = flags && value[flags] == ':';
    AUTO_FREE char *copy = str_copy(has_flags ? value + flags + 1 : value);
    char *seconds = copy;

    *warning = (struct warning){
        .before_s = WARNING_BY_DEFAULT_S,
        .batch = has_flags && strcspn(value, "Bb") < flags,
    };
    return signal_name_parse(strsep(&seconds, "@"), &warning->signal, NULL) == 0 &&
           (!seconds || str_to_int(seconds, 0, WARNING_MAX_S, &warning->before_s));
}

int terms_signal(void *target, const char *value, struct error *err)
{
    struct job_options *options = target;

    if (!parse_warning(&options->spec.warning, value))
        return refuse("--signal", value, "[B:]SIGNAL[@SECONDS], as in USR1@90", err);
    return 0;
}

int terms_no_kill(void *target, const char *value, struct error *err)
{
    struct job_options *options = target;

    options->spec.no_kill = !value || strcasecmp(value, "set") == 0;
    if (!options->spec.no_kill && strcasecmp(value, "off") != 0 && strcasecmp(value, "no") != 0)
        return refuse("--no-kill", value, "off, or left out", err);
    return 0;
}

/* Slurm looks only at the first letter, and its jobs export the mode as just that. */
int terms_open_mode(void *target, const char *value, struct error *err)
{
    struct job_options *options = target;

    if (!*value || !strchr("aAtT", *value))
        return refuse("--open-mode", value, "append or truncate", err);
    options->spec.append = *value == 'a' || *value == 'A';
    return 0;
}

int terms_mail_type(void *target, const char *value, struct error *err)
{
    struct job_options *options = target;

    if (!mail_events_parse(&options->spec.mail.events, value))
        return refuse(
            "--mail-type", value,
            "NONE, ALL, or some of BEGIN, END, FAIL, REQUEUE, INVALID_DEPEND, TIME_LIMIT, "
            "TIME_LIMIT_90, TIME_LIMIT_80, TIME_LIMIT_50 and ARRAY_TASKS",
            err);
    return 0;
}
