/* --mpi=pmi2: each task has a socket, on which its library speaks PMI-1 or PMI-2. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <jansson.h>
#include <unistd.h>

#include "base/str.h"
#include "os/socket.h"
#include "relay/mpi.h"
#include "relay/pmi_wire.h"
#include "streams/sink.h"

enum {
    NAME_MAX_BYTES = 256,
    KEY_MAX_BYTES = 64,
    VALUE_MAX_BYTES = 1024,
};

struct pmi_client {
    int64_t rank;
    int version;
    struct sink replies; /* its socket */
    struct buf received;
    struct strv waiting; /* the request that has no answer yet, which holds up any others */
    bool at_barrier;
};

struct pmi {
    struct mpi *mpi;
    char *job_id;
    VEC(struct pmi_client) clients;
    size_t at_barrier;
    int64_t first_at_barrier; /* a rank */
    bool is_broken;
    struct strv news; /* the keys and values that this node has put since the last barrier */
    json_t *values;   /* three maps from text to text */
    json_t *job_attributes;
    json_t *node_attributes;
};

/* One request. Its handler adds to the reply, and returns false if that has to wait. */
struct pmi_call {
    struct pmi *pmi;
    struct pmi_client *client;
    const struct strv *request;
    struct strv reply;
    bool has_failed;
};

static void store(json_t *map, const char *key, const char *value)
{
    json_object_set_new_nocheck(map, key, json_string_nocheck(value));
}

static const char *argument(const struct pmi_call *call, const char *key)
{
    return pmi_wire_value(call->request, key) ?: "";
}

static const char *look_up(const struct pmi_call *call, const json_t *map)
{
    return json_string_value(json_object_get(map, argument(call, "key")));
}

static void add(struct pmi_call *call, const char *key, const char *value)
{
    strv_add(&call->reply, key);
    strv_add(&call->reply, value);
}

static void add_number(struct pmi_call *call, const char *key, int64_t number)
{
    strv_add(&call->reply, key);
    strv_addf(&call->reply, "%" PRId64, number);
}

static bool acknowledge(struct pmi_call *call)
{
    (void)call;
    return true;
}

static bool refuse(struct pmi_call *call)
{
    call->has_failed = true;
    add(call, call->client->version == 1 ? "msg" : "errmsg", "not_supported");
    return true;
}

static bool init(struct pmi_call *call)
{
    call->client->version = str_equal(argument(call, "pmi_version"), "2") ? 2 : 1;
    add_number(call, "pmi_version", call->client->version);
    add_number(call, "pmi_subversion", call->client->version == 1);
    return true;
}

static bool full_init(struct pmi_call *call)
{
    add(call, "pmi-version", "2");
    add(call, "pmi-subversion", "0");
    add_number(call, "rank", call->client->rank);
    add_number(call, "size", call->pmi->mpi->ready->task_count);
    add(call, "appnum", "0");
    add(call, "debugged", "FALSE");
    add(call, "pmiverbose", "FALSE");
    return true;
}

static bool get_maxes(struct pmi_call *call)
{
    add_number(call, "kvsname_max", NAME_MAX_BYTES);
    add_number(call, "keylen_max", KEY_MAX_BYTES);
    add_number(call, "vallen_max", VALUE_MAX_BYTES);
    return true;
}

static bool get_application(struct pmi_call *call)
{
    add(call, "appnum", "0");
    return true;
}

static bool get_size(struct pmi_call *call)
{
    add_number(call, "size", call->pmi->mpi->ready->task_count);
    return true;
}

static bool get_job_id(struct pmi_call *call)
{
    add(call, call->client->version == 1 ? "kvsname" : "jobid", call->pmi->job_id);
    return true;
}

static bool put(struct pmi_call *call)
{
    store(call->pmi->values, argument(call, "key"), argument(call, "value"));
    strv_add(&call->pmi->news, argument(call, "key"));
    strv_add(&call->pmi->news, argument(call, "value"));
    return true;
}

static bool give(struct pmi_call *call, const char *value)
{
    if (call->client->version == 2)
        add(call, "found", value ? "TRUE" : "FALSE");
    else
        add(call, "msg", (call->has_failed = !value) ? "key_not_found" : "success");
    if (value)
        add(call, "value", value);
    return true;
}

static bool get(struct pmi_call *call)
{
    return give(call, look_up(call, call->pmi->values) ?: look_up(call, call->pmi->job_attributes));
}

static bool put_node_attribute(struct pmi_call *call)
{
    store(call->pmi->node_attributes, argument(call, "key"), argument(call, "value"));
    return true;
}

static bool get_node_attribute(struct pmi_call *call)
{
    const char *value = look_up(call, call->pmi->node_attributes);

    return (value || strcasecmp(argument(call, "wait"), "TRUE") != 0) && give(call, value);
}

