/* `scancel`: cancels or signals jobs and steps. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/str.h"
#include "cli/clusters.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/say.h"
#include "cli/scancel/request.h"

enum {
    EXIT_DENIED = 210, /* as in Slurm */
    LANES = 64,
};

/* An answer waits for a commit, and requests that are under way together share one. */
struct lane {
    struct client client;
    struct signal_request signal;
    struct error error;
};

struct canceller {
    struct cancel_request request;
    struct client client;
    struct job_page candidates;
    struct lane lanes[LANES];
    size_t busy_lanes;
    int status;
};

static void canceller_done(struct canceller *canceller)
{
    cancel_request_done(&canceller->request);
    client_done(&canceller->client);
    job_page_done(&canceller->candidates);
    for (struct lane *lane = canceller->lanes; lane < canceller->lanes + LANES; lane++)
        if (lane->client.socket)
            client_done(&lane->client);
}

static char *id_of(const struct signal_request *signal)
{
    AUTO_FREE char *job = job_ref_format(&signal->job);
    AUTO_FREE char *step = step_id_format(signal->step_id);

    return signal->one_step ? str_format("%s.%s", job, step) : TAKE(job);
}

static void narrate(const struct signal_request *signal)
{
    AUTO_FREE char *id = id_of(signal);
    const char *part = signal->full ? "full " : signal->batch ? "batch " : "";
    const char *noun = signal->one_step ? "step" : "job";

    if (!signal->signal)
        say("Terminating %s%s %s", part, noun, id);
    else
        say("Signal %" PRId64 " to %s%s %s", signal->signal, part, noun, id);
}

static void complain(const struct signal_request *signal, const char *text)
{
    AUTO_FREE char *id = id_of(signal);

    say_error("Kill job error on job %sid %s: %s", signal->one_step ? "step " : "", id, text);
}

/*
 * To cancel a job that is gone is no failure, and neither is it if one that a filter chose has
 * ended since.
 */
static void report(struct canceller *canceller, const struct signal_request *signal,
                   const struct error *err)
{
    const struct cancel_request *request = &canceller->request;

    if (request->verbose)
        narrate(signal);
    if (!err->text)
        return;

    bool gone = err->code == ENOENT || err->code == EALREADY;
    bool harmless = gone && !signal->one_step && (!signal->signal || !request->targets.count);
    if (harmless ? request->verbose : !(gone && request->quiet))
        complain(signal, err->text);
    canceller->status = MAX(canceller->status, err->code == EPERM ? EXIT_DENIED : !harmless);
}

static void send_signal(struct canceller *canceller, const struct signal_request *signal)
{
    AUTO(error) err = {0};

    client_call(&canceller->client, MSG_SIGNAL, signal, MSG_OK, NULL, &err);
    report(canceller, signal, &err);
}

static void await_lanes(struct canceller *canceller)
{
    for (size_t i = 0; i < canceller->busy_lanes; i++) {
        struct lane *lane = &canceller->lanes[i];
        AUTO(signal_request) signal = TAKE(lane->signal);
        AUTO(error) err = TAKE(lane->error);

        if (!err.text)
            client_receive(&lane->client, MSG_OK, NULL, lane->client.patience_ms, &err);
        if (err.code == ECONNREFUSED) /* the user may have no more connections */
            send_signal(canceller, &signal);
        else
            report(canceller, &signal, &err);
    }
    canceller->busy_lanes = 0;
}

/* Takes the signal. */
static void send_on_a_lane(struct canceller *canceller, struct signal_request *signal)
{
    if (canceller->busy_lanes == LANES)
        await_lanes(canceller);

    struct lane *lane = &canceller->lanes[canceller->busy_lanes++];
    if (!lane->client.socket)
        lane->client = client_open(NULL);
    lane->signal = TAKE(*signal);
    client_send(&lane->client, MSG_SIGNAL, &lane->signal, &lane->error);
}

/* The end of the input is a no. */
static bool is_confirmed(const struct signal_request *signal, const struct job *job)
{
    AUTO_FREE char *id = id_of(signal);
    AUTO_FREE char *name = str_printable(job->spec.name);
    AUTO_FREE char *answer = NULL;
    size_t capacity = 0;

    do {
        printf("%s %s_id=%s name=%s partition=%s [y/n]? ", signal->signal ? "Signal" : "Cancel",
               signal->one_step ? "step" : "job", id, name, job_partition(job));
        fflush(stdout);
        if (getline(&answer, &capacity, stdin) < 0)
            return false;
    } while (!*answer || !strchr("yYnN", *answer));
    return *answer == 'y' || *answer == 'Y';
}

