#include "cli/scancel/request.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "base/str.h"
#include "cli/node_list.h"
#include "cli/options.h"
#include "cli/setters.h"
#include "cli/signal_name.h"
#include "client/names.h"

/* Each filter holds one value, and the last one given counts. */
static void choose_text(struct strv *slot, const char *value)
{
    strv_done(slot);
    strv_add(slot, value);
}

static void choose_uid(struct job_filter *filter, int64_t uid)
{
    ints_done(&filter->uids);
    *vec_push(&filter->uids) = uid;
}

SETTER(cancel_request, batch, request->how.batch = true)
SETTER(cancel_request, full, request->how.full = true)
SETTER(cancel_request, me, choose_uid(&request->filter, getuid()))
SETTER(cancel_request, name, choose_text(&request->filter.names, value))
SETTER(cancel_request, partition, choose_text(&request->filter.partitions, value))
FLAG_SETTER(cancel_request, interactive)
FLAG_SETTER(cancel_request, quiet)
FLAG_SETTER(cancel_request, verbose)
TEXT_SETTER(cancel_request, account)
TEXT_SETTER(cancel_request, clusters)
TEXT_SETTER(cancel_request, qos)
TEXT_SETTER(cancel_request, reservation)
TEXT_SETTER(cancel_request, wckey)
CHECKED_SETTER(cancel_request, signal, signal_name_parse(value, &request->how.signal, err))

static int set_user(void *target, const char *value, struct error *err)
{
    struct cancel_request *request = target;
    int64_t uid = names_find_uid(value);

    if (uid < 0)
        return error_set(err, ERANGE, "Invalid user name: %s\nGive a login name or a uid.", value);
    choose_uid(&request->filter, uid);
    return 0;
}

static int set_state(void *target, const char *value, struct error *err)
{
    struct cancel_request *request = target;

    for (enum state state = 0; state < STATE_COUNT; state++) {
        if (!strcasecmp(value, state_names[state]) || !strcasecmp(value, state_code(state))) {
            bitmap_done(&request->filter.states);
            bitmap_set(&request->filter.states, state);
            return 0;
        }
    }
    return error_set(err, ERANGE,
                     "Invalid job state specified: %s\n"
                     "Valid job states are PENDING, RUNNING, and SUSPENDED",
                     value);
}

static int set_nodelist(void *target, const char *value, struct error *err)
{
    struct cancel_request *request = target;

    strv_done(&request->nodes);
    if (node_list_parse(&request->nodes, value, err) < 0)
        return error_set(err, ERANGE, "%s", err->text);
    if (!request->nodes.count)
        return error_set(err, ERANGE, "--nodelist is empty\nName at least one node.");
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
    {"state", 't', "STATE", set_state, "only PENDING, RUNNING or SUSPENDED jobs", "SCANCEL_STATE"},
    {"nodelist", 'w', "NODES|FILE", set_nodelist, "only jobs that run on one of these nodes"},
    {"account", 'A', "NAME", set_account, "only jobs under this account", "SCANCEL_ACCOUNT"},
    {"qos", 'q', "NAME", set_qos, "only jobs with this QOS", "SCANCEL_QOS"},
    {"reservation", 'R', "NAME", set_reservation, "only jobs in this reservation"},
    {"wckey", 0, "NAME", set_wckey, "only jobs with this key", "SCANCEL_WCKEY"},
    {"clusters", 'M', "NAME", set_clusters, "check that this is the cluster", "SLURM_CLUSTERS"},
    {"cluster", 0, "NAME", set_clusters},
    {"interactive", 'i', NULL, set_interactive, "ask before each job", "SCANCEL_INTERACTIVE"},
    {"quiet", 'Q', NULL, set_quiet, "say nothing about jobs that have ended"},
    {"verbose", 'v', NULL, set_verbose, "say what is done to each job", "SCANCEL_VERBOSE"},

    {"cron", 'c', NULL, options_no_effect, "there is no scrontab", "SCANCEL_CRON"},
    {"ctld", 0, NULL, options_no_effect, "every signal goes through the controller", "SCANCEL_CTLD"},
    {"hurry", 'H', NULL, options_no_effect, "there are no burst buffers", "SCANCEL_HURRY"},
    {"sibling", 0, "CLUSTER", NULL, "There are no federations."},
    {0},
};
// clang-format on

static const struct command_line command_line = {
    .usage = "scancel [OPTION]... [JOB[_TASKS][.STEP]]...",
    .summary = "Cancel or signal jobs and steps: those named, or those that pass every filter.\n"
               "Cancelling sends TERM, and KILL to whatever is left after KillWait.",
    .examples = "  scancel 12 13.0 14_3 '14_[5-9]'\n"
                "  scancel --me --state=PENDING\n"
                "  scancel --batch --signal=USR1 12\n",
    .rows = rows,
};

static int add_target(struct cancel_request *request, const char *text, struct error *err)
{
    struct signal_request *signal = vec_push(&request->targets);
    AUTO_FREE char *copy = str_copy(text);
    char *step = copy;

    *signal = request->how;
    if (!job_ref_parse(&signal->job, strsep(&step, ".")) ||
        (step && !step_id_parse(step, &signal->step_id)))
        return error_set(
            err, ERANGE, "Invalid job id %s\n%s", text,
            strchr(text, '+') && strspn(text, "0123456789")
                ? "Heterogeneous jobs are not supported by this version of Berth."
                : "Give JOB, JOB_TASK, JOB_[TASKS] or JOB.STEP, or choose by name with "
                  "--name.");
    signal->one_step = step;
    if (step)
        signal->batch = signal->full = false;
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

        job_ref_split(&ids, *operand);
        /* An empty variable in `scancel --me "$job"` must not come to mean every job. */
        if (ids.count == before)
            strv_add(&ids, *operand);
    }
    vec_each (id, &ids)
        if (add_target(request, *id, err) < 0)
            return -1;
    if (!request->targets.count && !cancel_request_has_filters(request))
        return error_set(err, ERANGE,
                         "No job identification provided\n"
                         "Give a job's id, or a filter such as --me or --name.");
    return 0;
}

void cancel_request_done(struct cancel_request *request)
{
    vec_each (target, &request->targets)
        signal_request_done(target);
    vec_free(&request->targets);
    job_filter_done(&request->filter);
    strv_done(&request->nodes);
    free(request->account);
    free(request->qos);
    free(request->reservation);
    free(request->wckey);
    free(request->clusters);
    *request = (struct cancel_request){0};
}

bool cancel_request_has_filters(const struct cancel_request *request)
{
    const struct job_filter *filter = &request->filter;

    return filter->uids.count || filter->names.count || filter->partitions.count ||
           bitmap_count(&filter->states) || request->nodes.count || request->account ||
           request->qos || request->reservation || request->wckey;
}

static bool fits(const char *wanted, const char *actual)
{
    return !wanted || (actual && strcasecmp(wanted, actual) == 0);
}

static bool runs_on_any(const struct job *job, const struct strv *nodes)
{
    vec_each (node, nodes)
        if (grants_find(&job->grants, *node))
            return true;
    return !nodes->count;
}

bool cancel_request_admits(const struct cancel_request *request, const struct job *job)
{
    return job_filter_matches(&request->filter, job) && runs_on_any(job, &request->nodes) &&
           fits(request->account, job->spec.account) &&
           fits(request->qos, job->spec.qos ?: NORMAL_QOS) &&
           fits(request->reservation, job->spec.reservation) &&
           fits(request->wckey, job->spec.wckey);
}
