#include "net/hub.h"

#include <errno.h>

#include "base/str.h"
#include "base/vec.h"
#include "net/endpoint.h"
#include "net/keys.h"
#include "net/zap.h"
#include "os/address.h"

enum {
    CALLS_PER_PATIENCE = 4,
    CALLS_AT_ONCE = 64,
};

/* The routing ids that a ROUTER makes up: a zero byte and a counter. */
struct __attribute__((packed)) routing_id {
    uint8_t zero;
    uint32_t counter;
};

struct peer {
    struct hub_peer known;
    int fd; /* all that the monitor says about a connection that has ended */
    /* Counted and not timed, so that a pause of our own is held against nobody. */
    int unanswered_calls;
    bool dismissed; /* a ROUTER cannot close a connection */
};

struct hub {
    struct endpoint endpoint; /* first, so that each converts to the other */
    struct zap zap;
    VEC(struct peer) peers; /* in order of id */
    uv_timer_t roll_call;
    int64_t next_called; /* the id from which it goes on */
    int64_t pace_ms;     /* the least patience that a peer may have been told */
    int64_t patience_ms;
    const struct hub_handlers *handlers;
    void *owner;
};

static int compare_id(const void *id, const void *peer)
{
    return COMPARE(*(const int64_t *)id, ((const struct peer *)peer)->known.id);
}

static struct peer *find_peer(const struct hub *hub, int64_t id)
{
    return vec_find(&hub->peers, &id, compare_id);
}

static void peer_done(struct peer *peer)
{
    free(peer->known.key);
    free(peer->known.address);
    free(peer->known.own_address);
}

static void drop_peer(struct hub *hub, struct peer *peer)
{
    AUTO(peer) dropped = *peer;

    vec_remove(&hub->peers, (size_t)(peer - hub->peers.items));
    if (!dropped.dismissed)
        hub->handlers->gone(hub->owner, dropped.known.id, 0);
}

static struct peer *add_peer(struct hub *hub, int64_t id, const char *key, int fd)
{
    struct peer *peer = vec_insert(&hub->peers, vec_place(&hub->peers, &id, compare_id));

    *peer = (struct peer){{id, str_copy(key), address_of_peer(fd), address_of_socket(fd)}, fd};
    return peer;
}

static bool transmit(struct hub *hub, const struct peer *peer, const void *bytes, size_t length)
{
    struct routing_id routing_id = {0, (uint32_t)peer->known.id};

    return endpoint_send(&hub->endpoint, &routing_id, sizeof routing_id, true) &&
           endpoint_send(&hub->endpoint, bytes, length, false);
}

static bool call(struct hub *hub, const struct peer *peer)
{
    struct heartbeat beat = {0, htonl(peer->dismissed ? 0 : (uint32_t)hub->patience_ms)};

    return transmit(hub, peer, &beat, sizeof beat);
}

static void dismiss(struct hub *hub, struct peer *peer, int64_t silent_ms)
{
    peer->dismissed = true;
    call(hub, peer);
    hub->handlers->gone(hub->owner, peer->known.id, silent_ms);
}

static void on_message(struct endpoint *endpoint, zmq_msg_t *sender, zmq_msg_t *body)
{
    struct hub *hub = (struct hub *)endpoint;
    const char *user = zmq_msg_gets(body, "User-Id");
    const char *key = str_equal(user, ZAP_LOCAL) ? NULL : user;
    struct routing_id id;

    if (!user || zmq_msg_size(sender) != sizeof id)
        return;
    memcpy(&id, zmq_msg_data(sender), sizeof id);
    if (id.zero != 0)
        return;

    struct peer *peer = find_peer(hub, id.counter);
    if (!peer)
        call(hub, peer = add_peer(hub, id.counter, key, zmq_msg_get(body, ZMQ_SRCFD)));
    /* A peer can choose its routing id, so that proves nothing. */
    if (peer->dismissed || !str_equal(peer->known.key, key))
        return;
    peer->unanswered_calls = 0;
    if (!endpoint_is_heartbeat(body))
        hub->handlers->message(hub->owner, id.counter, zmq_msg_data(body), zmq_msg_size(body));
}

static void on_event(struct endpoint *endpoint, int event, int value)
{
    struct hub *hub = (struct hub *)endpoint;

    if (event == ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL &&
        value == ZMQ_PROTOCOL_ERROR_ZMTP_CRYPTOGRAPHIC)
        hub->handlers->stranger(hub->owner);
    for (size_t i = hub->peers.count; event == ZMQ_EVENT_DISCONNECTED && i > 0; i--)
        if (hub->peers.items[i - 1].fd == value)
            drop_peer(hub, &hub->peers.items[i - 1]);
}

static struct peer *next_to_call(const struct hub *hub)
{
    size_t place = vec_place(&hub->peers, &hub->next_called, compare_id);

    return place < hub->peers.count ? &hub->peers.items[place] : NULL;
}

