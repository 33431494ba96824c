/* The controller's end of its agents' connections. Each connection is a peer with a new id. */
#pragma once

#include <uv.h>

#include "base/error.h"

struct hub;

struct hub_handlers {
    void (*message)(void *owner, int64_t peer, const char *bytes, size_t length);
    void (*gone)(void *owner, int64_t peer);
};

struct hub *hub_new(uv_loop_t *loop, int64_t max_message_bytes, const struct hub_handlers *handlers,
                    void *owner, struct error *err);
/* `address` is ZeroMQ's, such as "ipc:///run/berth/private/agent.sock". */
int hub_listen(struct hub *hub, const char *address, struct error *err);
/* After loop_done(). */
void hub_free(struct hub *hub);

/* Never blocks. If the peer turns out to be gone, the handler hears of it. */
void hub_send(struct hub *hub, int64_t id, const char *bytes, size_t length);
