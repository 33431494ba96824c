#include "cli/sacctmgr/settings.h"

#include <errno.h>

#include "base/str.h"
#include "conf/words.h"
#include "model/units.h"

#define SLURMS_PARENT_SHARE "2147483647" /* how its dumps say FairShare=parent */

enum {
    OF_ACCOUNT = 1 << ENTITY_ACCOUNT,
    OF_QOS = 1 << ENTITY_QOS,
    OF_USER = 1 << ENTITY_USER,
    OF_ASSOCIATION = OF_ACCOUNT | OF_USER | 1 << ENTITY_CLUSTER,
    OF_ALL = OF_ASSOCIATION | OF_QOS,
};

struct change {
    struct edit *edit;
    const struct entry *entry;
    const struct term *term;
    const struct setting *setting;
};

struct setting {
    const char *name;
    size_t shortest;
    unsigned entities;
    /* NULL: not supported. An error's text says what the value should be. */
    int (*apply)(const struct change *change, struct error *err);
    enum limit_kind kind;
    const char *tres; /* of a limit that is for one resource */
};

static bool clears(const char *value)
{
    return str_equal(value, "-1") || !*value;
}

static int read_number(const char *value, int64_t cleared, int64_t *number, struct error *err)
{
    if (clears(value))
        *number = cleared;
    else if (!str_to_int(value, 0, UINT32_MAX, number))
        return error_set(err, ERANGE, "write a whole number, or -1 to clear it");
    return 0;
}

/* A negative value removes it. */
static void put_limit(const struct change *change, const char *tres, int64_t value)
{
    const struct entry *entry = change->entry;
    struct limits *limits = entry->qos ? &entry->qos->limits : &entry->association->limits;
    const struct limit *old = limits_find(limits, change->setting->kind, tres);

    if (old) {
        limit_done(&limits->items[old - limits->items]);
        vec_remove(limits, (size_t)(old - limits->items));
    }
    if (value < 0)
        return;
    *vec_push(limits) = (struct limit){change->setting->kind, str_copy(tres), value};
    bitmap_set(&change->edit->reliances, RELIES_ON_LIMITS);
    if (tres && !strv_contains(&change->edit->limited, tres))
        strv_add(&change->edit->limited, tres);
}

static int put_amount(const struct change *change, const char *tres, const char *text,
                      struct error *err)
{
    int64_t amount = -1;

    if (!tally_name_is_known(tres))
        return error_set(err, ERANGE,
                         "Berth does not count '%s', only cpu, mem, node, billing, "
                         "gres/NAME and gres/NAME:TYPE",
                         tres);
    if (!text || !(str_equal(text, "-1") ||
                   (str_equal(tres, "mem") ? units_parse_mib : units_parse_count)(text, &amount)))
        return error_set(err, ERANGE,
                         "write amounts such as cpu=8,mem=64G,gres/gpu=2, or -1 to clear one");
    put_limit(change, tres, amount);
    return 0;
}

static int set_tres_limit(const struct change *change, struct error *err)
{
    AUTO(strv) items = term_items(change->term, true);

    if (change->setting->tres)
        return put_amount(change, change->setting->tres, change->term->value, err);
    if (clears(change->term->value))
        return error_set(err, ERANGE, "name each resource to clear, as in gres/gpu=-1");
    vec_each (item, &items) {
        char *amount = *item;
        const char *tres = strsep(&amount, "=");

        if (put_amount(change, tres, amount, err) < 0)
            return -1;
    }
    return 0;
}

static int set_count_limit(const struct change *change, struct error *err)
{
    int64_t count = 0;

    if (read_number(change->term->value, -1, &count, err) < 0)
        return -1;
    put_limit(change, NULL, count);
    return 0;
}

static int set_wall_limit(const struct change *change, struct error *err)
{
    int64_t minutes;

    if (!units_parse_time_limit(change->term->value, &minutes))
        return error_set(err, ERANGE, "write minutes, HH:MM:SS, DAYS-HH:MM:SS, or -1 to clear it");
    put_limit(change, NULL, minutes || *change->term->value == '0' ? minutes : -1);
    return 0;
}

/* Each item may have a sign of its own. If the first has none, they replace the list. */
static void change_list(struct strv *list, const struct term *term)
{
    AUTO(strv) items = term_items(term, true);

    if (clears(term->value) || !items.count || (!term->sign && !strchr("+-", *items.items[0])))
        strv_done(list);
    for (size_t i = 0; i < items.count && !clears(term->value); i++) {
        const char *item = items.items[i], *name = item + (strchr("+-", *item) != NULL);
        AUTO(strv) before = TAKE(*list);

        vec_each (other, &before)
            if (!str_equal(*other, name))
                strv_add(list, *other);
        if ((name == item ? term->sign : *item) != '-')
            strv_add(list, name);
    }
}

