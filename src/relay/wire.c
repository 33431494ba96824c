#include "relay/wire.h"

#include <errno.h>
#include <inttypes.h>
#include <zmq.h>

#include "base/str.h"
#include "proto/codec.h"
#include "relay/hex.h"

#define ZAP_ADDRESS "inproc://zeromq.zap.01"
#define MONITOR_ADDRESS "inproc://monitor"

enum {
    Z85_KEY_BYTES = 41,
    LINGER_MS = 500,
    FIRST_RETRY_MS = 50,
    LAST_RETRY_MS = 1000,
    CONNECT_TIMEOUT_MS = 3000,
    KEEPALIVE_S = 5,
    SILENCE_MS = 15 * 1000, /* after which a new connection is quicker than TCP's own retries */
    /* A ZAP request's parts. */
    ZAP_VERSION = 0,
    ZAP_REQUEST_ID = 1,
    ZAP_KEY = 6,
};

struct key_pair {
    char secret[Z85_KEY_BYTES];
    char public[Z85_KEY_BYTES];
};

/* A whole message. */
struct frames {
    VEC_OF(struct buf);
};

static void frames_done(struct frames *frames)
{
    vec_each (frame, frames)
        buf_done(frame);
    vec_free(frames);
}

static bool receive(void *socket, struct frames *frames)
{
    zmq_msg_t part;

    zmq_msg_init(&part);
    while (zmq_msg_recv(&part, socket, ZMQ_DONTWAIT) >= 0) {
        buf_add(vec_push(frames), zmq_msg_data(&part), zmq_msg_size(&part));
        if (!zmq_msg_more(&part))
            break;
    }
    zmq_msg_close(&part);
    return frames->count > 0;
}

static void send_part(void *socket, const void *bytes, size_t length, bool is_last)
{
    zmq_send(socket, bytes, length, ZMQ_DONTWAIT | (is_last ? 0 : ZMQ_SNDMORE));
}

static void set(void *socket, int option, int value)
{
    zmq_setsockopt(socket, option, &value, sizeof value);
}

static int fail(const char *action, struct error *err)
{
    return error_set(err, errno, "cannot %s: %s", action, zmq_strerror(errno));
}

static int read_key(struct key_pair *pair, const char *hex, struct error *err)
{
    AUTO(buf) bytes = {0};

    if (!hex_decode(&bytes, hex) || bytes.length != WIRE_KEY_BYTES)
        return error_set(err, EINVAL, "the step's key is malformed");
    zmq_z85_encode(pair->secret, (const uint8_t *)bytes.data, bytes.length);
    return zmq_curve_public(pair->public, pair->secret) < 0 ? fail("use ZeroMQ's CURVE", err) : 0;
}

static int set_key(void *socket, int option, const char key[Z85_KEY_BYTES], struct error *err)
{
    return zmq_setsockopt(socket, option, key, Z85_KEY_BYTES) < 0 ? fail("set a key", err) : 0;
}

static int open_sockets(struct wire *wire, int type, int aside_type, struct error *err)
{
    wire->context = zmq_ctx_new();
    wire->socket = zmq_socket(wire->context, type);
    wire->aside = zmq_socket(wire->context, aside_type);
    if (!wire->socket || !wire->aside)
        return fail("set up ZeroMQ", err);
    zmq_setsockopt(wire->socket, ZMQ_MAXMSGSIZE, &(int64_t){INT64_C(2) * SEGMENT_MAX_BYTES},
                   sizeof(int64_t));
    set(wire->socket, ZMQ_SNDHWM, 0); /* the lanes' windows bound it */
    set(wire->socket, ZMQ_LINGER, LINGER_MS);
    set(wire->aside, ZMQ_LINGER, 0);
    /* The kernel's, not ZeroMQ's heartbeats: it answers for a process that is suspended. */
    set(wire->socket, ZMQ_TCP_KEEPALIVE, 1);
    set(wire->socket, ZMQ_TCP_KEEPALIVE_IDLE, KEEPALIVE_S);
    set(wire->socket, ZMQ_TCP_KEEPALIVE_INTVL, KEEPALIVE_S);
    set(wire->socket, ZMQ_TCP_MAXRT, SILENCE_MS);
    return 0;
}

static char *address_of(struct wire *wire, const struct contact *contact)
{
    bool is_v6 = strchr(contact->host, ':');

    set(wire->socket, ZMQ_IPV6, is_v6);
    return str_format(is_v6 ? "tcp://[%s]:%" PRId64 : "tcp://%s:%" PRId64, contact->host,
                      contact->port);
}

int wire_listen(struct wire *wire, const struct contact *contact, int fd, struct error *err)
{
    struct key_pair hub, relay;

    if (read_key(&hub, contact->hub_key, err) < 0 ||
        read_key(&relay, contact->relay_key, err) < 0 ||
        open_sockets(wire, ZMQ_ROUTER, ZMQ_REP, err) < 0 ||
        set_key(wire->socket, ZMQ_CURVE_SECRETKEY, hub.secret, err) < 0)
        return -1;
    zmq_z85_decode((uint8_t *)wire->admitted, relay.public);
    set(wire->socket, ZMQ_CURVE_SERVER, 1);
    set(wire->socket, ZMQ_USE_FD, fd);

    AUTO_FREE char *address = address_of(wire, contact);
    if (zmq_bind(wire->aside, ZAP_ADDRESS) < 0 || zmq_bind(wire->socket, address) < 0)
        return fail("listen", err);
    return 0;
}

