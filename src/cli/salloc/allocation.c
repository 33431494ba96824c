#include "cli/salloc/allocation.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "base/str.h"
#include "cli/progress.h"
#include "cli/say.h"
#include "os/clock.h"
#include "os/poll_set.h"

enum {
    RECONNECT_MS = 100,
    BELL_AFTER_MS = 10 * 1000,
};

enum news {
    NEWS_JOB,
    NEWS_SIGNAL,
    NEWS_DEADLINE,
    NEWS_REFUSAL,
};

struct allocation allocation_new(const struct job_options *options)
{
    return (struct allocation){options, client_open(NULL)};
}

void allocation_done(struct allocation *allocation)
{
    client_done(&allocation->client);
    job_done(&allocation->job);
}

int allocation_refused(const char *why)
{
    return job_options_fail("Job submit/allocate failed: %s", why);
}

/* `format` has the job's id in it. */
#define inform(allocation, format) \
    ((allocation)->options->quiet ? (void)0 : say(format, (allocation)->job.id))

static int hear(struct allocation *allocation, struct error *err)
{
    AUTO(job) job = {0};
    int result = client_receive(&allocation->client, MSG_JOB, &job, CLIENT_TIMEOUT_MS, err);

    allocation->has_asked = false;
    if (result < 0)
        return -1;
    job_done(&allocation->job);
    allocation->job = TAKE(job);
    return 0;
}

static enum news await(struct allocation *allocation, bool for_start, int signal_fd,
                       int64_t deadline_ms, struct error *err)
{
    struct wait_request wait = {allocation->job.id, .for_start = for_start, .owner = for_start};
    struct client *client = &allocation->client;
    AUTO(progress) progress = progress_start(for_start && !allocation->options->quiet);

    while (clock_until(deadline_ms)) {
        AUTO(poll_set) set = {0};

        if (!allocation->has_asked)
            allocation->has_asked = client_send(client, MSG_WAIT, &wait, err) == 0;
        poll_set_limit(&set, progress_show_job(&progress, wait.job_id));
        poll_set_limit(&set, allocation->has_asked ? clock_until(deadline_ms) : RECONNECT_MS);
        poll_set_add(&set, (struct pollfd){signal_fd, POLLIN});
        poll_set_add(&set, (struct pollfd){client->fd, POLLIN});
        poll_set_wait(&set);

        bool has_answer = poll_set_events(&set, client->fd);
        if (has_answer && hear(allocation, err) == 0)
            return NEWS_JOB;
        if (has_answer && !client_lost_touch(err))
            return NEWS_REFUSAL;
        if (poll_set_events(&set, signal_fd))
            return NEWS_SIGNAL;
    }
    return NEWS_DEADLINE;
}

static void withdraw(const struct allocation *allocation)
{
    AUTO(client) client = client_open(NULL);
    AUTO(error) err = {0};
    struct signal_request cancel = {{allocation->job.id}};

    if (client_call(&client, MSG_SIGNAL, &cancel, MSG_OK, NULL, &err) < 0 &&
        client_lost_touch(&err))
        say_error("%s\nCancel the job with `scancel %" PRId64 "`.", err.text, allocation->job.id);
    else
        inform(allocation, "Job allocation %" PRId64 " has been revoked.");
}

static int give_up_waiting(const struct allocation *allocation, const char *why)
{
    say_error("Unable to allocate resources: %s", why);
    withdraw(allocation);
    return job_options_immediate_status();
}

static int report_early_end(const struct allocation *allocation)
{
    const struct job *job = &allocation->job;
    AUTO_FREE char *why = str_format("Job/step already completing or completed%s%s",
                                     job->failure ? "\n" : "", job->failure ?: "");

    if (!job->failure && !allocation->options->quiet)
        say("Job has been cancelled");
    inform(allocation, "Job allocation %" PRId64 " has been revoked.");
    return allocation_refused(why);
}

