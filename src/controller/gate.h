/*
 * The commit gate. Nothing leaves the controller, neither an answer nor a launch, until every
 * change made before it is on disk. Changes that come in during a commit share the next one.
 */
#pragma once

#include <uv.h>

#include "core/core.h"
#include "proto/message.h"
#include "store/store.h"

struct gate;

struct outgoing {
    void (*deliver)(void *owner, int64_t to, struct message *message);
    void *owner;
    int64_t to; /* an id, since the receiver may be gone by then */
    struct message message;
};

/* Takes the store. */
struct gate *gate_new(uv_loop_t *loop, struct core *core, struct store *store);
/* Before loop_done(): start nothing more. What is not committed was never acknowledged. */
void gate_shut(struct gate *gate);
void gate_free(struct gate *gate);

/*
 * Takes the message, and delivers it in its turn. The LAUNCH of a batch step gets its payload on
 * the way, which keeps scripts and environments out of the controller's memory.
 */
void gate_send(struct gate *gate, struct outgoing outgoing);
