#include "proto/link.h"

#include <errno.h>
#include <sys/socket.h>

struct pollfd link_pollfd(const struct link *link)
{
    return (struct pollfd){link->fd, link->unsent.length ? POLLIN | POLLOUT : POLLIN};
}

bool link_receive(struct link *link, struct message *message)
{
    char chunk[1 << 14];
    int taken = 0;

    while (link->fd >= 0 && (taken = frame_take_known(&link->received, message)) == 0) {
        ssize_t length = recv(link->fd, chunk, sizeof chunk, MSG_DONTWAIT);

        if (length < 0 && (errno == EAGAIN || errno == EINTR))
            return false;
        if (length <= 0)
            break;
        buf_add(&link->received, chunk, (size_t)length);
    }
    if (taken <= 0)
        link_done(link);
    return taken > 0;
}

void link_discard(struct link *link)
{
    for (bool more = true; more;) {
        AUTO(message) message = {0};

        more = link_receive(link, &message);
    }
}

void link_send(struct link *link, enum message_type type, const void *body)
{
    if (link->fd < 0)
        return;
    frame_encode(&link->unsent, type, body);
    link_flush(link);
}

void link_flush(struct link *link)
{
    if (!link->unsent.length)
        return;

    ssize_t sent =
        send(link->fd, link->unsent.data, link->unsent.length, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent >= 0)
        buf_consume(&link->unsent, (size_t)sent);
    else if (errno != EAGAIN && errno != EINTR)
        buf_done(&link->unsent); /* link_receive() will find the end of the stream */
}

void link_drain(struct link *link, int timeout_ms)
{
    while (link->unsent.length && poll(&(struct pollfd){link->fd, POLLOUT}, 1, timeout_ms) > 0)
        link_flush(link);
}

void link_done(struct link *link)
{
    fd_close_at(&link->fd);
    buf_done(&link->received);
    buf_done(&link->unsent);
}