static int await_start(struct allocation *allocation, int signal_fd, int64_t deadline_ms)
{
    AUTO(error) err = {0};

    switch (await(allocation, true, signal_fd, deadline_ms, &err)) {
    case NEWS_JOB:
        return allocation->job.state == STATE_RUNNING || allocation->job.state == STATE_SUSPENDED
                   ? 0
                   : report_early_end(allocation);
    case NEWS_SIGNAL:
        withdraw(allocation);
        say("Job aborted due to signal");
        return 1;
    case NEWS_DEADLINE:
        return give_up_waiting(allocation, "Connection timed out");
    default:
        return allocation_refused(err.text);
    }
}

static int submit(struct allocation *allocation, struct error *err)
{
    const struct job_options *options = allocation->options;
    AUTO(submission) submission = {job_spec_copy(&options->spec), .hold = options->hold};

    return client_submit(&allocation->client, &submission, &allocation->job, err);
}

static void ring(const struct job_options *options, int64_t waited_ms)
{
    if ((options->bell || waited_ms > BELL_AFTER_MS) && !options->no_bell && isatty(STDOUT_FILENO))
        dprintf(STDOUT_FILENO, "\a");
}

int allocation_obtain(struct allocation *allocation, int signal_fd)
{
    int64_t patience_s = allocation->options->immediate_s, start_ms = clock_steady_ms();
    AUTO(error) err = {0};

    if (submit(allocation, &err) < 0)
        return allocation_refused(err.text);

    bool queued = allocation->job.state == STATE_PENDING;
    if (queued && patience_s == 1)
        return give_up_waiting(allocation, "Requested nodes are busy");
    if (queued) {
        inform(allocation, "Pending job allocation %" PRId64);
        inform(allocation, "job %" PRId64 " queued and waiting for resources");
    }

    int status =
        await_start(allocation, signal_fd, queued && patience_s ? start_ms + patience_s * 1000 : 0);
    if (status)
        return status;
    if (queued)
        inform(allocation, "job %" PRId64 " has been allocated resources");
    inform(allocation, "Granted job allocation %" PRId64);
    ring(allocation->options, clock_steady_ms() - start_ms);
    return 0;
}

void allocation_watch(struct allocation *allocation, int signal_fd)
{
    const struct job *job = &allocation->job;
    AUTO(error) err = {0};

    if (allocation->has_ended) {
        poll(&(struct pollfd){signal_fd, POLLIN}, 1, -1);
        return;
    }
    /* A refusal means that the job has ended so long ago that it is forgotten. */
    if (await(allocation, false, signal_fd, 0, &err) == NEWS_SIGNAL)
        return;
    allocation->has_ended = true;
    if (job->state == STATE_TIMEOUT)
        inform(allocation,
               "Job %" PRId64 " has exceeded its time limit and its allocation has been revoked.");
    else
        inform(allocation, "Job allocation %" PRId64 " has been revoked.");
    if (job->failure)
        say_error("%s", job->failure);
}

void allocation_release(struct allocation *allocation, struct exit_status exit, int signal_fd)
{
    struct job_finish finish = {allocation->job.id, exit};
    AUTO(error) err = {0};

    if (allocation->has_ended)
        return;
    inform(allocation, "Relinquishing job allocation %" PRId64);
    fd_close_at(&allocation->client.fd);
    for (int tries = 0;
         client_call(&allocation->client, MSG_FINISH_JOB, &finish, MSG_OK, NULL, &err) < 0 &&
         (client_lost_touch(&err) || err.code == EROFS);
         tries++) {
        if (tries == 0)
            inform(allocation, "waiting for the controller, which still has job %" PRId64);
        if (poll(&(struct pollfd){signal_fd, POLLIN}, 1, RECONNECT_MS) > 0) {
            say_error("Release the job with `scancel %" PRId64 "`.", finish.job_id);
            return;
        }
    }
}
