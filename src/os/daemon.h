/*
 * Being a daemon, and finding one. A daemon holds a lock on its pid file for as long as it lives,
 * so a stale file or a reused pid is never mistaken for it.
 */
#pragma once

#include <sys/types.h>

#include "base/error.h"

/* Sets the process up, and takes the pid file for good. Fails with EALREADY if another has it. */
int daemon_begin(const char *pid_file, struct error *err);
/* Keeps every other process that asks out of a directory, for good. */
int daemon_lock_dir(const char *dir, struct error *err);

/*
 * Tells `berth up`, if it is waiting on SPAWN_CHANNEL_FD, that the daemon is ready (`failure` NULL)
 * or why it cannot start. Only the first call counts.
 */
void daemon_report(int *channel_fd, const char *failure);

/* The pid of the daemon that holds `pid_file`; 0 if none does, -1 if that cannot be told. */
pid_t daemon_find(const char *pid_file, struct error *err);

/* What a daemon reports when it is ready. */
#define DAEMON_READY "ready"
