/* Ties a process group's life to this process's, with no cgroup and no second process. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

struct tether {
    int ends[2];
};

/* The kernel kills the group at tether_done(), or when this process ends in whatever way. */
int tether_init(struct tether *tether, pid_t group, struct error *err);
void tether_done(struct tether *tether);
