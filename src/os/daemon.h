/*
 * Being a daemon, and finding one. A daemon holds a lock on its pid file for as long as it lives,
 * so a stale file or a reused pid is never mistaken for it.
 */
#pragma once

#include <sys/types.h>

#include "base/error.h"

/* Sets the process up, and takes the pid file for good. Fails with EALREADY if another has it. */
int daemon_begin(const char *pid_file, struct error *err);
/* Writes a running daemon's pid to `path` too, for a site's scripts. daemon_end() removes that. */
int daemon_copy_pid(const char *pid_file, const char *path, pid_t pid, struct error *err);
void daemon_end(const char *pid_file);
/* Keeps every other process that asks out of a directory, for good. */
int daemon_lock_dir(const char *dir, struct error *err);

/*
 * Tells `berth up`, if it is waiting on SPAWN_CHANNEL_FD, that the daemon is ready (`failure` NULL)
 * or why it cannot start. Only the first call counts.
 */
void daemon_report(int *channel_fd, const char *failure);

/* The pid of the daemon that holds `pid_file`; 0 if none does, -1 if that cannot be told. */
pid_t daemon_find(const char *pid_file, struct error *err);

/* What a daemon reports when it is ready. It is systemd's word, so that the channel can be
 * systemd's. */
#define DAEMON_READY "READY=1"
/* Gives an agent its token, which on a command line every user could read. */
#define DAEMON_TOKEN_VARIABLE "BERTH_JOIN_TOKEN"