static bool get_job_attribute(struct pmi_call *call)
{
    return give(call, look_up(call, call->pmi->job_attributes));
}

static bool barrier(struct pmi_call *call)
{
    struct pmi *pmi = call->pmi;

    if (call->client->waiting.count) /* it has been counted */
        return !call->client->at_barrier;
    call->client->at_barrier = true;
    if (!pmi->at_barrier)
        pmi->first_at_barrier = call->client->rank;
    if (++pmi->at_barrier == pmi->clients.count) {
        link_send(pmi->mpi->srun, MSG_BARRIER, &(struct barrier){.data = pmi->news});
        strv_done(&pmi->news);
    }
    return false;
}

static bool abort_step(struct pmi_call *call)
{
    AUTO_FREE char *code = str_format("exit code %s", argument(call, "exitcode"));

    if (!call->client->waiting.count)
        mpi_abort(call->pmi->mpi, call->client->rank,
                  pmi_wire_value(call->request, "msg")
                      ?: pmi_wire_value(call->request, "error_msg") ?: code);
    return false;
}

// clang-format off
static const struct pmi_command {
    const char *name;
    bool (*handle)(struct pmi_call *call);
    const char *reply; /* in PMI-1; PMI-2 has NAME-response */
} commands[] = {
    {"init",              init,            "response_to_init"},
    {"get_maxes",         get_maxes,       "maxes"},
    {"get_appnum",        get_application, "appnum"},
    {"get_universe_size", get_size,        "universe_size"},
    {"get_my_kvsname",    get_job_id,      "my_kvsname"},
    {"put",               put,             "put_result"},
    {"get",               get,             "get_result"},
    {"barrier_in",        barrier,         "barrier_out"},
    {"publish_name",      refuse,          "publish_result"},
    {"unpublish_name",    refuse,          "unpublish_result"},
    {"lookup_name",       refuse,          "lookup_result"},
    {"finalize",          acknowledge,     "finalize_ack"},
    {"abort",             abort_step},
    {"fullinit",          full_init},
    {"job-getid",         get_job_id},
    {"kvs-put",           put},
    {"kvs-get",           get},
    {"kvs-fence",         barrier},
    {"info-putnodeattr",  put_node_attribute},
    {"info-getnodeattr",  get_node_attribute},
    {"info-getjobattr",   get_job_attribute},
    {NULL,                refuse},
};
// clang-format on

static void send_reply(struct pmi_call *call, const struct pmi_command *command, int version)
{
    AUTO(strv) pairs = {0};
    AUTO(buf) text = {0};
    const char *thread = pmi_wire_value(call->request, "thrid");

    strv_add(&pairs, "cmd");
    if (version == 1)
        strv_add(&pairs, command->reply ?: "error");
    else
        strv_addf(&pairs, "%s-response", argument(call, "cmd"));
    if (thread)
        strv_add_all(&pairs, (char *[]){"thrid", (char *)thread, NULL});
    /* Some PMI-1 clients take the other fields by their position. */
    if (version == 2 || call->has_failed || command->handle == get || command->handle == put)
        strv_add_all(&pairs, (char *[]){"rc", call->has_failed ? "-1" : "0", NULL});
    strv_add_all(&pairs, call->reply.items);
    if (!pmi_wire_value(&pairs, "rc"))
        strv_add_all(&pairs, (char *[]){"rc", "0", NULL});
    pmi_wire_put(&text, version, &pairs);
    sink_add(&call->client->replies, text.data, text.length);
}

/* Returns false if it has to wait. */
static bool answer(struct pmi *pmi, struct pmi_client *client, const struct strv *request)
{
    struct pmi_call call = {pmi, client, request};
    const struct pmi_command *command = commands;
    int version = client->version; /* that it asked in */

    while (command->name && !str_equal(command->name, argument(&call, "cmd")))
        command++;

    bool is_answered = command->handle(&call);
    if (is_answered)
        send_reply(&call, command, version);
    strv_done(&call.reply);
    return is_answered;
}

/* Returns whether it has answered anything. */
static bool serve_client(struct pmi *pmi, struct pmi_client *client)
{
    AUTO(strv) request = {0};

    if (client->waiting.count) {
        if (!answer(pmi, client, &client->waiting))
            return false;
        strv_done(&client->waiting);
        return true;
    }

    int taken = pmi_wire_take(&client->received, client->version, &request);
    if (taken < 0 || pmi_wire_value(&request, "mcmd")) {
        mpi_abort(pmi->mpi, client->rank,
                  taken < 0 ? "it sent a malformed PMI message" : "it cannot spawn more ranks");
        sink_done(&client->replies);
        buf_done(&client->received);
        return false;
    }
    if (taken && !answer(pmi, client, &request))
        client->waiting = TAKE(request);
    return taken;
}

