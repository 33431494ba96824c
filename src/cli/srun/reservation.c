#include "cli/srun/reservation.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>

#include "base/str.h"
#include "cli/progress.h"
#include "cli/say.h"
#include "cli/srun/signals.h"
#include "os/clock.h"

enum {
    RECONNECT_MS = 100,
    END_TIMEOUT_MS = 2000,
};

struct reservation reservation_new(const struct job_options *options)
{
    return (struct reservation){options, client_open(NULL)};
}

void reservation_done(struct reservation *reservation)
{
    client_done(&reservation->client);
    free(TAKE(reservation->failure));
}

static bool is_job(const struct reservation *reservation)
{
    return !reservation->options->job_id;
}

/* Slurm's words, which tools match. */
static int refuse(const struct reservation *reservation, struct error *err)
{
    if (is_job(reservation))
        return error_wrap(err, "Unable to allocate resources");
    return error_wrap(err, "Unable to create step for job %" PRId64, reservation->options->job_id);
}

static bool tells_of_waiting(const struct reservation *reservation)
{
    const struct job_options *options = reservation->options;

    return reservation->queued && !options->quiet && options->immediate_s != 1;
}

static int make_job(struct reservation *reservation, const char *address, struct error *err)
{
    const struct job_options *options = reservation->options;
    AUTO(submission) submission = {job_spec_copy(&options->spec), .hold = options->hold};
    AUTO(job) job = {0};

    submission.spec.kind = JOB_SRUN;
    submission.spec.srun = str_copy(address);
    if (client_submit(&reservation->client, &submission, &job, err) < 0)
        return -1;
    reservation->wait_type = MSG_WAIT;
    reservation->wait = (struct wait_request){job.id, .owner = true};
    reservation->queued = job.state == STATE_PENDING;
    if (tells_of_waiting(reservation) && options->hold)
        say("Job is in held state, pending scheduler release");
    if (tells_of_waiting(reservation))
        say("job %" PRId64 " queued and waiting for resources", job.id);
    return 0;
}

static bool is_told_to_stop(void)
{
    sigset_t pending;

    sigpending(&pending);
    return sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM) ||
           sigismember(&pending, SIGHUP);
}

/* A running job must not fail because the controller cannot write for a while. */
static int add_step(struct reservation *reservation, const struct step_request *request,
                    struct step *step, struct error *err)
{
    for (int tries = 0; client_add_step(&reservation->client, request, step, err) < 0; tries++) {
        if (err->code != EROFS || reservation->options->immediate_s || is_told_to_stop())
            return -1;
        if (tries == 0)
            say("Job %" PRId64 " step creation temporarily disabled, retrying\n%s", request->job_id,
                err->text);
        clock_sleep(RECONNECT_MS);
    }
    return 0;
}

static int make_step(struct reservation *reservation, const char *address, struct error *err)
{
    const struct job_options *options = reservation->options;
    const struct job_spec *spec = &options->spec;
    /* What such a step starts must find all of the job's resources, and leave them free. */
    bool holds_nothing = options->external_launcher || options->interactive;
    struct step_request request = {
        options->job_id,
        {spec->name, spec->demand, MAX(spec->time_limit_min, 0), options->exact && !holds_nothing,
         options->overlap || holds_nothing, (char *)address},
    };
    AUTO(step) step = {0};

    if (add_step(reservation, &request, &step, err) < 0)
        return -1;
    reservation->wait_type = MSG_WAIT_STEP;
    reservation->wait = (struct wait_request){step.key.job_id, step.key.id, .owner = true};
    reservation->queued = step.state == STATE_PENDING;
    if (tells_of_waiting(reservation))
        say("Job %" PRId64
            " step creation temporarily disabled, retrying (Requested nodes are busy)\n"
            "Its other steps hold what this one needs; --exact takes less, and --overlap shares.",
            options->job_id);
    return 0;
}

int reservation_make(struct reservation *reservation, const struct contact *contact,
                     struct error *err)
{
    AUTO_FREE char *address = contact_format(contact);
    int64_t immediate_s = reservation->options->immediate_s;

    if ((is_job(reservation) ? make_job : make_step)(reservation, address, err) < 0)
        return refuse(reservation, err);
    reservation->ask_ms = clock_steady_ms();
    if (reservation->queued && immediate_s)
        reservation->give_up_ms = clock_steady_ms() + immediate_s * 1000;
    return 0;
}

void reservation_watch(struct reservation *reservation, struct poll_set *set)
{
    struct client *client = &reservation->client;
    AUTO(error) ignored = {0};

    if (reservation->has_ended)
        return;
    if (clock_until(reservation->ask_ms) == 0) {
        bool asked = client_send(client, reservation->wait_type, &reservation->wait, &ignored) == 0;

        reservation->ask_ms = asked ? 0 : clock_steady_ms() + RECONNECT_MS;
    }
    poll_set_add(set, (struct pollfd){client->fd, POLLIN});
    poll_set_limit(set, clock_until(reservation->ask_ms));
}

void reservation_hear(struct reservation *reservation, const struct poll_set *set)
{
    AUTO(job) job = {0};
    AUTO(step) step = {0};
    AUTO(error) err = {0};

    if (!poll_set_events(set, reservation->client.fd))
        return;
    if (client_receive(&reservation->client, is_job(reservation) ? MSG_JOB : MSG_STEP,
                       is_job(reservation) ? (void *)&job : &step, CLIENT_TIMEOUT_MS, &err) < 0 &&
        (client_lost_touch(&err) || err.code == EPERM)) {
        reservation->ask_ms = clock_steady_ms() + RECONNECT_MS;
        return;
    }
    reservation->has_ended = true; /* any other refusal says that it is over, or forgotten */
    reservation->failure = str_copy(job.failure ?: step.end.failure);
}

