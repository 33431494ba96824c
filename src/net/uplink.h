/*
 * An agent's connection to its controller, which is made again whenever it breaks or falls silent.
 * Nothing that was sent on one connection arrives on another.
 */
#pragma once

#include <uv.h>

#include "net/keys.h"

struct uplink;

enum uplink_loss {
    UPLINK_CLOSED,     /* a connection has ended */
    UPLINK_SILENT,     /* or was given up */
    UPLINK_DENIED,     /* the controller does not know our key */
    UPLINK_UNVERIFIED, /* time and again, what answers fails to prove the controller's key */
};

struct uplink_handlers {
    void (*connected)(void *owner);
    void (*lost)(void *owner, enum uplink_loss loss);
    void (*message)(void *owner, const char *bytes, size_t length);
};

struct uplink *uplink_new(uv_loop_t *loop, int64_t max_message_bytes,
                          const struct uplink_handlers *handlers, void *owner, struct error *err);
/* The same in a ZeroMQ context of the caller's, so that many can share its threads. */
struct uplink *uplink_new_in(void *context, uv_loop_t *loop, int64_t max_message_bytes,
                             const struct uplink_handlers *handlers, void *owner,
                             struct error *err);
/* After loop_done(). */
void uplink_free(struct uplink *uplink);

/* Both hang up first, and return at once, whether or not anything listens there yet. */
void uplink_connect_locally(struct uplink *uplink, const char *path);
/* The ticket must be valid. */
int uplink_connect(struct uplink *uplink, const struct ticket *ticket, struct error *err);
/* Hangs up, and lets a few seconds pass before it connects again. `lost` is not called. */
void uplink_retry_later(struct uplink *uplink);

/* Never blocks. A message may be lost, but then so is the connection. */
void uplink_send(struct uplink *uplink, const char *bytes, size_t length);
