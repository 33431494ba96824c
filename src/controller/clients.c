#include "controller/clients.h"

#include <errno.h>
#include <unistd.h>

#include "base/log.h"
#include "controller/gate.h"
#include "controller/requests.h"
#include "os/socket.h"
#include "proto/frame.h"

struct client {
    struct clients *clients;
    int64_t id;
    struct caller caller;
    uv_pipe_t pipe;
    struct buf received;
    bool busy; /* from taking a request until its answer has been written */
    uv_write_t write;
    struct buf answer;
    enum message_type waiting; /* WAIT or WAIT_STEP while it is, else OK */
    struct wait_request wait;
};

struct clients {
    struct controller *controller;
    uv_pipe_t listener;
    VEC(struct client *) all;
    int64_t last_id;
    char chunk[1 << 16];
};

static struct client *find(const struct clients *clients, int64_t id)
{
    /* From the end: it is mostly the newest that have something in hand. */
    for (size_t i = clients->all.count; i > 0; i--)
        if (clients->all.items[i - 1]->id == id)
            return clients->all.items[i - 1];
    return NULL;
}

static void client_free(struct client *client)
{
    ints_done(&client->caller.groups);
    buf_done(&client->received);
    buf_done(&client->answer);
    free(client);
}

static void on_closed(uv_handle_t *pipe)
{
    client_free(pipe->data);
}

static void drop(struct client *client)
{
    struct clients *clients = client->clients;

    if (uv_is_closing((uv_handle_t *)&client->pipe))
        return;
    for (size_t i = clients->all.count; i > 0; i--)
        if (clients->all.items[i - 1] == client)
            vec_remove(&clients->all, i - 1);
    uv_close((uv_handle_t *)&client->pipe, on_closed);
    if (client->waiting && client->wait.owner)
        requests_abandon(clients->controller, client->caller, client->waiting, &client->wait);
}

static void take_request(struct client *client)
{
    AUTO(message) request = {0};
    AUTO(error) err = {0};
    int taken = frame_take(&client->received, &request, &err);

    client->busy = taken != 0;
    if (taken > 0)
        requests_handle(client->clients->controller, client->id, client->caller, &request);
    if (taken < 0) {
        buf_done(&client->received);
        clients_refuse(client->clients, client->id, &err);
    }
}

static void on_allocate(uv_handle_t *pipe, size_t suggested, uv_buf_t *chunk)
{
    struct clients *clients = ((struct client *)pipe->data)->clients;

    (void)suggested;
    *chunk = uv_buf_init(clients->chunk, sizeof clients->chunk);
}

static void on_read(uv_stream_t *pipe, ssize_t length, const uv_buf_t *chunk)
{
    struct client *client = pipe->data;

    if (length < 0 || client->received.length > MESSAGE_MAX_BYTES) {
        drop(client);
        return;
    }
    buf_add(&client->received, chunk->base, (size_t)length);
    if (!client->busy)
        take_request(client);
}

static void on_written(uv_write_t *write, int status)
{
    struct client *client = write->handle->data;

    buf_done(&client->answer);
    if (status < 0)
        drop(client);
    else if (!uv_is_closing((uv_handle_t *)&client->pipe))
        take_request(client);
}

static void write_answer(void *owner, int64_t id, struct message *message)
{
    struct client *client = find(owner, id);

    if (!client)
        return;
    frame_encode(&client->answer, message->type, message->body);

    uv_buf_t bytes = {client->answer.data, client->answer.length};
    if (uv_write(&client->write, (uv_stream_t *)&client->pipe, &bytes, 1, on_written) < 0)
        drop(client);
}

void clients_answer(struct clients *clients, int64_t id, struct message message)
{
    gate_send(clients->controller->gate, (struct outgoing){write_answer, clients, id, message});
}

void clients_refuse(struct clients *clients, int64_t id, const struct error *err)
{
    clients_answer(clients, id, message_copy(MSG_ERROR, &(struct refusal){err->code, err->text}));
}

void clients_wait(struct clients *clients, int64_t id, enum message_type type,
                  const struct wait_request *request)
{
    struct client *client = find(clients, id);

    client->waiting = type;
    client->wait = *request;
}

static void end_wait(struct client *client, enum message_type type, const void *body)
{
    client->waiting = MSG_OK;
    clients_answer(client->clients, client->id, message_copy(type, body));
}

void clients_job_ended(struct clients *clients, const struct job *job)
{
    vec_each (client, &clients->all)
        if ((*client)->waiting == MSG_WAIT && (*client)->wait.job_id == job->id)
            end_wait(*client, MSG_JOB, job);
}

void clients_step_ended(struct clients *clients, const struct step *step)
{
    const struct job *job = core_job(clients->controller->core, step->key.job_id, NULL);

    vec_each (client, &clients->all) {
        const struct wait_request *wait = &(*client)->wait;

        if (wait->job_id != step->key.job_id || wait->step_id != step->key.id)
            continue;
        if ((*client)->waiting == MSG_WAIT_STEP)
            end_wait(*client, MSG_STEP, step);
        else if ((*client)->waiting == MSG_WAIT && wait->owner)
            end_wait(*client, MSG_JOB, job); /* srun does not wait for the Epilog */
    }
}

static void on_connection(uv_stream_t *listener, int status)
{
    struct clients *clients = listener->data;
    struct ucred peer;
    int fd;

    if (status < 0) {
        log_warning("cannot accept a client: %s", uv_strerror(status));
        return;
    }

    struct client *client = mem_zeroed(sizeof *client);
    *client = (struct client){clients, ++clients->last_id};
    uv_pipe_init(listener->loop, &client->pipe, false);
    client->pipe.data = client;
    *vec_push(&clients->all) = client;
    if (uv_accept(listener, (uv_stream_t *)&client->pipe) < 0 ||
        uv_fileno((uv_handle_t *)&client->pipe, &fd) < 0 || socket_peer(fd, &peer, NULL) < 0) {
        drop(client);
        return;
    }
    client->caller = (struct caller){peer.uid, peer.gid, socket_peer_groups(fd)};
    uv_read_start((uv_stream_t *)&client->pipe, on_allocate, on_read);
}

struct clients *clients_new(struct controller *controller, struct error *err)
{
    int fd = socket_listen(controller->layout.client_socket, 0666, err);

    if (fd < 0)
        return NULL;

    struct clients *clients = mem_zeroed(sizeof *clients);
    clients->controller = controller;
    uv_pipe_init(&controller->loop.uv, &clients->listener, false);
    clients->listener.data = clients;
    uv_pipe_open(&clients->listener, fd);
    uv_listen((uv_stream_t *)&clients->listener, SOMAXCONN, on_connection);
    return clients;
}

void clients_free(struct clients *clients)
{
    if (!clients)
        return;
    unlink(clients->controller->layout.client_socket);
    vec_each (client, &clients->all)
        client_free(*client);
    vec_free(&clients->all);
    free(clients);
}
