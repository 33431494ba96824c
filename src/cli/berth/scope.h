/*
 * A cgroup of the agent's own. On cgroup v2, CPU and memory limits need one, and a login shell's is
 * shared. So where systemd runs, it is asked for a delegated scope.
 */
#pragma once

#include "base/strv.h"

/* Call it before starting any daemon: if this process has its cgroup to itself, that will do. */
void scope_prepare(void);
/* Adds what has to come before the agent's command, if anything. */
void scope_add_launcher(struct strv *command);
