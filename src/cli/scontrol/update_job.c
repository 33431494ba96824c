/* `scontrol update JobId=...`. Most keys are read as the option of sbatch's that they stand for. */
#include <inttypes.h>

#include "base/str.h"
#include "cli/moment.h"
#include "cli/say.h"
#include "cli/scontrol/job_choice.h"
#include "cli/submit/ask.h"
#include "client/names.h"
#include "model/units.h"
#include "os/clock.h"

struct change {
    struct job_options options; /* the new values */
    struct strv members;
    bool adds_time;
    int64_t end_ms;
    int64_t cpus;
    /* Which jobs */
    const char *ids;
    const char *job_name; /* beside `ids` it is a new name */
    const char *user;
};

static void change_done(struct change *change)
{
    job_options_done(&change->options);
    strv_done(&change->members);
}

static int give(struct change *change, const char *option, const char *value, struct error *err)
{
    static const struct command_line sbatch = {.rows = job_option_rows, .member = FOR_SBATCH};

    return options_apply(&sbatch, option, value, &change->options, err);
}

static int parse_switch(const char *value, bool *on, struct error *err)
{
    size_t length = strlen(value);

    *on = str_equal(value, "1") || word_abbreviates(value, length, "YES", 1);
    if (!*on && !str_equal(value, "0") && !word_abbreviates(value, length, "NO", 1))
        return error_set(err, ERANGE, "\nIt should be YES or 1, or NO or 0.");
    return 0;
}

static int read_requeue(struct change *change, const char *value, struct error *err)
{
    struct job_spec *spec = &change->options.spec;
    int result = parse_switch(value, &spec->requeue, err);

    spec->no_requeue = !spec->requeue;
    return result;
}

static int read_oversubscribe(struct change *change, const char *value, struct error *err)
{
    return parse_switch(value, &change->options.spec.demand.oversubscribe, err);
}

static int read_contiguous(struct change *change, const char *value, struct error *err)
{
    return parse_switch(value, &change->options.spec.demand.contiguous, err);
}

static int read_end_time(struct change *change, const char *value, struct error *err)
{
    if (!moment_parse_ahead(value, clock_wall_ms(), &change->end_ms) || !change->end_ms)
        return error_set(err, ERANGE, "\nIt should be like 16:00, 2030-01-20T12:34 or now+1hour.");
    return 0;
}

static int read_throttle(struct change *change, const char *value, struct error *err)
{
    return ask_count("ArrayTaskThrottle", value, 0, &change->options.spec.array_limit, err);
}

static int read_cpus(struct change *change, const char *value, struct error *err)
{
    return ask_count("NumCPUs", value, 1, &change->cpus, err);
}

/* "+30" and "-30" are changes, but "-1" is no limit. */
static int read_time_limit(struct change *change, const char *value, struct error *err)
{
    int64_t *minutes = &change->options.spec.time_limit_min;

    change->adds_time = *value == '+' || (*value == '-' && !str_equal(value, "-1"));
    if (give(change, "time", value + change->adds_time, err) < 0)
        return -1;
    *minutes = MAX(*minutes, 0) * (*value == '-' ? -1 : 1);
    return 0;
}

static int add_time(struct change *change, const char *value, struct error *err)
{
    int result = read_time_limit(change, value, err);

    change->adds_time = true;
    return result;
}

static int subtract_time(struct change *change, const char *value, struct error *err)
{
    int result = add_time(change, value, err);

    change->options.spec.time_limit_min *= -1;
    return result;
}

#define MEMORY "demand.mem_mib demand.mem_per_cpu_mib demand.mem_per_gpu_mib"

// clang-format off
static const struct job_key {
    const char *name;
    size_t shortest;     /* the least that stands for it */
    const char *members; /* of the spec */
    const char *option;
    int (*read)(struct change *change, const char *value, struct error *err); /* or else this */
} job_keys[] = {
    {"Account",           2,  "account", "account"},
    {"ArrayTaskThrottle", 10, "array_limit", .read = read_throttle},
    {"Comment",           3,  "comment", "comment"},
    {"Contiguous",        3,  "demand.contiguous", .read = read_contiguous},
    {"CPUsPerTask",       9,  "demand.cpus_per_task demand.cpus_per_gpu", "cpus-per-task"},
    {"Deadline",          3,  "deadline_ms", "deadline"},
    {"Dependency",        3,  "dependency", "dependency"},
    {"EligibleTime",      2,  "begin_ms", "begin"},
    {"EndTime",           2,  "time_limit_min", .read = read_end_time},
    {"ExcNodeList",       3,  "demand.exclude", "exclude"},
    {"Features",          1,  "demand.constraint", "constraint"},
    {"Gres",              2,  "demand.gres", "gres"},
    {"MailType",          5,  "mail.events", "mail-type"},
    {"MailUser",          5,  "mail.user", "mail-user"},
    {"MinCPUsNode",       4,  "demand.min_cpus", "mincpus"},
    {"MinMemoryCPU",      10, MEMORY, "mem-per-cpu"},
    {"MinMemoryNode",     10, MEMORY, "mem"},
    {"MinTmpDiskNode",    5,  "demand.tmp_mib", "tmp"},
    {"Name",              2,  "name", "job-name"},
    {"Nice",              2,  "nice", "nice"},
    {"NumCPUs",           6,  "demand.min_cpus", .read = read_cpus},
    {"NumNodes",          8,  "demand.nodes demand.max_nodes", "nodes"},
    {"NumTasks",          8,  "demand.ntasks", "ntasks"},
    {"OverSubscribe",     2,  "demand.oversubscribe", .read = read_oversubscribe},
    {"Partition",         2,  "partition", "partition"},
    {"Prefer",            3,  "demand.prefer", "prefer"},
    {"Priority",          3,  "priority", "priority"},
    {"QOS",               1,  "qos", "qos"},
    {"ReqCores",          4,  "demand.cores_per_socket", "cores-per-socket"},
    {"ReqNodeList",       8,  "demand.nodelist", "nodelist"},
    {"ReqNodes",          8,  "demand.nodes demand.max_nodes", "nodes"},
    {"ReqProcs",          4,  "demand.ntasks", "ntasks"},
    {"ReqSockets",        4,  "demand.sockets_per_node", "sockets-per-node"},
    {"ReqThreads",        4,  "demand.threads_per_core", "threads-per-core"},
    {"Requeue",           4,  "requeue no_requeue", .read = read_requeue},
    {"ReservationName",   3,  "reservation", "reservation"},
    {"Shared",            2,  "demand.oversubscribe", .read = read_oversubscribe},
    {"StartTime",         3,  "begin_ms", "begin"},
    {"StdErr",            6,  "stderr_pattern", "error"},
    {"StdIn",             5,  "stdin_pattern", "input"},
    {"StdOut",            6,  "stdout_pattern", "output"},
    {"TasksPerNode",      2,  "demand.ntasks_per_node", "ntasks-per-node"},
    {"TimeLimit",         5,  "time_limit_min", .read = read_time_limit},
    {"TimeLimit+",        10, "time_limit_min", .read = add_time},
    {"TimeLimit-",        10, "time_limit_min", .read = subtract_time},
    {"TimeMin",           5,  "time_min", "time-min"},
    {"TresPerNode",       11, "demand.gres", "gres"},
    {"WCKey",             2,  "wckey", "wckey"},
    {"WorkDir",           2,  "work_dir", "chdir"},
};
// clang-format on

