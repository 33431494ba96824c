#include "controller/clients.h"

#include <errno.h>

#include "controller/agents.h"
#include "controller/gate.h"
#include "controller/intake.h"
#include "controller/outage.h"
#include "controller/requests.h"
#include "controller/turns.h"
#include "net/desk.h"

enum {
    OWN_DESK = -1 /* in place of a peer */
};

struct client {
    struct clients *clients;
    int64_t id;
    int64_t peer;
    int64_t connection;
    struct caller caller;
    size_t length;             /* of its request */
    struct buf unread;         /* that request, until its turn comes */
    struct message request;    /* and from then on, for clients_start_over() */
    enum message_type waiting; /* WAIT or WAIT_STEP while it is, else OK */
    struct wait_request wait;
};

/* What is in hand from one joined host. */
struct load {
    int64_t peer;
    size_t requests;
    size_t bytes;
};

struct clients {
    struct controller *controller;
    struct desk *desk;
    VEC(struct client *) all; /* in order of id */
    VEC(struct load) loads;   /* in order of peer */
    struct claims claims;
    struct turns turns;
    int64_t last_id;
};

static int compare_id(const void *id, const void *client)
{
    return COMPARE(*(const int64_t *)id, (*(struct client *const *)client)->id);
}

static struct client *find(const struct clients *clients, int64_t id)
{
    struct client **found = vec_find(&clients->all, &id, compare_id);

    return found ? *found : NULL;
}

static void client_done(struct client *client)
{
    caller_done(&client->caller);
    buf_done(&client->unread);
    message_done(&client->request);
}

/* Makes one if there is none. */
static struct load *load_of(struct clients *clients, int64_t peer)
{
    size_t place = vec_search(load, &clients->loads, load->peer >= peer);

    if (place == clients->loads.count || clients->loads.items[place].peer != peer)
        vec_insert(&clients->loads, place)->peer = peer;
    return &clients->loads.items[place];
}

static struct client take_out(struct clients *clients, struct client *client)
{
    AUTO_FREE struct client *taken = client;
    struct load *load = load_of(clients, client->peer);

    load->bytes -= client->length;
    if (!--load->requests)
        vec_remove(&clients->loads, (size_t)(load - clients->loads.items));
    vec_remove(&clients->all, vec_place(&clients->all, &client->id, compare_id));
    return *taken;
}

static void forget(struct clients *clients, struct client *client)
{
    struct client taken = take_out(clients, client);

    client_done(&taken);
}

/* Of any other only the type is kept, which is enough to refuse it. */
static struct message copy_if_repeatable(const struct message *request)
{
    return outage_spares(request->type) ? message_copy(request->type, request->body)
                                        : (struct message){request->type};
}

static void serve(void *owner, int64_t id)
{
    struct clients *clients = owner;
    struct client *client = find(clients, id);
    AUTO(message) request = {0};
    AUTO(error) err = {0};

    if (!client)
        return;

    int result = intake_decode(&request, client->unread.data, client->length, &err);
    buf_done(&client->unread);
    if (result < 0) {
        clients_refuse(clients, id, &err);
        return;
    }
    client->request = copy_if_repeatable(&request);
    requests_handle(clients->controller, id, client->caller, &request);
}

/* An agent holds each of its users to less, but its host's root could do without it. */
static int check_load(const struct load *load, const char *host, struct error *err)
{
    if (host && (load->requests > HOST_REQUESTS_MAX || load->bytes > HOST_REQUESTS_MAX_BYTES))
        return error_set(err, ECONNREFUSED,
                         "%s is at the limit of %d requests or %d MiB at once; try again later",
                         host, HOST_REQUESTS_MAX, HOST_REQUESTS_MAX_BYTES >> 20);
    return 0;
}

void clients_take(struct clients *clients, int64_t peer, const char *host,
                  const struct visitor *visitor, const char *text, size_t length)
{
    struct client *client = *vec_push(&clients->all) = mem_zeroed(sizeof *client);
    struct caller caller = {visitor->uid, visitor->gid, visitor->groups, (char *)host};
    struct load *load = load_of(clients, peer);
    AUTO(error) err = {0};

    *client = (struct client){
        clients, ++clients->last_id, peer, visitor->connection, caller_copy(caller), length};
    load->requests++;
    load->bytes += length;
    if (check_load(load, host, &err) < 0) {
        clients_refuse(clients, client->id, &err);
        return;
    }
    buf_add(&client->unread, text, length);
    turns_take(&clients->turns, (struct asker){peer, visitor->uid}, client->id);
}

void clients_start_over(struct clients *clients)
{
    AUTO(ints) ids = {0};

    claims_done(&clients->claims); /* an id that was never committed will be another job's */
    vec_each (client, &clients->all)
        *vec_push(&ids) = (*client)->id;
    vec_each (id, &ids) {
        struct client *client = find(clients, *id);

        if (!client || client->unread.data)
            continue;

        AUTO(message) request = copy_if_repeatable(&client->request);
        client->waiting = MSG_OK;
        requests_handle(clients->controller, *id, client->caller, &request);
    }
}

