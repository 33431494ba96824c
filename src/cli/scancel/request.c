#include "cli/scancel/request.h"

#include <errno.h>
#include <pwd.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/str.h"
#include "cli/options.h"
#include "cli/setters.h"
#include "model/hostlist.h"

SETTER(cancel_request, batch, request->how.batch = true)
SETTER(cancel_request, full, request->how.full = true)
FLAG_SETTER(cancel_request, quiet)
FLAG_SETTER(cancel_request, verbose)

// clang-format off
#define SIGNAL(name) {#name, SIG##name}
static const struct {
    const char *name;
    int number;
} signals[] = {
    SIGNAL(ABRT), SIGNAL(ALRM), SIGNAL(BUS), SIGNAL(CHLD), SIGNAL(CONT), SIGNAL(FPE), SIGNAL(HUP),
    SIGNAL(ILL), SIGNAL(INT), SIGNAL(IO), SIGNAL(KILL), SIGNAL(PIPE), SIGNAL(PROF), SIGNAL(PWR),
    SIGNAL(QUIT), SIGNAL(SEGV), SIGNAL(STOP), SIGNAL(SYS), SIGNAL(TERM), SIGNAL(TRAP),
    SIGNAL(TSTP), SIGNAL(TTIN), SIGNAL(TTOU), SIGNAL(URG), SIGNAL(USR1), SIGNAL(USR2),
    SIGNAL(VTALRM), SIGNAL(WINCH), SIGNAL(XCPU), SIGNAL(XFSZ),
};
// clang-format on

static int set_signal(void *target, const char *value, struct error *err)
{
    struct cancel_request *request = target;
    const char *name = strncasecmp(value, "SIG", 3) == 0 ? value + 3 : value;

    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        if (strcasecmp(name, signals[i].name) == 0) {
            request->how.signal = signals[i].number;
            return 0;
        }
    }
    if (!str_to_int(value, 1, NSIG - 1, &request->how.signal))
        return error_set(
            err, ERANGE,
            "Unknown job signal: %s\nGive a name such as USR1, or a number from 1 to %d.", value,
            NSIG - 1);
    return 0;
}

/* Each filter holds one value, and the last one given counts. */
static int filter_by_text(struct cancel_request *request, struct strv *slot, const char *value)
{
    strv_done(slot);
    strv_add(slot, value);
    request->filtered = true;
    return 0;
}

static int filter_by_uid(struct cancel_request *request, int64_t uid)
{
    ints_done(&request->filter.uids);
    *vec_push(&request->filter.uids) = uid;
    request->filtered = true;
    return 0;
}

static int set_name(void *target, const char *value, struct error *err)
{
    struct cancel_request *request = target;

    (void)err;
    return filter_by_text(request, &request->filter.names, value);
}

static int set_partition(void *target, const char *value, struct error *err)
{
    struct cancel_request *request = target;

    (void)err;
    return filter_by_text(request, &request->filter.partitions, value);
}

static int set_me(void *target, const char *value, struct error *err)
{
    (void)value, (void)err;
    return filter_by_uid(target, getuid());
}

static int set_user(void *target, const char *value, struct error *err)
{
    const struct passwd *account = getpwnam(value);
    int64_t uid = account ? account->pw_uid : 0;

    if (!account && !str_to_int(value, 0, UINT32_MAX, &uid))
        return error_set(err, ERANGE, "Invalid user name: %s\nGive a login name or a uid.", value);
    return filter_by_uid(target, uid);
}

static int set_state(void *target, const char *value, struct error *err)
{
    struct cancel_request *request = target;
    enum state state = 0;

    while (state < STATE_COUNT && strcasecmp(value, state_names[state]) != 0 &&
           strcasecmp(value, state_code(state)) != 0)
        state++;
    /* No job is ever suspended, and none is ever in STATE_COUNT. */
    if (state == STATE_COUNT && strcasecmp(value, "SUSPENDED") != 0 && strcasecmp(value, "S") != 0)
        return error_set(err, ERANGE,
                         "Invalid job state specified: %s\n"
                         "Valid job states are PENDING, RUNNING, and SUSPENDED",
                         value);
    bitmap_done(&request->filter.states);
    bitmap_set(&request->filter.states, state);
    request->filtered = true;
    return 0;
}

static int set_nodelist(void *target, const char *value, struct error *err)
{
    struct cancel_request *request = target;

    if (strchr(value, '/'))
        return error_set(err, ENOTSUP,
                         "a file in --nodelist is not supported by this version of Berth\n"
                         "List the nodes' names, with commas between them.");
    strv_done(&request->nodes);
    if (hostlist_expand(&request->nodes, value, err) < 0)
        return error_set(err, ERANGE, "%s", err->text);
    if (!request->nodes.count)
        return error_set(err, ERANGE, "--nodelist is empty\nName at least one node.");
    request->filtered = true;
    return 0;
}

