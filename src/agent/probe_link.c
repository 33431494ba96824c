#include "agent/probe_link.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "os/spawn.h"
#include "proto/frame.h"

struct probe_link {
    const struct probe_handlers *handlers;
    void *owner;
    pid_t pid; /* 0 once it is killed or has hung up, since the number may then be another's */
    int fd;
    uv_poll_t poll;
    struct buf received;
};

static void on_readable(uv_poll_t *poll, int status, int events)
{
    struct probe_link *link = poll->data;
    char chunk[1 << 16];
    ssize_t length = TEMP_FAILURE_RETRY(read(link->fd, chunk, sizeof chunk));
    int taken = length > 0 ? 1 : -1;

    (void)status, (void)events;
    if (length > 0)
        buf_add(&link->received, chunk, (size_t)length);
    else
        link->pid = 0;
    while (taken > 0 && link->pid > 0) {
        AUTO(message) message = {0};

        if ((taken = frame_take_known(&link->received, &message)) > 0)
            link->handlers->message(link->owner, &message);
    }
    if (taken < 0) {
        uv_poll_stop(poll);
        link->handlers->ended(link->owner);
    }
}

struct probe_link *probe_link_open(uv_loop_t *loop, enum autodetect mode,
                                   const struct probe_handlers *handlers, void *owner,
                                   struct error *err)
{
    pid_t pid;
    int fd = spawn_probe(autodetect_names[mode], PROBE_SAMPLE, STDERR_FILENO, &pid, err);

    if (fd < 0)
        return NULL;

    struct probe_link *link = mem_zeroed(sizeof *link);
    *link = (struct probe_link){handlers, owner, pid, fd};
    uv_poll_init(loop, &link->poll, fd);
    link->poll.data = link;
    uv_poll_start(&link->poll, UV_READABLE, on_readable);
    return link;
}

void probe_link_ping(const struct probe_link *link)
{
    send(link->fd, "?", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
}

void probe_link_kill(struct probe_link *link)
{
    if (link->pid > 0)
        kill(TAKE(link->pid), SIGKILL);
    if (!uv_is_closing((uv_handle_t *)&link->poll))
        uv_poll_stop(&link->poll);
}

/* Its end of the channel stays open until its last thread has gone. */
bool probe_link_lingers(const struct probe_link *link)
{
    return poll(&(struct pollfd){link->fd, POLLRDHUP}, 1, 0) == 0;
}

static void release(uv_handle_t *poll)
{
    struct probe_link *link = poll->data;

    buf_done(&link->received);
    free(link);
}

void probe_link_close(struct probe_link *link)
{
    if (!link)
        return;

    uv_handle_t *poll = (uv_handle_t *)&link->poll;
    bool loop_is_done = uv_is_closing(poll);

    probe_link_kill(link);
    if (!loop_is_done)
        uv_close(poll, release);
    fd_close_at(&link->fd);
    if (loop_is_done)
        release(poll);
}