static int set_qos_list(const struct change *change, struct error *err)
{
    struct association *association = change->entry->association;
    AUTO(strv) list = {0};

    strv_add_all(&list, book_allowed_qos(&change->edit->holding.book, association)->items);
    change_list(&list, change->term);
    if (!list.count && !(clears(change->term->value) && (association->user || association->parent)))
        return error_set(err, ERANGE, "that would leave no QOS to use");
    strv_done(&association->qos);
    association->qos = TAKE(list);
    if (association->qos.count > 1 || !strv_contains(&association->qos, NORMAL_QOS))
        bitmap_set(&change->edit->reliances, RELIES_ON_QOS);
    return 0;
}

static int set_preempt(const struct change *change, struct error *err)
{
    (void)err;
    change_list(&change->entry->qos->preempts, change->term);
    if (change->entry->qos->preempts.count)
        bitmap_set(&change->edit->reliances, RELIES_ON_PREEMPTION);
    return 0;
}

static int set_flags(const struct change *change, struct error *err)
{
    AUTO(strv) flags = {0};

    if (change->entry->qos->deny_on_limit)
        strv_add(&flags, "denyonlimit");
    change_list(&flags, change->term);
    vec_each (flag, &flags)
        if (!str_equal(*flag, "denyonlimit"))
            return error_set(err, ENOTSUP, "%s is not supported; the only flag is DenyOnLimit",
                             *flag);
    change->entry->qos->deny_on_limit = flags.count;
    return 0;
}

static int set_shares(const struct change *change, struct error *err)
{
    struct association *association = change->entry->association;
    const char *value = change->term->value;

    association->parents_shares = word_is(value, "parent") || str_equal(value, SLURMS_PARENT_SHARE);
    if (read_number(association->parents_shares ? "" : value, 1, &association->shares, err) < 0)
        return -1;
    if (association->shares != 1)
        bitmap_set(&change->edit->reliances, RELIES_ON_SHARES);
    return 0;
}

static int set_priority(const struct change *change, struct error *err)
{
    const struct entry *entry = change->entry;
    int64_t *priority = entry->qos ? &entry->qos->priority : &entry->association->priority;

    if (read_number(change->term->value, 0, priority, err) < 0)
        return -1;
    if (entry->qos && *priority)
        bitmap_set(&change->edit->reliances, RELIES_ON_QOS_PRIORITY);
    return 0;
}

static int set_parent(const struct change *change, struct error *err)
{
    const struct book *book = &change->edit->holding.book;
    struct association *own = change->entry->association;
    AUTO_FREE char *name = word_lower(change->term->value);

    if (!book_account(book, name))
        return error_set(err, ENOENT, "there is no such account; add it first");
    if (book_is_within(book, book_account(book, name), own->account))
        return error_set(err, ELOOP, "%s cannot be below itself", own->account);
    str_set(&own->parent, name);
    return 0;
}

static int set_admin_level(const struct change *change, struct error *err)
{
    const char *value = change->term->value;

    for (enum admin_level level = 0; *value && admin_level_names[level]; level++) {
        if (strncasecmp(admin_level_names[level], value, strlen(value)) == 0) {
            change->entry->user->level = level;
            return 0;
        }
    }
    return error_set(err, ERANGE, "write None, Operator or Admin");
}

static int set_preempt_mode(const struct change *change, struct error *err)
{
    int mode =
        clears(change->term->value) ? 0 : words_find(preempt_mode_names, change->term->value);

    if (mode < 0)
        return error_set(err, ENOTSUP, "Berth has only cluster, off, cancel and requeue");
    change->entry->qos->preempt_mode = mode;
    return 0;
}

static int set_grace_time(const struct change *change, struct error *err)
{
    const char *value = change->term->value;
    int64_t *seconds = &change->entry->qos->grace_s;

    if (strchr(value, ':') && units_parse_seconds(value, seconds))
        return 0;
    return read_number(value, 0, seconds, err);
}

static int set_usage_factor(const struct change *change, struct error *err)
{
    char *end;
    double factor = strtod(clears(change->term->value) ? "1" : change->term->value, &end);

    if (*end || !(factor >= 0 && factor <= 10000))
        return error_set(err, ERANGE, "write a number from 0 to 10000, such as 0.5");
    change->entry->qos->usage_percent = (int64_t)(factor * 100 + 0.5);
    return 0;
}

static int reset_usage(const struct change *change, struct error *err)
{
    const struct entry *entry = change->entry;

    if (!str_equal(change->term->value, "0"))
        return error_set(err, ERANGE, "use can only be reset, with 0");
    *vec_push(&change->edit->resets) =
        entry->qos ? (struct usage_reset){.qos = str_copy(entry->name)}
                   : (struct usage_reset){str_copy(entry->association->account),
                                          entry->association->user, entry->association->uid};
    return 0;
}

