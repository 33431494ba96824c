/* A ZeroMQ socket on the event loop, with its connection events. For hub.c and uplink.c. */
#pragma once

#include <uv.h>
#include <zmq.h>

#include "base/error.h"

struct endpoint;

struct endpoint_handlers {
    /* `sender` is a ROUTER's routing id, else empty. */
    void (*message)(struct endpoint *endpoint, zmq_msg_t *sender, zmq_msg_t *body);
    /* ZMQ_EVENT_HANDSHAKE_SUCCEEDED, or ZMQ_EVENT_DISCONNECTED with the connection's descriptor. */
    void (*event)(struct endpoint *endpoint, int event, int fd);
};

struct endpoint {
    void *context;
    void *socket;
    void *monitor;
    uv_poll_t polls[2];
    uv_idle_t recheck;
    const struct endpoint_handlers *handlers;
};

int endpoint_init(struct endpoint *endpoint, uv_loop_t *loop, int type, int64_t max_message_bytes,
                  const struct endpoint_handlers *handlers, struct error *err);
/* After loop_done(). */
void endpoint_done(struct endpoint *endpoint);

void endpoint_set(struct endpoint *endpoint, int option, int value);
/* Sends one part of a message without ever blocking. Returns whether it was taken. */
bool endpoint_send(struct endpoint *endpoint, const void *bytes, size_t length, bool more);
