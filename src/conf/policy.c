#include "conf/policy.h"

#include <inttypes.h>

#include "base/buf.h"
#include "base/str.h"
#include "model/units.h"

#define UNITS "kmgtp"

enum {
    BACKFILL_DEPTH_MAX = 1000000,
    BILLING_WEIGHT_MAX = 1000000,
};

/* Into a bool, which the second of the type's two words sets. */
static bool read_either(const struct value_type *type, void *field, const char *text)
{
    *(bool *)field = word_is(text, type->words[1]);
    return true;
}

static char *show_either(const struct value_type *type, const void *field)
{
    return str_copy(type->words[*(const bool *)field]);
}

static char *show_enum(const struct value_type *type, const void *field)
{
    return str_copy(type->words[*(const int *)field]);
}

static bool read_scheduler_parameters(const struct value_type *type, void *field, const char *text)
{
    AUTO(strv) options = {0};

    (void)type;
    strv_split(&options, text, ",");
    vec_each (option, &options) {
        char *number = *option;

        if (word_is(strsep(&number, "="), "bf_max_job_test") &&
            !str_to_int(number ?: "", 1, BACKFILL_DEPTH_MAX, field))
            return false;
    }
    return true;
}

static bool read_priority_flags(const struct value_type *type, void *field, const char *text)
{
    struct priorities *priorities = field;

    (void)type;
    priorities->classic = value_has(text, "NO_FAIR_TREE");
    priorities->bill_by_max = value_has(text, "MAX_TRES");
    return true;
}

/* Gives each "NAME=NUMBER" to `add`. Slurm has other names too, of which no job here has any. */
static bool read_weights(struct tallies *weights, const char *text,
                         bool (*add)(struct tallies *, const char *name, const char *number))
{
    AUTO_FREE char *lower = word_lower(text);
    AUTO(strv) items = {0};

    tallies_done(weights);
    strv_split(&items, lower, ", ");
    vec_each (item, &items) {
        char *number = *item;
        const char *name = strsep(&number, "=");

        if (!number || !(tally_name_is_known(name) || strchr(name, '/') || word_is(name, "energy")))
            return false;
        if (!add(weights, name, number))
            return false;
    }
    return true;
}

/* A priority is a whole number, so less than a point is rounded. */
static bool add_whole_weight(struct tallies *weights, const char *name, const char *number)
{
    char *end;
    double weight = strtod(number, &end);

    if (end == number || *end || !(weight >= -(double)UINT32_MAX && weight <= UINT32_MAX))
        return false;
    tallies_add(weights, name, (int64_t)(weight + (weight < 0 ? -0.5 : 0.5)));
    return true;
}

/* A unit makes it the weight of that much: mem=0.25G is a quarter for each GiB. */
static bool add_billing_weight(struct tallies *weights, const char *name, const char *number)
{
    char *unit;
    double weight = strtod(number, &unit);
    bool has_unit = *unit && (!unit[1] || word_is(unit + 1, "B"));
    const char *power = has_unit ? strchr(UNITS, *unit) : NULL;

    if (unit == number || (*unit && !power) || !(weight >= 0 && weight <= BILLING_WEIGHT_MAX))
        return false;
    if (power)
        weight /= (double)(INT64_C(1) << 10 * (strlen(UNITS) - strlen(power) + 1));
    if (power && str_equal(name, "mem"))
        weight *= 1 << 20;
    tallies_add(weights, name, (int64_t)(weight * WEIGHT_ONE + 0.5));
    return true;
}

static bool read_tres_weights(const struct value_type *type, void *field, const char *text)
{
    (void)type;
    return read_weights(field, text, add_whole_weight);
}

static bool read_billing_weights(const struct value_type *type, void *field, const char *text)
{
    struct partition_policy *policy = field;

    (void)type;
    str_set(&policy->billing_text, *text ? text : NULL);
    return read_weights(&policy->billing, text, add_billing_weight);
}

static bool read_period(const struct value_type *type, void *field, const char *text)
{
    int64_t seconds;

    (void)type;
    if (!units_parse_seconds(word_is(text, "NONE") ? "0" : text, &seconds))
        return false;
    *(int64_t *)field = seconds * 1000;
    return true;
}

/* A month is as long as the longest, so that nothing goes sooner than the calendar would say. */
static bool read_purge_age(const struct value_type *type, void *field, const char *text)
{
    static const struct {
        const char *name;
        int64_t hours;
    } units[] = {{"months", INT64_C(31) * 24}, {"days", 24}, {"hours", 1}};
    size_t digits = strspn(text, "0123456789");
    AUTO_FREE char *number = str_copy_n(text, digits);
    int64_t count;

    if (word_is(text, "NONE")) {
        *(int64_t *)field = 0;
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(units) && str_to_int(number, 1, type->max, &count); i++) {
        if (strncasecmp(units[i].name, text + digits, strlen(text + digits)) == 0) {
            *(int64_t *)field = count * units[i].hours * 60 * 60 * 1000;
            return true;
        }
    }
    return false;
}

static char *show_period(const struct value_type *type, const void *field)
{
    (void)type;
    return units_format_clock(*(const int64_t *)field / 1000);
}