static int check_cluster(const struct change *change, struct error *err)
{
    if (!word_is(change->term->value, change->edit->holding.cluster))
        return error_set(err, ENOENT, "the only cluster is %s", change->edit->holding.cluster);
    return 0;
}

/* Defines set_NAME, which keeps the value in lower case, as Slurm does. */
#define NAME_SETTING(name, slot)                                          \
    static int set_##name(const struct change *change, struct error *err) \
    {                                                                     \
        const struct entry *entry = change->entry;                        \
        const char *value = change->term->value;                          \
        (void)err;                                                        \
        str_move(slot, clears(value) ? NULL : word_lower(value));         \
        return 0;                                                         \
    }

NAME_SETTING(description, entry->qos ? &entry->qos->description : &entry->account->description)
NAME_SETTING(organization, &entry->account->organization)
NAME_SETTING(default_qos, &entry->association->default_qos)

static int set_default_account(const struct change *change, struct error *err)
{
    if (clears(change->term->value))
        return error_set(err, ERANGE, "name one of the user's accounts");
    str_move(&change->entry->user->default_account, word_lower(change->term->value));
    return 0;
}

// clang-format off
/* The first that a key abbreviates counts. */
static const struct setting all_settings[] = {
    {"AdminLevel",           2,  OF_USER,             set_admin_level},
    {"Clusters",             2,  OF_ALL,              check_cluster},
    {"DefaultAccount",       8,  OF_USER,             set_default_account},
    {"DefaultQOS",           8,  OF_ASSOCIATION,      set_default_qos},
    {"Description",          3,  OF_ACCOUNT | OF_QOS, set_description},
    {"FairShare",            2,  OF_ASSOCIATION,      set_shares},
    {"Flags",                2,  OF_QOS,              set_flags},
    {"GraceTime",            3,  OF_QOS,              set_grace_time},
    {"Organization",         1,  OF_ACCOUNT,          set_organization},
    {"Parent",               4,  OF_ACCOUNT,          set_parent},
    {"Preempt",              7,  OF_QOS,              set_preempt},
    {"PreemptMode",          8,  OF_QOS,              set_preempt_mode},
    {"Priority",             3,  OF_ALL,              set_priority},
    {"QOSLevel",             1,  OF_ASSOCIATION,      set_qos_list},
    {"RawUsage",             3,  OF_ALL,              reset_usage},
    {"Shares",               2,  OF_ASSOCIATION,      set_shares},
    {"UsageFactor",          6,  OF_QOS,              set_usage_factor},

    {"GrpCPUs",              7,  OF_ALL, set_tres_limit,  LIMIT_GRP_TRES, "cpu"},
    {"GrpCPUMins",           7,  OF_ALL, set_tres_limit,  LIMIT_GRP_TRES_MINS, "cpu"},
    {"GrpJobs",              4,  OF_ALL, set_count_limit, LIMIT_GRP_JOBS},
    {"GrpMemory",            4,  OF_ALL, set_tres_limit,  LIMIT_GRP_TRES, "mem"},
    {"GrpNodes",             4,  OF_ALL, set_tres_limit,  LIMIT_GRP_TRES, "node"},
    {"GrpSubmitJobs",        4,  OF_ALL, set_count_limit, LIMIT_GRP_SUBMIT_JOBS},
    {"GrpTRES",              7,  OF_ALL, set_tres_limit,  LIMIT_GRP_TRES},
    {"GrpTRESMins",          8,  OF_ALL, set_tres_limit,  LIMIT_GRP_TRES_MINS},
    {"MaxCPUsPerJob",        7,  OF_ALL, set_tres_limit,  LIMIT_MAX_TRES, "cpu"},
    {"MaxCPUsPerUser",       11, OF_QOS, set_tres_limit,  LIMIT_MAX_TRES_PER_USER, "cpu"},
    {"MaxCPUMinsPerJob",     7,  OF_ALL, set_tres_limit,  LIMIT_MAX_TRES_MINS, "cpu"},
    {"MaxJobsPerUser",       4,  OF_ALL, set_count_limit, LIMIT_MAX_JOBS},
    {"MaxJobsPU",            9,  OF_QOS, set_count_limit, LIMIT_MAX_JOBS},
    {"MaxNodesPerJob",       4,  OF_ALL, set_tres_limit,  LIMIT_MAX_TRES, "node"},
    {"MaxNodesPerUser",      12, OF_QOS, set_tres_limit,  LIMIT_MAX_TRES_PER_USER, "node"},
    {"MaxSubmitJobsPerUser", 4,  OF_ALL, set_count_limit, LIMIT_MAX_SUBMIT_JOBS},
    {"MaxSubmitJobsPU",      15, OF_QOS, set_count_limit, LIMIT_MAX_SUBMIT_JOBS},
    {"MaxSubmitPU",          11, OF_QOS, set_count_limit, LIMIT_MAX_SUBMIT_JOBS},
    {"MaxTRESPerJob",        7,  OF_ALL, set_tres_limit,  LIMIT_MAX_TRES},
    {"MaxTRESPJ",            9,  OF_ALL, set_tres_limit,  LIMIT_MAX_TRES},
    {"MaxTRESMinsPerJob",    8,  OF_ALL, set_tres_limit,  LIMIT_MAX_TRES_MINS},
    {"MaxTRESPerAccount",    11, OF_QOS, set_tres_limit,  LIMIT_MAX_TRES_PER_ACCOUNT},
    {"MaxTRESPA",            9,  OF_QOS, set_tres_limit,  LIMIT_MAX_TRES_PER_ACCOUNT},
    {"MaxTRESPerUser",       11, OF_QOS, set_tres_limit,  LIMIT_MAX_TRES_PER_USER},
    {"MaxTRESPU",            9,  OF_QOS, set_tres_limit,  LIMIT_MAX_TRES_PER_USER},
    {"MaxWallDurationPerJob", 4, OF_ALL, set_wall_limit,  LIMIT_MAX_WALL},

    {"Comment", 3}, {"Coordinators", 3}, {"DefaultWCKey", 8}, {"Features", 2}, {"Federation", 3},
    {"GrpJobsAccrue", 8}, {"GrpTRESRunMins", 8}, {"GrpCPURunMins", 7}, {"GrpWall", 4}, {"LimitFactor", 1},
    {"MaxJobsAccruePerAccount", 8}, {"MaxJobsAccruePerUser", 8}, {"MaxJobsPerAccount", 11}, {"MaxJobsPA", 9},
    {"MaxSubmitJobsPerAccount", 17}, {"MaxSubmitJobsPA", 15}, {"MaxSubmitPA", 11}, {"MaxTRESPerNode", 11},
    {"MaxTRESRunMinsPerAccount", 8}, {"MaxTRESRunMinsPerUser", 8}, {"MinPrioThreshold", 4},
    {"MinTRESPerJob", 4}, {"Name", 1}, {"NewName", 2}, {"Partitions", 4}, {"PreemptExemptTime", 8},
    {"UsageThreshold", 6}, {"WCKeys", 1},
};
// clang-format on

