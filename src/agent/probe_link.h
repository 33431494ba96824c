/* One running probe, and the channel on which it reports. */
#pragma once

#include <uv.h>

#include "model/config.h"
#include "proto/message.h"

/* Either may kill the probe or close the link. */
struct probe_handlers {
    void (*message)(void *owner, struct message *message);
    void (*ended)(void *owner);
};

struct probe_link *probe_link_open(uv_loop_t *loop, enum autodetect mode,
                                   const struct probe_handlers *handlers, void *owner,
                                   struct error *err);
/* Asks it to repeat its survey, to show that it is alive. */
void probe_link_ping(const struct probe_link *link);
/* No handler is called after this. The probe may linger, stuck in the kernel. */
void probe_link_kill(struct probe_link *link);
bool probe_link_lingers(const struct probe_link *link);
/* Also after loop_done(). Kills the probe if need be. */
void probe_link_close(struct probe_link *link);
