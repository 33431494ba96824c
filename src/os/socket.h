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
/* For a socket that takes datagrams, such as systemd's. */
int socket_connect_datagrams(const char *path, struct error *err);

/* Who the kernel says is at the other end. */
int socket_peer(int fd, struct ucred *peer, struct error *err);

/* The supplementary groups that it had when it connected. */
struct ints socket_peer_groups(int fd);

int socket_pair(int ends[2], struct error *err);
/* One that keeps packets apart. The first end's sends time out as socket_connect()'s do. */
int socket_packet_pair(int ends[2], int timeout_ms, struct error *err);

enum {
    SOCKET_FDS_MAX = 4
};

/* Passes descriptors. Receiving leaves the rest of `fds` as it is. */
int socket_send_fds(int fd, const int *fds, size_t count, struct error *err);
int socket_receive_fds(int fd, int *fds, size_t least, size_t most, struct error *err);
/* The same with data, and at least one descriptor. Receiving fails with ECONNRESET at the end. */
int socket_send_packet(int fd, struct iovec data, const int *fds, size_t count, struct error *err);
int socket_receive_packet(int fd, struct iovec data, int *fds, size_t most, struct error *err);

/*
 * A name for `path` that fits in a socket address. It holds while `*dir_fd`, which the caller
 * closes, is open. NULL with `err` set on failure.
 */
char *socket_short_path(const char *path, int *dir_fd, struct error *err);