static const struct setting *find_setting(const struct term *term)
{
    for (size_t i = 0; i < COUNT_OF(all_settings); i++)
        if (term_is(term, all_settings[i].name, all_settings[i].shortest))
            return &all_settings[i];
    return NULL;
}

static int apply_one(const struct change *change, enum entity entity, struct error *err)
{
    const struct setting *setting = change->setting;
    const struct term *term = change->term;

    if (!setting)
        return error_set(err, EINVAL, "Unknown option: %s", term->key);
    if (!setting->apply && clears(term->value))
        return 0;
    if (!setting->apply)
        return error_set(err, ENOTSUP, "%s is not supported by this version of Berth",
                         setting->name);
    if (!(setting->entities & 1U << entity))
        return error_set(err, EINVAL, "%s cannot be set for this %s", setting->name,
                         entity_names[entity]);
    if (term->sign && setting->apply != set_qos_list && setting->apply != set_preempt &&
        setting->apply != set_flags)
        return error_set(err, EINVAL, "%s is no list; give its whole value, with =", setting->name);
    if (!change->entry->association && setting->entities != OF_USER && !change->entry->qos)
        return error_set(err, ENOENT, "%s is in no account", change->entry->name);
    if (setting->apply(change, err) < 0)
        return error_wrap(err, "%s=%s", term->key, term->value);
    return 0;
}

int settings_apply(struct edit *edit, enum entity entity, const struct entry *entry,
                   const struct terms *settings, struct error *err)
{
    /* What QOS+= adds to depends on the parent, wherever in the line that is given. */
    for (int pass = 0; pass < 2; pass++) {
        vec_each (term, settings) {
            struct change change = {edit, entry, term, find_setting(term)};
            bool is_early = change.setting && change.setting->apply == set_parent;

            if (is_early == (pass == 0) && apply_one(&change, entity, err) < 0)
                return -1;
        }
    }
    return 0;
}

void settings_note(struct edit *edit, const struct terms *settings)
{
    if (settings->count)
        buf_add_str(&edit->summary, " Settings\n");
    vec_each (term, settings)
        buf_printf(&edit->summary, "  %-14s %.1s= %s\n", term->key, &term->sign, term->value);
}