void clients_left(struct clients *clients, int64_t peer, int64_t connection)
{
    AUTO(claim) claim = {0};

    /* From the end: it is mostly the newest that have something in hand. */
    for (size_t i = clients->all.count; i > 0; i--) {
        struct client *client = clients->all.items[i - 1];

        if (client->peer == peer && client->connection == connection) {
            forget(clients, client);
            break;
        }
    }
    if (claims_take(&clients->claims, peer, connection, &claim))
        requests_abandon(clients->controller, claim.caller, claim.what);
}

void clients_cut_off(struct clients *clients, int64_t peer)
{
    for (size_t i = clients->all.count; i > 0; i--)
        if (clients->all.items[i - 1]->peer == peer)
            forget(clients, clients->all.items[i - 1]);
    claims_drop_peer(&clients->claims, peer);
}

static void write_answer(void *owner, int64_t id, struct message *message)
{
    struct clients *clients = owner;
    AUTO(buf) text = {0};

    if (!find(clients, id))
        return;

    AUTO(client) client = take_out(clients, find(clients, id));
    message_encode(&text, message->type, message->body);
    if (text.length > MESSAGE_MAX_BYTES) { /* it would break a joined host's connection */
        buf_done(&text);
        message_encode(&text, MSG_ERROR,
                       &(struct refusal){EMSGSIZE, "the answer is too large to send"});
    }
    if (client.peer == OWN_DESK)
        desk_answer(clients->desk, client.connection, text.data, text.length);
    else
        agents_pass_answer(clients->controller->agents, client.peer, client.connection, &text);
}

/* An operator can wait for another's job, and must not be given the keys to its srun. */
static void hide_secrets(struct message *message)
{
    if (message->type == MSG_JOB)
        job_hide_secrets(message->body);
    if (message->type == MSG_STEP)
        free(TAKE(((struct step *)message->body)->spec.srun));
}

void clients_answer(struct clients *clients, int64_t id, struct message message)
{
    hide_secrets(&message);
    gate_send(clients->controller->gate, (struct outgoing){write_answer, clients, id, message});
}

void clients_answer_early(struct clients *clients, int64_t id, struct message message)
{
    gate_send_early(clients->controller->gate,
                    (struct outgoing){write_answer, clients, id, message});
}

void clients_refuse(struct clients *clients, int64_t id, const struct error *err)
{
    clients_answer(clients, id, message_copy(MSG_ERROR, &(struct refusal){err->code, err->text}));
}

void clients_claim(struct clients *clients, int64_t id, struct claimed what)
{
    const struct client *client = find(clients, id);

    claims_add(&clients->claims,
               &(struct claim){client->peer, client->connection, client->caller, what});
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

void clients_job_started(struct clients *clients, const struct job *job)
{
    vec_each (client, &clients->all)
        if ((*client)->waiting == MSG_WAIT && (*client)->wait.job_id == job->id &&
            (*client)->wait.for_start)
            end_wait(*client, MSG_JOB, job);
}

void clients_job_ended(struct clients *clients, const struct job *job)
{
    claims_drop(&clients->claims, (struct claimed){job->id});
    vec_each (client, &clients->all)
        if ((*client)->waiting == MSG_WAIT && (*client)->wait.job_id == job->id)
            end_wait(*client, MSG_JOB, job);
}

void clients_step_ended(struct clients *clients, const struct step *step)
{
    const struct job *job = core_job(clients->controller->core, step->key.job_id, NULL);

    claims_drop(&clients->claims, (struct claimed){step->key.job_id, true, step->key.id});
    vec_each (client, &clients->all) {
        const struct wait_request *wait = &(*client)->wait;

        if (wait->job_id != step->key.job_id || wait->step_id != step->key.id)
            continue;
        if ((*client)->waiting == MSG_WAIT_STEP)
            end_wait(*client, MSG_STEP, step);
        else if ((*client)->waiting == MSG_WAIT && wait->owner && job->spec.kind == JOB_SRUN)
            end_wait(*client, MSG_JOB, job); /* srun does not wait for the Epilog */
    }
}

static void on_request(void *owner, const struct visitor *visitor, const char *text, size_t length)
{
    clients_take(owner, OWN_DESK, NULL, visitor, text, length);
}

static void on_left(void *owner, int64_t connection)
{
    clients_left(owner, OWN_DESK, connection);
}

struct clients *clients_new(struct controller *controller, struct error *err)
{
    static const struct desk_handlers handlers = {on_request, on_left};
    AUTO_FREE struct clients *clients = mem_zeroed(sizeof *clients);

    clients->controller = controller;
    clients->desk =
        desk_new(&controller->loop.uv, controller->layout.client_socket, &handlers, clients, err);
    if (!clients->desk)
        return NULL;
    clients->turns = (struct turns){serve, clients};
    turns_start(&clients->turns, &controller->loop.uv);
    return TAKE(clients);
}

void clients_free(struct clients *clients)
{
    if (!clients)
        return;
    desk_free(clients->desk);
    vec_each (client, &clients->all) {
        client_done(*client);
        free(*client);
    }
    vec_free(&clients->all);
    vec_free(&clients->loads);
    claims_done(&clients->claims);
    turns_done(&clients->turns);
    free(clients);
}
