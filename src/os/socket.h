/*
 * Unix stream sockets. A path may be of any length; one that starts with `@` is in the abstract
 * namespace. Functions that make a socket return it, close-on-exec, or -1.
 */
#pragma once

#include <sys/socket.h>
#include <sys/types.h>

#include "base/error.h"
#include "base/vec.h"

/* Replaces whatever is at `path`, so hold the lock that makes it yours. */
int socket_listen(const char *path, mode_t mode, struct error *err);
/* Sends and the connection itself fail with EAGAIN after `timeout_ms` without progress. */
int socket_connect(const char *path, int timeout_ms, struct error *err);

/* Who the kernel says is at the other end. */
int socket_peer(int fd, struct ucred *peer, struct error *err);

/* The supplementary groups that it had when it connected. */
struct ints socket_peer_groups(int fd);

/* Passes a task's standard input, output and error. Receiving never waits. */
int socket_send_stdio(int fd, const int stdio[3], struct error *err);
int socket_receive_stdio(int fd, int stdio[3], struct error *err);

/*
 * A name for `path` that fits in a socket address. It holds while `*dir_fd`, which the caller
 * closes, is open. NULL with `err` set on failure.
 */
char *socket_short_path(const char *path, int *dir_fd, struct error *err);
