/* A ZeroMQ socket on the event loop, with its connection events. For hub.c and uplink.c. */
#pragma once

#include <uv.h>
#include <zmq.h>

#include "base/error.h"

enum {
    PATIENCE_MIN_MS = 2000,
    PATIENCE_MAX_MS = 20 * 1000,
};

/* A hub's call, which an uplink sends back. No other message starts with a zero byte. */
struct __attribute__((packed)) heartbeat {
    uint8_t zero;
    uint32_t patience_ms; /* big-endian: hang up unless there is another call by then */
};

struct endpoint;

struct endpoint_handlers {
    /* `sender` is a ROUTER's routing id, else empty. */
    void (*message)(struct endpoint *endpoint, zmq_msg_t *sender, zmq_msg_t *body);
    /* ZMQ_EVENT_HANDSHAKE_*, or ZMQ_EVENT_DISCONNECTED with the connection's descriptor. */
    void (*event)(struct endpoint *endpoint, int event, int value);
};

struct endpoint {
    void *context;
    bool owns_context;
    void *socket;
    void *monitor;
    uv_poll_t polls[2];
    uv_idle_t recheck;
    const struct endpoint_handlers *handlers;
};

/* `context` is ZeroMQ's, or NULL for one of its own. */
int endpoint_init(struct endpoint *endpoint, void *context, uv_loop_t *loop, int type,
                  int64_t max_message_bytes, const struct endpoint_handlers *handlers,
                  struct error *err);
/* After loop_done(). */
void endpoint_done(struct endpoint *endpoint);

void endpoint_set(struct endpoint *endpoint, int option, int value);
/* Sends one part of a message without ever blocking. Returns whether it was taken. */
bool endpoint_send(struct endpoint *endpoint, const void *bytes, size_t length, bool more);
/* Any use of the socket can swallow the edge that would have announced a message: call this then.
 */
void endpoint_recheck(struct endpoint *endpoint);

bool endpoint_is_heartbeat(zmq_msg_t *body);
/* Polls any ZeroMQ socket's descriptor. */
void endpoint_watch(uv_loop_t *loop, void *socket, uv_poll_t *poll, uv_poll_cb on_edge);