int wire_connect(struct wire *wire, const struct contact *contact, struct error *err)
{
    struct key_pair hub, relay;

    if (read_key(&hub, contact->hub_key, err) < 0 ||
        read_key(&relay, contact->relay_key, err) < 0 ||
        open_sockets(wire, ZMQ_DEALER, ZMQ_PAIR, err) < 0 ||
        set_key(wire->socket, ZMQ_CURVE_SERVERKEY, hub.public, err) < 0 ||
        set_key(wire->socket, ZMQ_CURVE_PUBLICKEY, relay.public, err) < 0 ||
        set_key(wire->socket, ZMQ_CURVE_SECRETKEY, relay.secret, err) < 0)
        return -1;
    set(wire->socket, ZMQ_LINGER, 0); /* a node leaves only when it has nothing more to say */
    set(wire->socket, ZMQ_RECONNECT_IVL, FIRST_RETRY_MS);
    set(wire->socket, ZMQ_RECONNECT_IVL_MAX, LAST_RETRY_MS);
    set(wire->socket, ZMQ_CONNECT_TIMEOUT, CONNECT_TIMEOUT_MS);
    set(wire->socket, ZMQ_HANDSHAKE_IVL, 0); /* srun may be stopped for any length of time */

    AUTO_FREE char *address = address_of(wire, contact);
    if (zmq_socket_monitor(wire->socket, MONITOR_ADDRESS, ZMQ_EVENT_ALL) < 0 ||
        zmq_connect(wire->aside, MONITOR_ADDRESS) < 0 || zmq_connect(wire->socket, address) < 0)
        return fail("connect", err);
    return 0;
}

void wire_done(struct wire *wire)
{
    /* A socket that closes while its monitor has no reader can block ZeroMQ's thread. */
    zmq_socket_monitor(wire->socket, NULL, 0);
    zmq_close(wire->socket);
    zmq_close(wire->aside);
    zmq_ctx_term(wire->context);
    *wire = (struct wire){0};
}

static void watch(void *socket, struct poll_set *set)
{
    int fd = -1, events = 0;

    zmq_getsockopt(socket, ZMQ_FD, &fd, &(size_t){sizeof fd});
    zmq_getsockopt(socket, ZMQ_EVENTS, &events, &(size_t){sizeof events});
    poll_set_add(set, (struct pollfd){fd, POLLIN});
    if (events & ZMQ_POLLIN)
        poll_set_limit(set, 0);
}

void wire_watch(const struct wire *wire, struct poll_set *set)
{
    watch(wire->socket, set);
    watch(wire->aside, set);
}

void wire_send(struct wire *wire, const struct buf *receiver, const struct segment *segment,
               const struct buf *bytes)
{
    AUTO_FREE char *header = codec_to_text(&segment_schema, segment);

    if (receiver)
        send_part(wire->socket, receiver->data, receiver->length, false);
    send_part(wire->socket, header, strlen(header), false);
    send_part(wire->socket, bytes->data, bytes->length, true);
}

bool wire_receive(struct wire *wire, struct packet *packet)
{
    for (;;) {
        AUTO(frames) frames = {0};

        if (!receive(wire->socket, &frames))
            return false;
        if (frames.count < 2 ||
            codec_from_text(&segment_schema, buf_text(&frames.items[frames.count - 2]),
                            &packet->segment, NULL) < 0)
            continue;
        packet->bytes = TAKE(frames.items[frames.count - 1]);
        packet->sender = TAKE(frames.items[0]);
        return true;
    }
}

void packet_done(struct packet *packet)
{
    buf_done(&packet->sender);
    buf_done(&packet->bytes);
}

static void answer_zap(struct wire *wire, const struct frames *request)
{
    const struct buf *key = request->count > ZAP_KEY ? &request->items[ZAP_KEY] : &(struct buf){0};
    bool is_ours = key->length == WIRE_KEY_BYTES && !memcmp(key->data, wire->admitted, key->length);
    const char *rest[] = {is_ours ? "200" : "400", "", "", ""}; /* status, text, user, metadata */

    for (size_t i = ZAP_VERSION; i <= ZAP_REQUEST_ID; i++)
        send_part(wire->aside, request->items[i].data, request->items[i].length, false);
    for (size_t i = 0; i < COUNT_OF(rest); i++)
        send_part(wire->aside, rest[i], strlen(rest[i]), i + 1 == COUNT_OF(rest));
}

void wire_admit(struct wire *wire)
{
    for (bool more = true; more;) {
        AUTO(frames) request = {0};

        if ((more = receive(wire->aside, &request)))
            answer_zap(wire, &request);
    }
}

int wire_next_event(struct wire *wire)
{
    AUTO(frames) frames = {0};
    uint16_t event = 0;

    if (receive(wire->aside, &frames))
        memcpy(&event, frames.items[0].data, sizeof event);
    return event;
}