static char *show_preempt_mode(const struct value_type *type, const void *field)
{
    return show_enum(type, &(int){*(const int *)field ?: PREEMPT_OFF});
}

/* The numbers are old spellings, and Slurm takes the singular too. */
static bool read_enforcement(const struct value_type *type, void *field, const char *text)
{
    bool safe = value_has(text, "safe");
    bool limits =
        safe || value_has(text, "limits") || value_has(text, "limit") || value_has(text, "2");
    bool qos = value_has(text, "qos");

    (void)type;
    bitmap_done(field);
    if (safe)
        bitmap_set(field, ENFORCE_SAFE);
    if (limits)
        bitmap_set(field, ENFORCE_LIMITS);
    if (qos)
        bitmap_set(field, ENFORCE_QOS);
    if (limits || qos || value_has(text, "associations") || value_has(text, "association") ||
        value_has(text, "1"))
        bitmap_set(field, ENFORCE_ASSOCIATIONS);
    return true;
}

static char *show_enforcement(const struct value_type *type, const void *field)
{
    static const char *const names[] = {"as_defined", "associations", "limits", "qos", "safe"};
    struct buf text = {0};

    (void)type;
    bitmap_each (what, (const struct bitmap *)field) {
        buf_separate(&text, ",");
        buf_add_str(&text, names[what]);
    }
    return text.data ?: str_copy("none");
}

/* Berth has no events and no cloud nodes to hide. Slurm takes the singular too. */
static bool read_private_data(const struct value_type *type, void *field, const char *text)
{
    (void)type;
    bitmap_done(field);
    if (strcasestr(text, "job"))
        bitmap_set(field, PRIVATE_JOBS);
    if (strcasestr(text, "account") || strcasestr(text, "user"))
        bitmap_set(field, PRIVATE_ACCOUNTS);
    if (value_has(text, "usage"))
        bitmap_set(field, PRIVATE_USAGE);
    if (strcasestr(text, "reservation"))
        bitmap_set(field, PRIVATE_RESERVATIONS);
    return true;
}

// clang-format off
const struct value_type
    value_scheduler_type = {NULL, read_either, show_either, WORDS("sched/backfill", "sched/builtin")},
    value_scheduler_parameters = {"options, with commas between; bf_max_job_test is from 1 to 1000000",
                                  read_scheduler_parameters},
    value_priority_type = {NULL, read_either, show_either, WORDS("priority/basic", "priority/multifactor")},
    value_priority_flags = {.read = read_priority_flags, .is_list = true,
                            .words = WORDS("NO_FAIR_TREE", "MAX_TRES", "FAIR_TREE", "CALCULATE_RUNNING")},
    value_tres_weights = {"NAME=NUMBER, with commas between, such as CPU=1000,GRES/gpu=3000", read_tres_weights},
    value_billing_weights = {"NAME=WEIGHT, with commas between, such as CPU=1,Mem=0.25G,GRES/gpu=8", read_billing_weights},
    value_period = {"minutes, HH:MM:SS or DAYS-HH:MM:SS", read_period, show_period},
    value_purge_age = {"a number of months from 1, or one with hours, days or months after it, or NONE", read_purge_age, .max = 1000000},
    value_preempt_type = {NULL, value_read_enum, show_enum, WORDS("preempt/none", "preempt/partition_prio", "preempt/qos")},
    value_preempt_mode = {"OFF, CANCEL or REQUEUE", value_read_enum, show_preempt_mode,
                          WORDS("CLUSTER", "OFF", "CANCEL", "REQUEUE")},
    value_enforcement = {"any of associations, limits, qos and safe", read_enforcement, show_enforcement,
                         WORDS("associations", "limits", "qos", "safe", "association", "limit", "none", "no", "0", "1", "2"),
                         .is_list = true},
    value_private_data = {.read = read_private_data, .is_list = true,
                          .words = WORDS("accounts", "cloud", "events", "jobs", "reservations", "usage", "users",
                                         "account", "job", "reservation", "user", "none")};
// clang-format on

struct policy policy_of_slurm(void)
{
    AUTO(policy) unconfigured = policy_default();

    return (struct policy){
        .backfill_depth = unconfigured.backfill_depth,
        .priorities = {.max_age_ms = unconfigured.priorities.max_age_ms,
                       .half_life_ms = unconfigured.priorities.half_life_ms},
    };
}

static bool has_weights(const struct priorities *priorities)
{
    return priorities->age || priorities->association || priorities->fair_share ||
           priorities->job_size || priorities->partition || priorities->qos ||
           priorities->tres.count;
}

void policy_settle(struct reader *reader, const struct statements *slurm)
{
    struct policy *policy = &reader->config->settings.policy;
    const struct pair *mode = statements_find(slurm, "PreemptMode");

    /* Without weights the two types give one order, but only the basic one leaves room for --nice.
     */
    if (!statements_find(slurm, "PriorityType"))
        policy->priorities.multifactor = has_weights(&policy->priorities);
    if (mode && policy->preempt_mode > PREEMPT_OFF && policy->preempt_type == PREEMPT_NOBODY)
        report_error(&reader->report, mode->at,
                     "PreemptMode needs to know which jobs come first; add "
                     "PreemptType=preempt/partition_prio or preempt/qos");
}
