#include "os/tcp.h"

#include <errno.h>
#include <netdb.h>
#include <unistd.h>

#include "base/str.h"

/* The port is at the same place in both. */
union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

static int open_for(const char *host, union address *address, struct error *err)
{
    struct addrinfo *found;

    if (getaddrinfo(host, NULL, &(struct addrinfo){.ai_flags = AI_NUMERICHOST}, &found) != 0)
        return error_set(err, EINVAL, "'%s' is not a numeric address", host);
    *address = (union address){.v6 = {0}};
    memcpy(address, found->ai_addr, found->ai_addrlen);
    freeaddrinfo(found);

    int fd = socket(address->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    return fd < 0 ? error_sys(err, "cannot make a socket") : fd;
}

static int listen_at(const char *host, int64_t *port, struct error *err)
{
    union address address;
    AUTO_CLOSE int fd = open_for(host, &address, err);

    if (fd < 0)
        return -1;
    address.v4.sin_port = htons((uint16_t)*port);
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(fd, &address.any, sizeof address) < 0 || listen(fd, SOMAXCONN) < 0 ||
        getsockname(fd, &address.any, &(socklen_t){sizeof address}) < 0)
        return error_sys(err, "cannot listen on %s", host);
    *port = ntohs(address.v4.sin_port);
    return fd_take(&fd);
}

int tcp_listen(const char *host, int64_t first, int64_t last, int64_t *port, struct error *err)
{
    int64_t count = last - first + 1, start = getpid(); /* so that few try the same ones */

    for (int64_t tries = 1;; tries++) {
        int64_t candidate = first + (start + tries) % count;
        int fd = listen_at(host, &candidate, err);

        if (fd >= 0) {
            error_done(err);
            *port = candidate;
        }
        if (fd >= 0 || err->code != EADDRINUSE || tries == count)
            return fd;
    }
}

int tcp_connect(const char *host, int64_t port, struct error *err)
{
    union address address;
    AUTO_CLOSE int fd = open_for(host, &address, err);

    if (fd < 0)
        return -1;
    address.v4.sin_port = htons((uint16_t)port);
    if (connect(fd, &address.any, sizeof address) < 0 && errno != EINPROGRESS)
        return error_sys(err, "cannot connect to %s", host);
    return fd_take(&fd);
}

int tcp_outcome(int fd)
{
    int code = 0;

    getsockopt(fd, SOL_SOCKET, SO_ERROR, &code, &(socklen_t){sizeof code});
    return code;
}
