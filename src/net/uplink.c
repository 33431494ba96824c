#include "net/uplink.h"

#include <errno.h>

#include "net/endpoint.h"

enum {
    FIRST_RETRY_MS = 20,
    LAST_RETRY_MS = 500,
};

struct uplink {
    struct endpoint endpoint; /* first, so that each converts to the other */
    bool connected;
    const struct uplink_handlers *handlers;
    void *owner;
};

static void on_message(struct endpoint *endpoint, zmq_msg_t *sender, zmq_msg_t *body)
{
    struct uplink *uplink = (struct uplink *)endpoint;

    (void)sender;
    uplink->handlers->message(uplink->owner, zmq_msg_data(body), zmq_msg_size(body));
}

static void on_event(struct endpoint *endpoint, int event, int fd)
{
    struct uplink *uplink = (struct uplink *)endpoint;

    (void)fd;
    uplink->connected = event == ZMQ_EVENT_HANDSHAKE_SUCCEEDED;
    if (uplink->connected)
        uplink->handlers->connected(uplink->owner);
}

struct uplink *uplink_new(uv_loop_t *loop, int64_t max_message_bytes,
                          const struct uplink_handlers *handlers, void *owner, struct error *err)
{
    static const struct endpoint_handlers own = {on_message, on_event};
    struct uplink *uplink = mem_zeroed(sizeof *uplink);

    if (endpoint_init(&uplink->endpoint, loop, ZMQ_DEALER, max_message_bytes, &own, err) < 0) {
        uplink_free(uplink);
        return NULL;
    }
    endpoint_set(&uplink->endpoint, ZMQ_RECONNECT_IVL, FIRST_RETRY_MS);
    endpoint_set(&uplink->endpoint, ZMQ_RECONNECT_IVL_MAX, LAST_RETRY_MS);
    uplink->handlers = handlers;
    uplink->owner = owner;
    return uplink;
}

int uplink_connect(struct uplink *uplink, const char *address, struct error *err)
{
    if (zmq_connect(uplink->endpoint.socket, address) < 0)
        return error_set(err, errno, "cannot connect to %s: %s", address, zmq_strerror(errno));
    return 0;
}

void uplink_free(struct uplink *uplink)
{
    if (!uplink)
        return;
    endpoint_done(&uplink->endpoint);
    free(uplink);
}

void uplink_send(struct uplink *uplink, const char *bytes, size_t length)
{
    if (uplink->connected)
        endpoint_send(&uplink->endpoint, bytes, length, false);
}
