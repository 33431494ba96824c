#include "streams/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/str.h"

enum {
    FULL_BYTES = 1 << 16
};

/* srun's own output is shared with its shell, so only a new opening of it may be non-blocking. */
static int reopen_pipe(int fd)
{
    AUTO_FREE char *path = str_format("/proc/self/fd/%d", fd);
    int own_fd = open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);

    if (own_fd < 0)
        return fd;
    close(fd);
    return own_fd;
}

struct sink sink_new(int fd)
{
    struct stat status = {0};

    fstat(fd, &status);
    if (S_ISFIFO(status.st_mode) && (fcntl(fd, F_GETFL) & (O_ACCMODE | O_NONBLOCK)) == O_WRONLY)
        fd = reopen_pipe(fd);
    return (struct sink){fd, S_ISREG(status.st_mode) || (fcntl(fd, F_GETFL) & O_NONBLOCK)};
}

void sink_done(struct sink *sink)
{
    fd_close_at(&sink->fd);
    buf_done(&sink->waiting);
    sink->written = 0;
}

void sink_add(struct sink *sink, const char *bytes, size_t length)
{
    if (sink->fd < 0)
        return;
    buf_consume(&sink->waiting, TAKE(sink->written));
    buf_add(&sink->waiting, bytes, length);
}

bool sink_is_empty(const struct sink *sink)
{
    return !sink->waiting.length;
}

bool sink_is_full(const struct sink *sink)
{
    return sink->waiting.length - sink->written >= FULL_BYTES;
}

void sink_watch(const struct sink *sink, struct poll_set *set)
{
    if (!sink_is_empty(sink))
        poll_set_add(set, (struct pollfd){sink->fd, POLLOUT});
}

/* poll() promises room for only PIPE_BUF bytes. */
void sink_write(struct sink *sink, const struct poll_set *set)
{
    short events = poll_set_events(set, sink->fd);

    if (sink_is_empty(sink) || !(events || sink->never_blocks))
        return;

    size_t left = sink->waiting.length - sink->written;
    ssize_t length = write(sink->fd, sink->waiting.data + sink->written,
                           sink->never_blocks ? left : MIN(left, PIPE_BUF));

    /* A full pseudo-terminal that nobody has open says "try again" for ever. */
    if (length < 0 && ((errno != EAGAIN && errno != EINTR) || events & POLLHUP)) {
        sink->failure = errno;
        sink_done(sink);
        return;
    }
    sink->written += (size_t)MAX(length, 0);
    if (sink->written == sink->waiting.length)
        buf_consume(&sink->waiting, TAKE(sink->written));
}
