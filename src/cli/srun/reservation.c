#include "cli/srun/reservation.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "base/str.h"
#include "cli/say.h"
#include "cli/srun/signals.h"
#include "os/host.h"
#include "os/socket.h"

enum {
    RECONNECT_MS = 100,
    END_TIMEOUT_MS = 2000,
};

struct reservation reservation_new(const struct job_options *options)
{
    return (struct reservation){options, client_open(NULL), -1};
}

void reservation_done(struct reservation *reservation)
{
    client_done(&reservation->client);
    fd_close_at(&reservation->listener_fd);
}

static int make_job(struct reservation *reservation, const char *address, struct error *err)
{
    const struct job_options *options = reservation->options;
    AUTO(submission) submission = {job_spec_copy(&options->spec), .hold = options->hold};
    AUTO(job) job = {0};

    submission.spec.srun = str_copy(address);
    if (client_submit(&reservation->client, &submission, &job, err) < 0)
        return error_wrap(err, "Unable to allocate resources");
    reservation->wait_type = MSG_WAIT;
    reservation->wait = (struct wait_request){job.id, .owner = true};
    reservation->queued = job.state == STATE_PENDING;
    if (reservation->queued && !options->quiet)
        say("job %" PRId64 " queued and waiting for resources", job.id);
    return 0;
}

static int make_step(struct reservation *reservation, const char *address, struct error *err)
{
    const struct job_options *options = reservation->options;
    const struct job_spec *spec = &options->spec;
    struct step_request request = {
        options->job_id,
        {spec->name, spec->demand, MAX(spec->time_limit_min, 0), options->exact, options->overlap,
         (char *)address},
    };
    AUTO(step) step = {0};

    if (client_add_step(&reservation->client, &request, &step, err) < 0)
        return error_wrap(err, "Unable to create step for job %" PRId64, options->job_id);
    reservation->wait_type = MSG_WAIT_STEP;
    reservation->wait = (struct wait_request){step.key.job_id, step.key.id, .owner = true};
    reservation->queued = step.state == STATE_PENDING;
    if (reservation->queued && !options->quiet)
        say("Job %" PRId64
            " step creation temporarily disabled, retrying (Requested nodes are busy)\n"
            "Its other steps hold what this one needs; --exact takes less, and --overlap shares.",
            options->job_id);
    return 0;
}

int reservation_make(struct reservation *reservation, struct error *err)
{
    AUTO_FREE char *id = host_random_id();
    AUTO_FREE char *address = str_format("@berth-srun-%s", id);

    if ((reservation->listener_fd = socket_listen(address, 0, err)) < 0)
        return -1;
    return reservation->options->job_id ? make_step(reservation, address, err)
                                        : make_job(reservation, address, err);
}

/* Anyone can connect to an abstract socket, and the caller will be given our environment. */
static int accept_supervisor(const struct reservation *reservation)
{
    AUTO_CLOSE int fd = accept4(reservation->listener_fd, NULL, NULL, SOCK_CLOEXEC);
    struct ucred peer;

    if (fd < 0 || socket_peer(fd, &peer, NULL) < 0 || (peer.uid != 0 && peer.uid != geteuid()))
        return -1;
    if (reservation->queued && !reservation->options->quiet)
        say(reservation->wait_type == MSG_WAIT ? "job %" PRId64 " has been allocated resources"
                                               : "Step created for job %" PRId64,
            reservation->wait.job_id);
    return fd_take(&fd);
}

static void give_up(const struct reservation *reservation)
{
    const struct wait_request *wait = &reservation->wait;
    bool is_step = reservation->wait_type == MSG_WAIT_STEP;
    struct signal_request cancel = {wait->job_id, is_step, wait->step_id};
    AUTO(client) client = client_open(NULL);
    AUTO(error) ignored = {0}; /* it cannot start without us in any case */

    client_call(&client, MSG_SIGNAL, &cancel, MSG_OK, NULL, &ignored);
    if (is_step)
        say("Cancelled pending step of job %" PRId64, wait->job_id);
    else
        say("Job allocation %" PRId64 " has been revoked", wait->job_id);
}

/* The controller answers only when the job or step has ended. Returns 0 if it went away instead. */
static int hear_of_early_end(struct reservation *reservation, struct error *err)
{
    bool is_job = reservation->wait_type == MSG_WAIT;
    AUTO(job) job = {0};
    AUTO(step) step = {0};
    void *reply = is_job ? (void *)&job : &step;

    if (client_receive(&reservation->client, is_job ? MSG_JOB : MSG_STEP, reply, CLIENT_TIMEOUT_MS,
                       err) < 0)
        return client_lost_touch(err) ? 0 : -1;

    const char *failure = job.failure ?: step.end.failure;
    return error_set(err, ECANCELED, "%s\n%s",
                     is_job
                         ? "Unable to allocate resources: Job/step already completing or completed"
                         : "Unable to create step: Job/step already completing or completed",
                     failure ?: "it was cancelled before it started");
}

int reservation_await(struct reservation *reservation, int signal_fd, struct error *err)
{
    struct client *client = &reservation->client;

    for (bool asked = false;; asked = client->fd >= 0) {
        if (!asked)
            client_send(client, reservation->wait_type, &reservation->wait, err);
        error_done(err);

        struct pollfd watched[] = {
            {reservation->listener_fd, POLLIN}, {signal_fd, POLLIN}, {client->fd, POLLIN}};
        poll(watched, COUNT_OF(watched), client->fd < 0 ? RECONNECT_MS : -1);

        AUTO(bitmap) signals = signals_read(signal_fd);
        if (signals_demand_end(&signals) || bitmap_has(&signals, SIGINT)) {
            give_up(reservation);
            return -1;
        }

        int fd = watched[0].revents ? accept_supervisor(reservation) : -1;
        if (fd >= 0)
            return fd;
        if (watched[2].revents && hear_of_early_end(reservation, err) < 0)
            return -1;
    }
}

void reservation_await_end(struct reservation *reservation)
{
    if (reservation->client.fd >= 0)
        poll(&(struct pollfd){reservation->client.fd, POLLIN}, 1, END_TIMEOUT_MS);
}
