#include "cli/srun/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FULL_BYTES = 1 << 16
};

struct sink sink_new(int fd)
{
    struct stat status;
    bool regular = fstat(fd, &status) == 0 && S_ISREG(status.st_mode);

    return (struct sink){fd, regular || (fcntl(fd, F_GETFL) & O_NONBLOCK)};
}

void sink_done(struct sink *sink)
{
    fd_close_at(&sink->fd);
    buf_done(&sink->waiting);
    sink->written = 0;
}

void sink_add(struct sink *sink, const char *bytes, size_t length)
{
    if (sink->fd >= 0)
        buf_add(&sink->waiting, bytes, length);
}

bool sink_is_empty(const struct sink *sink)
{
    return !sink->waiting.length;
}

bool sink_is_full(const struct sink *sink)
{
    return sink->waiting.length >= FULL_BYTES;
}

/* srun's own output is shared with its shell, so it cannot be made non-blocking. */
void sink_write(struct sink *sink)
{
    size_t left = sink->waiting.length - sink->written;
    ssize_t length = write(sink->fd, sink->waiting.data + sink->written,
                           sink->never_blocks ? left : MIN(left, PIPE_BUF));

    if (length < 0 && errno != EAGAIN && errno != EINTR) {
        sink->failure = errno;
        sink_done(sink);
        return;
    }
    sink->written += (size_t)MAX(length, 0);
    if (sink->written == sink->waiting.length)
        buf_consume(&sink->waiting, TAKE(sink->written));
}