/*
 * A step is cancelled by our hanging up. To name it would be wrong in an array's last task, whose
 * id is that of the whole array.
 */
static void cancel(const struct reservation *reservation)
{
    struct signal_request request = {{reservation->wait.job_id}};
    AUTO(client) client = client_open(NULL);
    AUTO(error) ignored = {0}; /* it cannot start without us in any case */

    if (is_job(reservation))
        client_call(&client, MSG_SIGNAL, &request, MSG_OK, NULL, &ignored);
}

static int give_up(const struct reservation *reservation)
{
    cancel(reservation);
    if (is_job(reservation))
        say("Job allocation %" PRId64 " has been revoked", reservation->wait.job_id);
    else
        say("Cancelled pending step of job %" PRId64, reservation->wait.job_id);
    return -1;
}

/* That no node has called proves nothing: a Prolog may be running. */
static bool has_started(const struct reservation *reservation)
{
    int64_t job_id = reservation->wait.job_id;
    struct job_query query = {.filter.ids = {&job_id, 1}, .with_steps = !is_job(reservation)};
    AUTO(client) client = client_open(NULL);
    AUTO(job_page) page = {0};
    AUTO(error) ignored = {0};

    client_list(&client, MSG_LIST_JOBS, &query, &page, &ignored);
    vec_each (step, &page.steps)
        if (step->key.job_id == job_id && step->key.id == reservation->wait.step_id &&
            step->state == STATE_RUNNING)
            return true;
    return is_job(reservation) && page.jobs.count && page.jobs.items[0].start_ms;
}

static int keep_deadline(struct reservation *reservation, struct error *err)
{
    if (clock_until(reservation->give_up_ms) != 0)
        return 0;
    reservation->give_up_ms = 0;
    if (has_started(reservation))
        return 0;
    cancel(reservation);
    error_fill(err, ETIME, "Requested nodes are busy");
    return refuse(reservation, err);
}

static int end_early(const struct reservation *reservation, const char *failure, struct error *err)
{
    if (!failure && !reservation->options->quiet)
        say("%s has been cancelled", is_job(reservation) ? "Job" : "Job step");
    error_fill(err, ECANCELED, "Job/step already completing or completed%s%s", failure ? "\n" : "",
               failure ?: "");
    return refuse(reservation, err);
}

/* Returns one that has gone, if there is any. */
static const struct part *hear_parts(struct parts *parts, const struct poll_set *set)
{
    vec_each (part, parts) {
        for (bool more = poll_set_events(set, part->link.fd); more;) {
            AUTO(message) message = {0};

            more = part_receive(part, &message);
        }
        if (part->link.fd < 0)
            return part;
    }
    return NULL;
}

static int await_turn(struct reservation *reservation, struct door *door, int signal_fd,
                      struct parts *parts, struct progress *progress, struct error *err)
{
    AUTO(poll_set) set = {0};

    poll_set_limit(&set, is_job(reservation)
                             ? progress_show_job(progress, reservation->wait.job_id)
                             : progress_show(progress, "waiting for the job's other steps"));
    poll_set_add(&set, (struct pollfd){signal_fd, POLLIN});
    poll_set_limit(&set, clock_until(reservation->give_up_ms));
    reservation_watch(reservation, &set);
    door_watch(door, &set);
    parts_watch(parts, &set);
    poll_set_wait(&set);
    progress_clear(progress);

    AUTO(bitmap) signals = signals_read(signal_fd);
    if (signals_demand_end(&signals) || bitmap_has(&signals, SIGINT))
        return give_up(reservation);

    const struct part *gone = hear_parts(parts, &set);
    reservation_hear(reservation, &set);
    /* A node is also stopped when another fails, and then only the controller knows why. */
    if (gone && !gone->end.failure)
        reservation_await_end(reservation);
    if (gone || reservation->has_ended)
        return end_early(reservation, reservation->failure ?: gone ? gone->end.failure : NULL, err);
    return door_answer(door, &set, parts, err) ?: keep_deadline(reservation, err);
}

int reservation_await(struct reservation *reservation, struct door *door, int signal_fd,
                      struct parts *parts, struct error *err)
{
    AUTO(progress) progress = progress_start(tells_of_waiting(reservation));

    while (!parts_settle(parts))
        if (await_turn(reservation, door, signal_fd, parts, &progress, err) < 0)
            return -1;
    door_shut(door);
    if (parts_check(parts, err) < 0)
        return refuse(reservation, err);
    if (tells_of_waiting(reservation))
        say(is_job(reservation) ? "job %" PRId64 " has been allocated resources"
                                : "Step created for job %" PRId64,
            reservation->wait.job_id);
    return 0;
}

void reservation_await_end(struct reservation *reservation)
{
    AUTO(poll_set) set = {0};

    if (reservation->has_ended || reservation->ask_ms)
        return;
    poll_set_limit(&set, END_TIMEOUT_MS);
    reservation_watch(reservation, &set);
    poll_set_wait(&set);
    reservation_hear(reservation, &set);
}
