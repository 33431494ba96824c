#include "net/endpoint.h"

#include <errno.h>
#include <unistd.h>

#include "base/str.h"

enum {
    MESSAGES_PER_TURN = 64,
    EVENTS = ZMQ_EVENT_HANDSHAKE_SUCCEEDED | ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL |
             ZMQ_EVENT_HANDSHAKE_FAILED_AUTH | ZMQ_EVENT_DISCONNECTED,
    /*
     * TCP closes what is left of a connection that has been given up. ZeroMQ's heartbeats would
     * keep a timer for each, and it goes through all of its timers to cancel one.
     */
    UNACKNOWLEDGED_MAX_MS = 2 * 60 * 1000,
};

/* Receives a message's last part, and its first if it has more than one. */
static bool receive(void *socket, zmq_msg_t *first, zmq_msg_t *last)
{
    for (int part = 0; TEMP_FAILURE_RETRY(zmq_msg_recv(last, socket, ZMQ_DONTWAIT)) >= 0; part++) {
        if (!zmq_msg_more(last))
            return true;
        if (part == 0)
            zmq_msg_move(first, last);
    }
    return false;
}

static void drain_events(struct endpoint *endpoint)
{
    zmq_msg_t header, address;

    zmq_msg_init(&header);
    zmq_msg_init(&address);
    while (receive(endpoint->monitor, &header, &address)) {
        struct __attribute__((packed)) {
            uint16_t event;
            int32_t value;
        } event;

        memcpy(&event, zmq_msg_data(&header), sizeof event);
        endpoint->handlers->event(endpoint, event.event, event.value);
    }
    zmq_msg_close(&header);
    zmq_msg_close(&address);
}

static bool handle_one(struct endpoint *endpoint)
{
    zmq_msg_t sender, body;

    zmq_msg_init(&sender);
    zmq_msg_init(&body);
    bool received = receive(endpoint->socket, &sender, &body);
    /* In between, so that a connection's end is seen before news from one with its descriptor. */
    drain_events(endpoint);
    if (received)
        endpoint->handlers->message(endpoint, &sender, &body);
    zmq_msg_close(&sender);
    zmq_msg_close(&body);
    return received;
}

/* ZeroMQ's descriptor is edge-triggered, so this runs until there is nothing left to receive. */
static void on_recheck(uv_idle_t *recheck)
{
    uv_idle_stop(recheck);
    for (int i = 0; i < MESSAGES_PER_TURN; i++)
        if (!handle_one(recheck->data))
            return;
    uv_idle_start(recheck, on_recheck);
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    struct endpoint *endpoint = poll->data;

    (void)status, (void)events;
    on_recheck(&endpoint->recheck);
}

void endpoint_watch(uv_loop_t *loop, void *socket, uv_poll_t *poll, uv_poll_cb on_edge)
{
    int fd = -1;

    zmq_getsockopt(socket, ZMQ_FD, &fd, &(size_t){sizeof fd});
    uv_poll_init(loop, poll, fd);
    uv_poll_start(poll, UV_READABLE, on_edge);
}

int endpoint_init(struct endpoint *endpoint, void *context, uv_loop_t *loop, int type,
                  int64_t max_message_bytes, const struct endpoint_handlers *handlers,
                  struct error *err)
{
    AUTO_FREE char *monitor = str_format("inproc://monitor-%p", (void *)endpoint);

    *endpoint = (struct endpoint){context ?: zmq_ctx_new(), !context, .handlers = handlers};
    endpoint->socket = zmq_socket(endpoint->context, type);
    endpoint->monitor = zmq_socket(endpoint->context, ZMQ_PAIR);
    /* With a limit, ZeroMQ's thread would stop whenever we fell behind with its events. */
    zmq_setsockopt(endpoint->monitor, ZMQ_RCVHWM, &(int){0}, sizeof(int));
    if (!endpoint->socket || !endpoint->monitor ||
        zmq_socket_monitor(endpoint->socket, monitor, EVENTS) < 0 ||
        zmq_connect(endpoint->monitor, monitor) < 0)
        return error_set(err, errno, "cannot set up ZeroMQ: %s", zmq_strerror(errno));

    zmq_setsockopt(endpoint->socket, ZMQ_MAXMSGSIZE, &max_message_bytes, sizeof max_message_bytes);
    endpoint_set(endpoint, ZMQ_SNDHWM, 0); /* what is sent is bounded by the steps that exist */
    endpoint_set(endpoint, ZMQ_LINGER, 0); /* the next hello makes up for what is dropped */
    endpoint_set(endpoint, ZMQ_TCP_MAXRT, UNACKNOWLEDGED_MAX_MS);
    endpoint_set(endpoint, ZMQ_HANDSHAKE_IVL, PATIENCE_MAX_MS);

    endpoint->polls[0].data = endpoint->polls[1].data = endpoint->recheck.data = endpoint;
    endpoint_watch(loop, endpoint->socket, &endpoint->polls[0], on_readable);
    endpoint_watch(loop, endpoint->monitor, &endpoint->polls[1], on_readable);
    uv_idle_init(loop, &endpoint->recheck);
    uv_idle_start(&endpoint->recheck, on_recheck);
    return 0;
}

void endpoint_done(struct endpoint *endpoint)
{
    /* A socket that closes while its monitor has no reader can block ZeroMQ's thread. */
    zmq_socket_monitor(endpoint->socket, NULL, 0);
    zmq_close(endpoint->monitor);
    zmq_close(endpoint->socket);
    if (endpoint->owns_context)
        zmq_ctx_term(endpoint->context);
}

void endpoint_set(struct endpoint *endpoint, int option, int value)
{
    zmq_setsockopt(endpoint->socket, option, &value, sizeof value);
}

bool endpoint_send(struct endpoint *endpoint, const void *bytes, size_t length, bool more)
{
    int flags = ZMQ_DONTWAIT | (more ? ZMQ_SNDMORE : 0);

    endpoint_recheck(endpoint);
    return TEMP_FAILURE_RETRY(zmq_send(endpoint->socket, bytes, length, flags)) >= 0;
}

void endpoint_recheck(struct endpoint *endpoint)
{
    if (!uv_is_closing((uv_handle_t *)&endpoint->recheck))
        uv_idle_start(&endpoint->recheck, on_recheck);
}

bool endpoint_is_heartbeat(zmq_msg_t *body)
{
    return zmq_msg_size(body) == sizeof(struct heartbeat) && !*(const char *)zmq_msg_data(body);
}