/* A few at a time, evenly through the round, or their answers would hold everything else up. */
static void on_roll_call(uv_timer_t *timer)
{
    struct hub *hub = timer->data;
    int64_t turns = ((int64_t)hub->peers.count + CALLS_AT_ONCE - 1) / CALLS_AT_ONCE ?: 1;
    struct peer *peer;

    for (int calls = 0; calls < CALLS_AT_ONCE && (peer = next_to_call(hub)); calls++) {
        hub->next_called = peer->known.id + 1;
        if (!peer->dismissed && peer->unanswered_calls++ == CALLS_PER_PATIENCE)
            dismiss(hub, peer, hub->patience_ms);
        else if (!call(hub, peer))
            drop_peer(hub, peer);
    }
    if (!next_to_call(hub)) {
        hub->next_called = 0;
        hub->pace_ms = hub->patience_ms;
    }
    uv_timer_start(timer, on_roll_call, (uint64_t)(hub->pace_ms / CALLS_PER_PATIENCE / turns), 0);
}

struct hub *hub_new(uv_loop_t *loop, int64_t max_message_bytes, const struct hub_handlers *handlers,
                    void *owner, struct error *err)
{
    static const struct endpoint_handlers own = {on_message, on_event};
    struct hub *hub = mem_zeroed(sizeof *hub);

    *hub = (struct hub){.zap = {handlers->admit, owner}, .handlers = handlers, .owner = owner};
    if (endpoint_init(&hub->endpoint, NULL, loop, ZMQ_ROUTER, max_message_bytes, &own, err) < 0 ||
        zap_init(&hub->zap, loop, hub->endpoint.context, err) < 0) {
        hub_free(hub);
        return NULL;
    }
    endpoint_set(&hub->endpoint, ZMQ_ROUTER_MANDATORY, 1);
    endpoint_set(&hub->endpoint, ZMQ_BACKLOG, SOMAXCONN);
    uv_timer_init(loop, &hub->roll_call);
    hub->roll_call.data = hub;
    hub_set_patience(hub, PATIENCE_MAX_MS);
    return hub;
}

void hub_free(struct hub *hub)
{
    if (!hub)
        return;
    zap_done(&hub->zap);
    endpoint_done(&hub->endpoint);
    vec_each (peer, &hub->peers)
        peer_done(peer);
    vec_free(&hub->peers);
    free(hub);
}

/* Each listener keeps the options that the socket had when it was made. */
static int bind_to(struct hub *hub, const char *scheme, const char *place, const char *domain,
                   struct error *err)
{
    AUTO_FREE char *address = str_format("%s://%s", scheme, place);

    zmq_setsockopt(hub->endpoint.socket, ZMQ_ZAP_DOMAIN, domain, strlen(domain));
    if (zmq_bind(hub->endpoint.socket, address) < 0)
        return error_set(err, errno, "cannot listen on %s: %s", place, zmq_strerror(errno));
    return 0;
}

int hub_listen_locally(struct hub *hub, const char *path, struct error *err)
{
    endpoint_set(&hub->endpoint, ZMQ_CURVE_SERVER, 0);
    return bind_to(hub, "ipc", path, ZAP_LOCAL, err);
}

int hub_listen(struct hub *hub, const char *host, int64_t port, const char *secret_key,
               struct error *err)
{
    AUTO_FREE char *place = address_join(host, port);

    endpoint_set(&hub->endpoint, ZMQ_IPV6, str_equal(host, "*") || strchr(host, ':'));
    endpoint_set(&hub->endpoint, ZMQ_CURVE_SERVER, 1);
    key_set(hub->endpoint.socket, ZMQ_CURVE_SECRETKEY, secret_key);
    return bind_to(hub, "tcp", place, "hosts", err);
}

void hub_set_patience(struct hub *hub, int64_t patience_ms)
{
    patience_ms = MAX(PATIENCE_MIN_MS, MIN(patience_ms, PATIENCE_MAX_MS));
    if (patience_ms == hub->patience_ms)
        return;
    hub->patience_ms = patience_ms;
    hub->pace_ms = MIN(hub->pace_ms, patience_ms);
    hub->next_called = 0;
    /* At once, or peers that expect the next call soon would hang up. */
    uv_timer_start(&hub->roll_call, on_roll_call, 0, 0);
}

const struct hub_peer *hub_peer(const struct hub *hub, int64_t id)
{
    const struct peer *peer = find_peer(hub, id);

    return peer && !peer->dismissed ? &peer->known : NULL;
}

void hub_send(struct hub *hub, int64_t id, const char *bytes, size_t length)
{
    struct peer *peer = find_peer(hub, id);

    if (peer && !peer->dismissed && !transmit(hub, peer, bytes, length))
        drop_peer(hub, peer);
}

void hub_dismiss(struct hub *hub, int64_t id)
{
    struct peer *peer = find_peer(hub, id);

    if (peer && !peer->dismissed)
        dismiss(hub, peer, 0);
}
