/*
 * The agent's end of the nursery, a berth-supervisor that forks all the others. Loading a program
 * and its NSS modules for each step would cost more than a short job does.
 *
 * It is started by the first step, leaves with the agent, and holds nothing that it could lose.
 */
#pragma once

#include "os/fence.h"

struct nursery {
    char *program;
    const char *spool;
    pid_t anchor; /* in whose cgroups it is to live, or 0 */
    int fd;       /* -1 while there is none */
    struct fence_cache filters;
};

int nursery_init(struct nursery *nursery, const char *spool, pid_t anchor, struct error *err);
void nursery_done(struct nursery *nursery);

/*
 * Has a supervisor started for the step in `dir`. If that comes to nothing, `listener_fd` is closed
 * as if it had died. `fence` is to be loaded as a BPF filter, or NULL.
 */
int nursery_order(struct nursery *nursery, const char *dir, int listener_fd,
                  const struct fence *fence, struct error *err);