static const struct job_key *find_key(const char *pair)
{
    for (size_t i = 0; i < COUNT_OF(job_keys); i++)
        if (word_abbreviates(pair, strcspn(pair, "="), job_keys[i].name, job_keys[i].shortest))
            return &job_keys[i];
    return NULL;
}

static int apply_key(struct change *change, const struct job_key *key, const char *value)
{
    AUTO(error) err = {0};

    /* An option's error starts with a line that names it, which would only confuse here. */
    if ((key->read ? key->read(change, value, &err) : give(change, key->option, value, &err)) < 0)
        return say_error("Invalid %s value: %s%s", key->name, value, strchrnul(err.text, '\n'));
    /* A priority of 0 is a hold, which is no member of the spec. */
    if (!str_equal(key->option, "priority") || !change->options.hold)
        strv_split(&change->members, key->members, " ");
    return 0;
}

static int read_pair(struct change *change, const char *pair)
{
    size_t length = strcspn(pair, "=");
    const char *value = pair + length + (pair[length] == '=');
    const struct job_key *key = find_key(pair);

    if (word_abbreviates(pair, length, "JobId", 3))
        change->ids = value;
    else if (word_abbreviates(pair, length, "JobName", 4))
        change->job_name = value;
    else if (word_abbreviates(pair, length, "UserID", 3))
        change->user = value;
    else if (key)
        return apply_key(change, key, value);
    else
        return scontrol_fail("Update of this parameter is not supported: %s\nRequest aborted",
                             pair);
    return 0;
}

static int choose_by_name(struct job_choice *choice, struct scontrol *scontrol,
                          const struct change *change)
{
    AUTO(job_filter) filter = {0};

    strv_add(&filter.names, change->job_name);
    for (enum state state = 0; state < STATE_COUNT; state++)
        if (!state_is_final(state))
            bitmap_set(&filter.states, state);
    if (change->user && (*vec_push(&filter.uids) = names_find_uid(change->user)) < 0)
        return say_error("Invalid UserID: %s", change->user);
    if (job_choice_add_matching(choice, scontrol, &filter) != 0)
        return 1;
    return choice->ids.count ? 0 : say_error("No jobs with name '%s'", change->job_name);
}

static int choose(struct job_choice *choice, struct scontrol *scontrol, const struct change *change)
{
    if (!change->ids)
        return choose_by_name(choice, scontrol, change);
    if (change->user)
        return say_error("UserID chooses among the jobs of a JobName; leave it out beside JobId");
    job_ref_split(&choice->ids, change->ids);
    return choice->ids.count ? 0 : scontrol_fail("Invalid job id specified");
}

int scontrol_update_job(struct scontrol *scontrol, char *const *args)
{
    AUTO(change) change = {0};
    AUTO(job_choice) choice = {0};

    if (args[1] && word_abbreviates(*args, strlen(*args), "JobId", 3)) { /* "job 12" */
        change.ids = args[1];
        args += 2;
    }
    for (; *args; args++)
        if (read_pair(&change, *args) != 0)
            return 1;
    if (change.ids && change.job_name)
        apply_key(&change, find_key("Name"), change.job_name);
    if (!change.members.count && !change.options.hold)
        return scontrol_fail("No changes specified");
    if (choose(&choice, scontrol, &change) != 0)
        return 1;

    struct job_update update = {
        {0}, change.members, change.options.spec, change.adds_time, change.end_ms, change.cpus};
    struct job_order hold = {.action = JOB_HOLD};
    if (update.members.count &&
        job_choice_send(&choice, scontrol, MSG_UPDATE_JOB, &update, &update.job) != 0)
        return 1;
    return change.options.hold ? job_choice_send(&choice, scontrol, MSG_ORDER_JOB, &hold, &hold.job)
                               : 0;
}