/* Fills `part` with what `whole` names of this job's record, if it names any. An id of 0 names all.
 */
static bool find_part(const struct job_ref *whole, const struct job *job, struct job_ref *part)
{
    *part = job_ref_of(job);
    if (!whole->tasks.count)
        return !whole->id || whole->id == job->id || whole->id == job->array.id;

    AUTO(spans) all = TAKE(part->tasks);
    part->tasks = spans_take(&all, &whole->tasks);
    return whole->id == job->array.id && part->tasks.count;
}

/* One that is being requeued is. */
static bool is_active(const struct job *job)
{
    return !state_is_final(job->state == STATE_COMPLETING ? job->outcome : job->state);
}

static bool names_active_job(const struct canceller *canceller, const struct job_ref *ref)
{
    vec_each (job, &canceller->candidates.jobs) {
        AUTO(job_ref) part = {0};

        if (is_active(job) && find_part(ref, job, &part))
            return true;
    }
    return false;
}

/* Signals each job that `scope` names and the filters admit. Returns whether there was any. */
static bool signal_matching(struct canceller *canceller, const struct signal_request *scope)
{
    bool found = false, among_pending = true;

    vec_each (job, &canceller->candidates.jobs) {
        AUTO(signal_request) signal = signal_request_copy(scope);

        job_ref_done(&signal.job);
        if (!is_active(job) || !cancel_request_admits(&canceller->request, job) ||
            !find_part(&scope->job, job, &signal.job))
            continue;
        found = true;
        if (job->state != STATE_PENDING && TAKE(among_pending))
            await_lanes(canceller); /* see compare_jobs() */
        if (!canceller->request.interactive)
            send_on_a_lane(canceller, &signal);
        else if (is_confirmed(&signal, job))
            send_signal(canceller, &signal);
    }
    await_lanes(canceller);
    return found;
}

/* Whether each job has to be judged by itself. */
static bool picks(const struct cancel_request *request)
{
    return cancel_request_has_filters(request) || request->interactive;
}

/* A plain cancel needs to know nothing about its jobs. */
static bool looks_first(const struct cancel_request *request)
{
    return picks(request) || request->how.signal;
}

static void signal_target(struct canceller *canceller, const struct signal_request *target)
{
    const struct cancel_request *request = &canceller->request;

    if (looks_first(request) && !names_active_job(canceller, &target->job)) {
        if (!request->quiet)
            complain(target, "Invalid job id specified\nNo pending or running job has that id.");
        canceller->status = MAX(canceller->status, 1);
    } else if (picks(request)) {
        signal_matching(canceller, target);
    } else {
        send_signal(canceller, target);
    }
}

/* Pending jobs go first, or they would start on what the others give up. */
static int compare_jobs(const void *a, const void *b)
{
    const struct job *one = a, *other = b;
    int by_state = (one->state != STATE_PENDING) - (other->state != STATE_PENDING);

    return by_state ?: (one->id > other->id) - (one->id < other->id);
}

/* The jobs that were named, or else those that may pass the filters. */
static int list_candidates(struct canceller *canceller, struct error *err)
{
    const struct cancel_request *request = &canceller->request;
    AUTO(job_query) query = {0};

    vec_each (target, &request->targets)
        *vec_push(&query.filter.ids) = target->job.id;
    if (!request->targets.count)
        query.filter = job_filter_copy(&request->filter);
    if (client_list(&canceller->client, MSG_LIST_JOBS, &query, &canceller->candidates, err) < 0)
        return error_wrap(err, "slurm_load_jobs error");
    vec_sort(&canceller->candidates.jobs, compare_jobs);
    return 0;
}

int scancel_main(int argc, char **argv)
{
    AUTO(canceller) canceller = {.client = client_open(NULL)};
    struct cancel_request *request = &canceller.request;
    AUTO(error) err = {0};

    if (cancel_request_parse(request, argc, argv, &err) < 0) {
        options_complain(&err);
        return 1;
    }
    if (clusters_confirm(&canceller.client, &request->clusters, &err) < 0 ||
        (looks_first(request) && list_candidates(&canceller, &err) < 0))
        return say_error("%s", err.text);
    vec_each (target, &request->targets)
        signal_target(&canceller, target);
    if (!request->targets.count && !signal_matching(&canceller, &request->how) && request->verbose)
        say_error("No active jobs match ALL job filters");
    return canceller.status;
}
