/*
 * Our own accept4(), which libuv and ZeroMQ call in place of the C library's. With no descriptor
 * left neither says so, and both would spin: ZeroMQ always, and libuv once another thread has taken
 * its spare one. Here the connection waits in the backlog instead.
 */
#include <errno.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/log.h"
#include "os/clock.h"

enum {
    PAUSE_MS = 10,
    COMPLAINT_MS = 60 * 1000,
};

/* What the linker is told to look for, since a sanitizer's library has an accept4() too. */
const char net_has_own_accept;

static void complain(int code)
{
    static _Atomic int64_t next_ms;

    if (clock_steady_ms() < next_ms)
        return;
    next_ms = clock_steady_ms() + COMPLAINT_MS;
    log_error("cannot take a connection: %s\nRaise %s.", strerror(code),
              code == EMFILE ? "`ulimit -n`, or LimitNOFILE= in the unit" : "fs.file-max");
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int accept4(int listener, __SOCKADDR_ARG address, socklen_t *restrict length, int flags)
{
    int fd = (int)syscall(SYS_accept4, listener, address.__sockaddr__, length, flags), code = errno;

    if (fd >= 0 || (code != EMFILE && code != ENFILE))
        return fd;
    complain(code);
    clock_sleep(PAUSE_MS);
    errno = EAGAIN;
    return -1;
}
