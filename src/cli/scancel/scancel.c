/* `scancel`: cancels or signals jobs and steps. */
#include <errno.h>
#include <inttypes.h>

#include "base/str.h"
#include "cli/client.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/say.h"
#include "cli/scancel/request.h"

enum {
    EXIT_DENIED = 210 /* as in Slurm */
};

static int worse(int status, int other)
{
    return MAX(status, other);
}

static char *id_of(const struct signal_request *target)
{
    if (target->one_step)
        return step_key_format(&(struct step_key){.job_id = target->job_id, .id = target->step_id});
    return str_format("%" PRId64, target->job_id);
}

static void narrate(const struct signal_request *target)
{
    AUTO_FREE char *id = id_of(target);
    const char *part = target->full ? "full " : target->batch ? "batch " : "";
    const char *noun = target->one_step ? "step" : "job";

    if (!target->signal)
        say("Terminating %s%s %s", part, noun, id);
    else
        say("Signal %" PRId64 " to %s%s %s", target->signal, part, noun, id);
}

static void complain(const struct signal_request *target, const char *text)
{
    AUTO_FREE char *id = id_of(target);

    say_error("Kill job error on job %sid %s: %s", target->one_step ? "step " : "", id, text);
}

/*
 * Returns the exit status. To cancel a job that is gone is no failure, and neither is it if one
 * that a filter chose has ended since.
 */
static int send_signal(struct client *client, const struct cancel_request *request,
                       const struct signal_request *target)
{
    AUTO(error) err = {0};

    if (request->verbose)
        narrate(target);
    if (client_call(client, MSG_SIGNAL, target, MSG_OK, NULL, &err) == 0)
        return 0;

    bool gone = err.code == ENOENT || err.code == EALREADY;
    bool harmless = gone && !target->one_step && (!target->signal || !request->targets.count);
    if (harmless ? request->verbose : !(gone && request->quiet))
        complain(target, err.text);
    return err.code == EPERM ? EXIT_DENIED : !harmless;
}

static bool is_active(const struct job *job)
{
    return job->state == STATE_PENDING || job->state == STATE_RUNNING;
}

static bool passes_filters(const struct cancel_request *request, const struct job *job)
{
    return is_active(job) && job_filter_matches(&request->filter, job) &&
           (!request->nodes.count || strv_contains(&request->nodes, job->grant.node));
}

static int signal_matching(struct client *client, const struct cancel_request *request,
                           const struct job_list *jobs)
{
    struct signal_request target = request->how;
    int status = 0;

    vec_each (job, jobs) {
        if (passes_filters(request, job)) {
            target.job_id = job->id;
            status = worse(status, send_signal(client, request, &target));
        }
    }
    if (!target.job_id && request->verbose)
        say_error("No active jobs match ALL job filters");
    return status;
}

/* Signals a job that was named, if it also passes the filters. */
static int signal_if_matching(struct client *client, const struct cancel_request *request,
                              const struct signal_request *target, const struct job_list *jobs)
{
    vec_each (job, jobs)
        if (job->id == target->job_id && is_active(job))
            return passes_filters(request, job) ? send_signal(client, request, target) : 0;
    if (!request->quiet)
        complain(target, "Invalid job id specified\nNo pending or running job has that id.");
    return 1;
}

/* The jobs that were named, or else those that pass the filters. */
static int list_candidates(struct client *client, const struct cancel_request *request,
                           struct job_page *page, struct error *err)
{
    AUTO(job_query) query = {0};

    vec_each (target, &request->targets)
        *vec_push(&query.filter.ids) = target->job_id;
    if (!request->targets.count)
        query.filter = job_filter_copy(&request->filter);
    return client_list(client, MSG_LIST_JOBS, &query, page, err);
}

int scancel_main(int argc, char **argv)
{
    AUTO(cancel_request) request = {0};
    AUTO(client) client = client_open(NULL);
    AUTO(job_page) page = {0};
    AUTO(error) err = {0};
    int status = 0;

    if (cancel_request_parse(&request, argc, argv, &err) < 0) {
        options_complain(&err);
        return 1;
    }

    /* A plain cancel needs to know nothing about its jobs. */
    bool look_first = request.filtered || request.how.signal;
    if (look_first && list_candidates(&client, &request, &page, &err) < 0)
        return say_error("slurm_load_jobs error: %s", err.text);
    if (!request.targets.count)
        return signal_matching(&client, &request, &page.jobs);
    vec_each (target, &request.targets)
        status =
            worse(status, look_first ? signal_if_matching(&client, &request, target, &page.jobs)
                                     : send_signal(&client, &request, target));
    return status;
}
