/*
 * Shares the controller's time. A request is served at once, unless its user has had USER_TURN_MS
 * since the loop last looked for others' requests. Then it waits for that user's next turn.
 */
#pragma once

#include <uv.h>

#include "base/vec.h"

/* A user on one host. */
struct asker {
    int64_t peer;
    int64_t uid;
};

/* Set the first two, and call turns_start(). */
struct turns {
    void (*serve)(void *owner, int64_t id);
    void *owner;
    VEC(struct turn) all; /* of those who have asked in this round, or still wait */
    uv_check_t round_end;
    uv_idle_t hurry;
};

void turns_start(struct turns *turns, uv_loop_t *loop);
/* After loop_done(). */
void turns_done(struct turns *turns);

/* Has `serve` called with `id`, now or later. */
void turns_take(struct turns *turns, struct asker asker, int64_t id);
