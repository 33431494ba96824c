#include "net/uplink.h"

#include "base/str.h"
#include "net/endpoint.h"
#include "os/address.h"

enum {
    FIRST_RETRY_MS = 20,
    LAST_RETRY_MS = 500,       /* while nothing listens */
    REFUSED_RETRY_MS = 3000,   /* once something does, and will not have us */
    CONNECT_TIMEOUT_MS = 2000, /* TCP's own back-off would be slow to find a link restored */
    HANDSHAKES_TO_DOUBT = 5,   /* one also fails when the controller stops in the middle of it */
};

enum uplink_state {
    HUNG_UP,
    DIALLING,
    CONNECTED,
};

struct uplink {
    struct endpoint endpoint; /* first, so that each converts to the other */
    enum uplink_state state;
    char *address;
    uv_timer_t timer; /* HUNG_UP: until it dials. CONNECTED: until it loses patience */
    int failed_handshakes;
    const struct uplink_handlers *handlers;
    void *owner;
};

static void dial(uv_timer_t *timer)
{
    struct uplink *uplink = timer->data;

    if (zmq_connect(uplink->endpoint.socket, uplink->address) == 0)
        uplink->state = DIALLING;
    else
        uv_timer_start(timer, dial, REFUSED_RETRY_MS, 0);
    endpoint_recheck(&uplink->endpoint);
}

/*
 * ZeroMQ is left to reconnect only until it gets through. After that it would carry unsent messages
 * over to the next connection, and after a failed handshake it would never try again.
 */
static void hang_up(struct uplink *uplink, int64_t pause_ms)
{
    if (uplink->state != HUNG_UP)
        zmq_disconnect(uplink->endpoint.socket, uplink->address);
    uplink->state = HUNG_UP;
    uv_timer_start(&uplink->timer, dial, (uint64_t)pause_ms, 0);
    endpoint_recheck(&uplink->endpoint);
}

static void lose(struct uplink *uplink, enum uplink_loss loss)
{
    hang_up(uplink, loss >= UPLINK_DENIED ? REFUSED_RETRY_MS : FIRST_RETRY_MS);
    uplink->handlers->lost(uplink->owner, loss);
}

static void on_silence(uv_timer_t *timer)
{
    lose(timer->data, UPLINK_SILENT);
}

static void on_heartbeat(struct uplink *uplink, const struct heartbeat *beat)
{
    if (!beat->patience_ms) {
        lose(uplink, UPLINK_CLOSED);
        return;
    }
    uv_timer_start(&uplink->timer, on_silence, ntohl(beat->patience_ms), 0);
    endpoint_send(&uplink->endpoint, beat, sizeof *beat, false);
}

static void on_message(struct endpoint *endpoint, zmq_msg_t *sender, zmq_msg_t *body)
{
    struct uplink *uplink = (struct uplink *)endpoint;

    (void)sender;
    if (uplink->state != CONNECTED)
        return;
    if (endpoint_is_heartbeat(body))
        on_heartbeat(uplink, zmq_msg_data(body));
    else
        uplink->handlers->message(uplink->owner, zmq_msg_data(body), zmq_msg_size(body));
}

static void on_event(struct endpoint *endpoint, int event, int value)
{
    struct uplink *uplink = (struct uplink *)endpoint;

    (void)value;
    if (uplink->state == HUNG_UP)
        return;
    if (event == ZMQ_EVENT_HANDSHAKE_SUCCEEDED) {
        uplink->state = CONNECTED;
        uplink->failed_handshakes = 0;
        uv_timer_start(&uplink->timer, on_silence, PATIENCE_MAX_MS, 0);
        uplink->handlers->connected(uplink->owner);
    } else if (uplink->state == CONNECTED) {
        lose(uplink, UPLINK_CLOSED);
    } else if (event == ZMQ_EVENT_HANDSHAKE_FAILED_AUTH) {
        lose(uplink, UPLINK_DENIED);
    } else if (++uplink->failed_handshakes >= HANDSHAKES_TO_DOUBT) {
        lose(uplink, UPLINK_UNVERIFIED);
    } else {
        hang_up(uplink, FIRST_RETRY_MS << uplink->failed_handshakes);
    }
}

struct uplink *uplink_new_in(void *context, uv_loop_t *loop, int64_t max_message_bytes,
                             const struct uplink_handlers *handlers, void *owner, struct error *err)
{
    static const struct endpoint_handlers own = {on_message, on_event};
    struct uplink *uplink = mem_zeroed(sizeof *uplink);

    if (endpoint_init(&uplink->endpoint, context, loop, ZMQ_DEALER, max_message_bytes, &own, err) <
        0) {
        uplink_free(uplink);
        return NULL;
    }
    endpoint_set(&uplink->endpoint, ZMQ_RECONNECT_IVL, FIRST_RETRY_MS);
    endpoint_set(&uplink->endpoint, ZMQ_RECONNECT_IVL_MAX, LAST_RETRY_MS);
    endpoint_set(&uplink->endpoint, ZMQ_CONNECT_TIMEOUT, CONNECT_TIMEOUT_MS);
    uv_timer_init(loop, &uplink->timer);
    uplink->timer.data = uplink;
    uplink->handlers = handlers;
    uplink->owner = owner;
    return uplink;
}

struct uplink *uplink_new(uv_loop_t *loop, int64_t max_message_bytes,
                          const struct uplink_handlers *handlers, void *owner, struct error *err)
{
    return uplink_new_in(NULL, loop, max_message_bytes, handlers, owner, err);
}

void uplink_free(struct uplink *uplink)
{
    if (!uplink)
        return;
    endpoint_done(&uplink->endpoint);
    free(uplink->address);
    free(uplink);
}

static void redirect(struct uplink *uplink, const char *scheme, const char *place)
{
    /* The pause lets the last events of a connection go by. */
    hang_up(uplink, uplink->address ? FIRST_RETRY_MS : 0);
    str_move(&uplink->address, str_format("%s://%s", scheme, place));
}

void uplink_connect_locally(struct uplink *uplink, const char *path)
{
    redirect(uplink, "ipc", path);
}

int uplink_connect(struct uplink *uplink, const struct ticket *ticket, struct error *err)
{
    AUTO_FREE char *public_key = key_public(ticket->secret_key, err);
    AUTO_FREE char *place = address_join(ticket->host, ticket->port);

    if (!public_key)
        return -1;
    redirect(uplink, "tcp", place);
    endpoint_set(&uplink->endpoint, ZMQ_IPV6, strchr(ticket->host, ':') != NULL);
    key_set(uplink->endpoint.socket, ZMQ_CURVE_SERVERKEY, ticket->controller_key);
    key_set(uplink->endpoint.socket, ZMQ_CURVE_PUBLICKEY, public_key);
    key_set(uplink->endpoint.socket, ZMQ_CURVE_SECRETKEY, ticket->secret_key);
    return 0;
}

void uplink_retry_later(struct uplink *uplink)
{
    hang_up(uplink, REFUSED_RETRY_MS);
}

void uplink_send(struct uplink *uplink, const char *bytes, size_t length)
{
    if (uplink->state == CONNECTED)
        endpoint_send(&uplink->endpoint, bytes, length, false);
}
