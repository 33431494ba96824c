/* One running probe, and the channel on which it reports. */
#pragma once

#include <uv.h>

#include "model/config.h"
#include "proto/message.h"

/* Either may close the link. */
struct probe_handlers {
    void (*message)(void *owner, struct message *message);
    void (*ended)(void *owner);
};

struct probe_link *probe_link_open(uv_loop_t *loop, enum autodetect mode,
                                   const struct probe_handlers *handlers, void *owner,
                                   struct error *err);
/* Kills the probe without waiting for it. Also after loop_done(). */
void probe_link_close(struct probe_link *link);
