/* TCP sockets, by numeric address. Those that are returned never block, and close on exec. */
#pragma once

#include "base/error.h"

/*
 * Listens on a free port from `first` to `last`, or on any if those are 0. Fails with EADDRINUSE if
 * there is none.
 */
int tcp_listen(const char *host, int64_t first, int64_t last, int64_t *port, struct error *err);

/* Starts to connect. The socket becomes writable when tcp_outcome() is known. */
int tcp_connect(const char *host, int64_t port, struct error *err);
/* 0, or an errno value. */
int tcp_outcome(int fd);
