#include "client/client.h"

#include <errno.h>
#include <fcntl.h>

#include "base/str.h"
#include "os/clock.h"
#include "os/host.h"
#include "os/layout.h"
#include "os/socket.h"
#include "proto/frame.h"

/* Tools match these. */
#define NO_CONTACT "Unable to contact slurm controller (connect failure)"
#define TIMED_OUT "Socket timed out on send/recv operation"

enum {
    RETRY_PAUSE_MS = 100,
};

struct client client_open(const char *run_dir)
{
    AUTO_FREE char *found = run_dir ? NULL : layout_find_run_dir();

    return (struct client){str_format("%s/" LAYOUT_SOCKET_NAME, run_dir ?: found), -1,
                           .patience_ms = REPLY_TIMEOUT_MS};
}

void client_done(struct client *client)
{
    fd_close_at(&client->fd);
    free(TAKE(client->socket));
}

bool client_lost_touch(const struct error *err)
{
    return err->code == ECONNREFUSED || err->code == ECONNRESET || err->code == ETIMEDOUT;
}

static int connect_controller(struct client *client, struct error *err)
{
    if ((client->fd = socket_connect(client->socket, CLIENT_TIMEOUT_MS, err)) >= 0)
        return 0;
    return error_set(err, ECONNREFUSED, NO_CONTACT "\n%s\n%s", err->text,
                     err->code == EACCES
                         ? "That cluster is another user's own, or its directory is closed to you."
                         : "Start the cluster with `berth up`, or select a running one with "
                           "`eval \"$(berth env --dir DIR)\"`.");
}

/*
 * Puts a failure of the connection in Slurm's words, and leaves a refusal as it is. On a joined
 * host the agent tells of its own connection's with the same codes.
 */
static int fail(struct client *client, struct error *err)
{
    bool timed_out = err->code == ETIMEDOUT;

    if (!timed_out && !client_lost_touch(err))
        return -1;
    fd_close_at(&client->fd);
    return error_set(err, timed_out ? ETIMEDOUT : err->code, "%s\n%s: %s",
                     timed_out ? TIMED_OUT : NO_CONTACT, client->socket, err->text);
}

static int send_request(const struct client *client, enum message_type type, const void *request,
                        struct error *err)
{
    AUTO(buf) text = {0};

    if (!client->is_anonymous)
        return frame_send(client->fd, type, request, err);
    message_encode(&text, type, request);
    return frame_send(client->fd, MSG_ANONYMOUS, &(struct wrapping){text.data}, err);
}

int client_send(struct client *client, enum message_type type, const void *request,
                struct error *err)
{
    if (client->fd < 0 && connect_controller(client, err) < 0)
        return -1;
    if (send_request(client, type, request, err) == 0)
        return 0;
    if (err->code == EAGAIN) /* the socket's own time-out; in an answer it would be a refusal */
        err->code = ETIMEDOUT;
    else if (err->code == ECONNRESET) /* if we were turned away, the reason is there to be read */
        frame_expect(client->fd, MSG_ERROR, NULL, 0, err);
    return fail(client, err);
}

int client_receive(struct client *client, enum message_type type, void *reply, int timeout_ms,
                   struct error *err)
{
    return frame_expect(client->fd, type, reply, timeout_ms, err) < 0 ? fail(client, err) : 0;
}

int client_call(struct client *client, enum message_type type, const void *request,
                enum message_type reply_type, void *reply, struct error *err)
{
    if (client_send(client, type, request, err) < 0)
        return -1;
    return client_receive(client, reply_type, reply, client->patience_ms, err);
}

/* After a connection broke with a request on it: asks again until the controller is back. */
static int call_again(struct client *client, enum message_type type, const void *request,
                      enum message_type reply_type, void *reply, struct error *err)
{
    int64_t deadline_ms = clock_steady_ms() + CLIENT_TIMEOUT_MS;

    while (client_call(client, type, request, reply_type, reply, err) < 0) {
        if (!client_lost_touch(err))
            return -1;
        if (clock_until(deadline_ms) == 0)
            return error_hint(err, "The request may have been accepted before the controller went "
                                   "away; look with squeue once it is back.");
        clock_sleep(RETRY_PAUSE_MS);
    }
    return 0;
}

static bool may_have_arrived(const struct error *err)
{
    return client_lost_touch(err) && err->code != ECONNREFUSED;
}

int client_submit(struct client *client, struct submission *submission, struct job *job,
                  struct error *err)
{
    str_move(&submission->spec.token, host_random_id());

    bool is_sent = client_send(client, MSG_SUBMIT, submission, err) == 0;
    /* To hang up on a controller that is only slow would cancel an srun's or salloc's job. */
    AUTO_CLOSE int kept_fd __attribute__((unused)) = fcntl(client->fd, F_DUPFD_CLOEXEC, 0);

    if (is_sent && client_receive(client, MSG_JOB, job, client->patience_ms, err) == 0)
        return 0;
    submission->retry = true;
    return may_have_arrived(err) ? call_again(client, MSG_SUBMIT, submission, MSG_JOB, job, err)
                                 : -1;
}

int client_add_step(struct client *client, const struct step_request *request, struct step *step,
                    struct error *err)
{
    /* A running job outlives its controller, so its next srun waits for a restart too. */
    return call_again(client, MSG_ADD_STEP, request, MSG_STEP, step, err);
}

int client_wait(struct client *client, int64_t job_id, struct job *job, struct error *err)
{
    while (client_send(client, MSG_WAIT, &(struct wait_request){.job_id = job_id}, err) < 0 ||
           client_receive(client, MSG_JOB, job, -1, err) < 0) {
        if (!client_lost_touch(err))
            return -1;
        clock_sleep(RETRY_PAUSE_MS);
    }
    return 0;
}

int client_read(struct client *client, enum message_type type, const struct job_query *query,
                struct page_reader reader, struct error *err)
{
    struct job_query next = *query;

    if (client_send(client, type, &next, err) < 0)
        return -1;
    for (bool more = true; more;) {
        AUTO(packed_page) page = {0};

        if (client_receive(client, MSG_JOB_PAGE, &page, client->patience_ms, err) < 0)
            return -1;
        more = page.has_more;
        next.from = page.next;
        /* The controller packs the next page while this one is read. */
        if ((more && client_send(client, type, &next, err) < 0) ||
            page_read(&page, reader, err) < 0)
            return -1;
    }
    return 0;
}

int client_list(struct client *client, enum message_type type, const struct job_query *query,
                struct job_page *all, struct error *err)
{
    return client_read(client, type, query, page_gather(all), err);
}
