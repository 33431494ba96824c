/* One call of poll(), to which several parts of a program add what they are waiting for. */
#pragma once

#include <poll.h>

#include "base/vec.h"

/* A zeroed one waits for nothing, for ever. */
struct poll_set {
    VEC(struct pollfd) watched;
    VEC(short) events; /* by descriptor */
    bool has_timeout;
    int timeout_ms;
};

/* Both ignore -1. */
void poll_set_add(struct poll_set *set, struct pollfd watched);
void poll_set_limit(struct poll_set *set, int timeout_ms);

void poll_set_wait(struct poll_set *set);
/* What the wait found on a descriptor; 0 for one that was not watched. */
short poll_set_events(const struct poll_set *set, int fd);

void poll_set_done(struct poll_set *set);
