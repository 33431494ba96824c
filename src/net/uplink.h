/* An agent's connection to its controller, which is made again whenever it breaks. */
#pragma once

#include <uv.h>

#include "base/error.h"

struct uplink;

struct uplink_handlers {
    void (*connected)(void *owner);
    void (*message)(void *owner, const char *bytes, size_t length);
};

struct uplink *uplink_new(uv_loop_t *loop, int64_t max_message_bytes,
                          const struct uplink_handlers *handlers, void *owner, struct error *err);
/* Returns at once, whether or not anything listens at ZeroMQ's `address` yet. */
int uplink_connect(struct uplink *uplink, const char *address, struct error *err);
/* After loop_done(). */
void uplink_free(struct uplink *uplink);

/* Never blocks. A message may be lost, but then `connected` is called again. */
void uplink_send(struct uplink *uplink, const char *bytes, size_t length);