// clang-format off
static const struct option_row rows[] = {
    {"signal", 's', "SIGNAL", set_signal, "send this signal to its steps instead"},
    {"batch", 'b', NULL, set_batch, "signal only the batch shell", "SCANCEL_BATCH"},
    {"full", 'f', NULL, set_full, "signal the batch shell and its children too", "SCANCEL_FULL"},
    {"me", 0, NULL, set_me, "only your own jobs"},
    {"user", 'u', "USER", set_user, "only this user's jobs", "SCANCEL_USER"},
    {"name", 'n', "NAME", set_name, "only jobs of this name", "SCANCEL_NAME"},
    {"jobname", 0, "NAME", set_name},
    {"partition", 'p', "NAME", set_partition, "only jobs in this partition", "SCANCEL_PARTITION"},
    {"state", 't', "STATE", set_state, "only PENDING or only RUNNING jobs", "SCANCEL_STATE"},
    {"nodelist", 'w', "NODE,...", set_nodelist, "only jobs that run on one of these nodes"},
    {"quiet", 'Q', NULL, set_quiet, "say nothing about jobs that have ended"},
    {"verbose", 'v', NULL, set_verbose, "say what is done to each job", "SCANCEL_VERBOSE"},

    /* Not supported */
    {"account", 'A', "VALUE", .variables = "SCANCEL_ACCOUNT"},
    {"cluster", 0, "VALUE"},
    {"clusters", 'M', "VALUE", .variables = "SLURM_CLUSTERS"},
    {"cron", 'c', NULL, .variables = "SCANCEL_CRON"},
    {"ctld", 0, NULL, .variables = "SCANCEL_CTLD"},
    {"hurry", 'H', NULL, .variables = "SCANCEL_HURRY"},
    {"interactive", 'i', NULL, .variables = "SCANCEL_INTERACTIVE"},
    {"qos", 'q', "VALUE", .variables = "SCANCEL_QOS"},
    {"reservation", 'R', "VALUE"},
    {"sibling", 0, "VALUE"},
    {"wckey", 0, "VALUE", .variables = "SCANCEL_WCKEY"},
    {0},
};
// clang-format on

static const struct command_line command_line = {
    .usage = "scancel [OPTION]... [JOB[.STEP]]...",
    .summary = "Cancel or signal jobs and steps: those named, or those that pass every filter.\n"
               "Cancelling sends TERM, and KILL to whatever is left after KillWait.",
    .examples = "  scancel 12 13.0\n"
                "  scancel --me --state=PENDING\n"
                "  scancel --batch --signal=USR1 12\n",
    .rows = rows,
};

/* Parses "JOB", "JOB.STEP" or "JOB.batch". */
static int add_target(struct cancel_request *request, const char *text, struct error *err)
{
    struct signal_request target = request->how;
    AUTO_FREE char *copy = str_copy(text);
    char *step = copy;
    const char *job = strsep(&step, ".");

    target.one_step = step != NULL;
    if (str_equal(step, "batch"))
        target.step_id = STEP_BATCH;
    if (!str_to_int(job, 1, INT64_MAX, &target.job_id) ||
        (step && !target.step_id && !str_to_int(step, 0, INT64_MAX, &target.step_id)))
        return error_set(err, ERANGE, "Invalid job id %s\n%s", text,
                         strpbrk(text, "_+") && strspn(text, "0123456789")
                             ? "Arrays and heterogeneous jobs are not supported by this version of "
                               "Berth."
                             : "Give JOB or JOB.STEP in numbers, or choose by name with --name.");
    if (target.one_step)
        target.batch = target.full = false;
    *vec_push(&request->targets) = target;
    return 0;
}

int cancel_request_parse(struct cancel_request *request, int argc, char **argv, struct error *err)
{
    AUTO(strv) operands = {0}, ids = {0};

    if (options_from_environment(&command_line, request, err) < 0 ||
        options_parse(&command_line, argc, argv, request, &operands, err) < 0)
        return -1;
    if (request->how.full)
        request->how.batch = false;
    if (request->how.batch && !request->how.signal)
        request->how.signal = SIGKILL;

    vec_each (operand, &operands) {
        size_t before = ids.count;

        strv_split(&ids, *operand, ",");
        /* An empty variable in `scancel --me "$job"` must not come to mean every job. */
        if (ids.count == before)
            strv_add(&ids, *operand);
    }
    vec_each (id, &ids)
        if (add_target(request, *id, err) < 0)
            return -1;
    if (!request->targets.count && !request->filtered)
        return error_set(err, ERANGE,
                         "No job identification provided\n"
                         "Give a job's id, or a filter such as --me or --name.");
    return 0;
}

void cancel_request_done(struct cancel_request *request)
{
    vec_free(&request->targets);
    job_filter_done(&request->filter);
    strv_done(&request->nodes);
}
