#include "net/zap.h"

#include <errno.h>
#include <unistd.h>

#include "base/str.h"
#include "net/endpoint.h"
#include "net/keys.h"

/* The parts of a request, as ZeroMQ's RFC 27 has them. */
enum part {
    PART_VERSION,
    PART_REQUEST_ID,
    PART_DOMAIN,
    PART_ADDRESS,
    PART_ROUTING_ID,
    PART_MECHANISM,
    PART_KEY,
    PART_COUNT
};

struct zap_request {
    zmq_msg_t parts[PART_COUNT];
};

static void zap_request_done(struct zap_request *request)
{
    for (int i = 0; i < PART_COUNT; i++)
        zmq_msg_close(&request->parts[i]);
}

static bool receive(void *socket, struct zap_request *request)
{
    for (int i = 0; i < PART_COUNT; i++)
        zmq_msg_init(&request->parts[i]);
    for (int i = 0;; i = MIN(i + 1, PART_KEY)) {
        if (TEMP_FAILURE_RETRY(zmq_msg_recv(&request->parts[i], socket, ZMQ_DONTWAIT)) < 0)
            return false;
        if (!zmq_msg_more(&request->parts[i]))
            return true;
    }
}

static char *text_of(struct zap_request *request, enum part part)
{
    return str_copy_n(zmq_msg_data(&request->parts[part]), zmq_msg_size(&request->parts[part]));
}

/* The User-Id, or NULL to refuse. */
static char *identify(const struct zap *zap, struct zap_request *request)
{
    AUTO_FREE char *mechanism = text_of(request, PART_MECHANISM);
    AUTO_FREE char *domain = text_of(request, PART_DOMAIN);
    AUTO_FREE char *address = text_of(request, PART_ADDRESS);

    if (str_equal(mechanism, "NULL") && str_equal(domain, ZAP_LOCAL))
        return TAKE(domain);
    if (!str_equal(mechanism, "CURVE") || zmq_msg_size(&request->parts[PART_KEY]) != KEY_BYTES)
        return NULL;

    AUTO_FREE char *key = key_format(zmq_msg_data(&request->parts[PART_KEY]));
    return zap->admit(zap->owner, key, str_after(address, "::ffff:") ?: address) ? TAKE(key) : NULL;
}

static void send_text(void *socket, const char *text, int flags)
{
    TEMP_FAILURE_RETRY(zmq_send(socket, text, strlen(text), flags | ZMQ_DONTWAIT));
}

static bool answer_one(struct zap *zap)
{
    AUTO(zap_request) request;

    if (!receive(zap->socket, &request))
        return false;

    AUTO_FREE char *id = text_of(&request, PART_REQUEST_ID), *user = identify(zap, &request);
    const char *const reply[] = {"1.0", id, user ? "200" : "400", "", user ?: "", ""};
    for (size_t i = 0; i < COUNT_OF(reply); i++)
        send_text(zap->socket, reply[i], i + 1 < COUNT_OF(reply) ? ZMQ_SNDMORE : 0);
    return true;
}

/* Each request costs ZeroMQ's thread a key exchange, and us far less, so this catches up. */
static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    while (answer_one(poll->data))
        continue;
}

int zap_init(struct zap *zap, uv_loop_t *loop, void *context, struct error *err)
{
    zap->socket = zmq_socket(context, ZMQ_REP);
    if (!zap->socket || zmq_bind(zap->socket, "inproc://zeromq.zap.01") < 0)
        return error_set(err, errno, "cannot set up ZeroMQ: %s", zmq_strerror(errno));
    zmq_setsockopt(zap->socket, ZMQ_LINGER, &(int){0}, sizeof(int));
    zap->poll.data = zap;
    endpoint_watch(loop, zap->socket, &zap->poll, on_readable);
    answer_one(zap); /* the descriptor signals only once a receive has found nothing */
    return 0;
}

void zap_done(struct zap *zap)
{
    zmq_close(zap->socket);
}