/* One client's request can be what another is waiting for. */
static void serve_all(struct pmi *pmi)
{
    for (bool again = true; again;) {
        again = false;
        vec_each (client, &pmi->clients)
            again |= serve_client(pmi, client);
    }
}

static void read_client(struct pmi_client *client)
{
    char chunk[1 << 12];
    ssize_t length = read(client->replies.fd, chunk, sizeof chunk);

    if (length > 0)
        buf_add(&client->received, chunk, (size_t)length);
    else if (length == 0 || errno != EAGAIN)
        sink_done(&client->replies);
}

static void watch(const void *server, struct poll_set *set)
{
    const struct pmi *pmi = server;

    vec_each (client, &pmi->clients) {
        if (!sink_is_empty(&client->replies))
            sink_watch(&client->replies, set);
        else if (!client->waiting.count)
            poll_set_add(set, (struct pollfd){client->replies.fd, POLLIN});
    }
}

static void break_barrier(struct pmi *pmi)
{
    if (!pmi->is_broken)
        mpi_abort(pmi->mpi, pmi->first_at_barrier, "it waits for ranks that have ended");
    pmi->is_broken = true;
}

static void serve(void *server, const struct poll_set *set)
{
    struct pmi *pmi = server;

    vec_each (client, &pmi->clients)
        if (poll_set_events(set, client->replies.fd) & ~POLLOUT)
            read_client(client);
    serve_all(pmi);
    vec_each (client, &pmi->clients) {
        sink_write(&client->replies, set);
        if (pmi->at_barrier && !client->at_barrier && client->replies.fd < 0)
            break_barrier(pmi);
    }
}

static void hear(void *server, const struct message *message)
{
    struct pmi *pmi = server;
    const struct barrier *passed = message->body;

    if (message->type != MSG_BARRIER)
        return;
    if (passed->broken) {
        break_barrier(pmi);
        return;
    }
    for (size_t i = 0; i + 1 < passed->data.count; i += 2)
        store(pmi->values, passed->data.items[i], passed->data.items[i + 1]);
    pmi->at_barrier = 0;
    vec_each (client, &pmi->clients)
        client->at_barrier = false;
    serve_all(pmi);
}

static struct pmi *pmi_new(struct mpi *mpi)
{
    const struct step_ready *ready = mpi->ready;
    struct pmi *pmi = mem_zeroed(sizeof *pmi);
    AUTO_FREE char *mapping = pmi_wire_mapping(&mpi->order->rank_nodes, VALUE_MAX_BYTES - 1);
    AUTO_FREE char *size = str_format("%" PRId64, ready->task_count);

    *pmi = (struct pmi){mpi, step_key_format(&ready->key), .values = json_object(),
                        .job_attributes = json_object(), .node_attributes = json_object()};
    store(pmi->job_attributes, "universeSize", size);
    if (mapping)
        store(pmi->job_attributes, "PMI_process_mapping", mapping);
    return pmi;
}

static int start(struct mpi *mpi, struct run_request *run, struct ints *channels, struct error *err)
{
    struct pmi *pmi = mpi->server = pmi_new(mpi);

    for (size_t i = 0; i < mpi->ready->ranks.count; i++) {
        struct strv *variables = &run->tasks.items[i].variables;
        int64_t rank = mpi->ready->ranks.items[i];
        int ends[2];

        if (socket_pair(ends, err) < 0)
            return -1;
        fcntl(ends[0], F_SETFL, O_NONBLOCK);
        *vec_push(&pmi->clients) = (struct pmi_client){rank, 1, sink_new(ends[0])};
        *vec_push(channels) = ends[1];
        strv_addf(variables, "PMI_FD=%d", TASK_CHANNEL_FD);
        strv_addf(variables, "PMI_RANK=%" PRId64, rank);
        strv_addf(variables, "PMI_SIZE=%" PRId64, mpi->ready->task_count);
        strv_addf(variables, "PMI_JOBID=%s", pmi->job_id);
    }
    return 0;
}

static void free_server(void *server)
{
    struct pmi *pmi = server;

    vec_each (client, &pmi->clients) {
        sink_done(&client->replies);
        buf_done(&client->received);
        strv_done(&client->waiting);
    }
    vec_free(&pmi->clients);
    strv_done(&pmi->news);
    json_decref(pmi->values);
    json_decref(pmi->job_attributes);
    json_decref(pmi->node_attributes);
    free(pmi->job_id);
    free(pmi);
}

const struct mpi_protocol pmi_protocol = {start, watch, serve, hear, free_server};
