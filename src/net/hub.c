#include "net/hub.h"

#include <errno.h>

#include "base/vec.h"
#include "net/endpoint.h"

/* The routing ids that a ROUTER makes up: a zero byte and a counter. */
struct __attribute__((packed)) routing_id {
    uint8_t zero;
    uint32_t counter;
};

struct peer {
    uint32_t id;
    int fd; /* all that the monitor says about a connection that has ended */
};

struct hub {
    struct endpoint endpoint; /* first, so that each converts to the other */
    VEC(struct peer) peers;
    const struct hub_handlers *handlers;
    void *owner;
};

static struct peer *find_peer(const struct hub *hub, int64_t id)
{
    vec_each (peer, &hub->peers)
        if (peer->id == id)
            return peer;
    return NULL;
}

static void drop_peer(struct hub *hub, struct peer *peer)
{
    int64_t id = peer->id;

    vec_remove(&hub->peers, (size_t)(peer - hub->peers.items));
    hub->handlers->gone(hub->owner, id);
}

static void on_message(struct endpoint *endpoint, zmq_msg_t *sender, zmq_msg_t *body)
{
    struct hub *hub = (struct hub *)endpoint;
    struct routing_id id;

    if (zmq_msg_size(sender) != sizeof id)
        return;
    memcpy(&id, zmq_msg_data(sender), sizeof id);
    if (id.zero != 0)
        return;
    if (!find_peer(hub, id.counter))
        *vec_push(&hub->peers) = (struct peer){id.counter, zmq_msg_get(body, ZMQ_SRCFD)};
    hub->handlers->message(hub->owner, id.counter, zmq_msg_data(body), zmq_msg_size(body));
}

static void on_event(struct endpoint *endpoint, int event, int fd)
{
    struct hub *hub = (struct hub *)endpoint;

    for (size_t i = hub->peers.count; event == ZMQ_EVENT_DISCONNECTED && i > 0; i--)
        if (hub->peers.items[i - 1].fd == fd)
            drop_peer(hub, &hub->peers.items[i - 1]);
}

struct hub *hub_new(uv_loop_t *loop, int64_t max_message_bytes, const struct hub_handlers *handlers,
                    void *owner, struct error *err)
{
    static const struct endpoint_handlers own = {on_message, on_event};
    struct hub *hub = mem_zeroed(sizeof *hub);

    if (endpoint_init(&hub->endpoint, loop, ZMQ_ROUTER, max_message_bytes, &own, err) < 0) {
        hub_free(hub);
        return NULL;
    }
    endpoint_set(&hub->endpoint, ZMQ_ROUTER_MANDATORY, 1);
    endpoint_set(&hub->endpoint, ZMQ_BACKLOG, SOMAXCONN);
    hub->handlers = handlers;
    hub->owner = owner;
    return hub;
}

int hub_listen(struct hub *hub, const char *address, struct error *err)
{
    if (zmq_bind(hub->endpoint.socket, address) < 0)
        return error_set(err, errno, "cannot listen on %s: %s", address, zmq_strerror(errno));
    return 0;
}

void hub_free(struct hub *hub)
{
    if (!hub)
        return;
    endpoint_done(&hub->endpoint);
    vec_free(&hub->peers);
    free(hub);
}

void hub_send(struct hub *hub, int64_t id, const char *bytes, size_t length)
{
    struct peer *peer = find_peer(hub, id);
    struct routing_id routing_id = {0, (uint32_t)id};

    if (peer && !(endpoint_send(&hub->endpoint, &routing_id, sizeof routing_id, true) &&
                  endpoint_send(&hub->endpoint, bytes, length, false)))
        drop_peer(hub, peer);
}
