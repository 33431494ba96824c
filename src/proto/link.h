/* Frames on a socket, for a poll() loop that the other end must never be able to hold up. */
#pragma once

#include <poll.h>

#include "proto/frame.h"

struct link {
    int fd; /* -1 when there is no connection, and then nothing is sent or received */
    struct buf received;
    struct buf unsent;
};

/* What to poll for. When it comes, call link_receive() until it is false, and link_flush(). */
struct pollfd link_pollfd(const struct link *link);

/* Gives the next whole message, if one has come. At the end of the stream, `fd` becomes -1. */
bool link_receive(struct link *link, struct message *message);
/* Receives all that has come, and drops it. */
void link_discard(struct link *link);

void link_send(struct link *link, enum message_type type, const void *body);
void link_flush(struct link *link);
/* Sends all that is unsent, unless the other end takes nothing for `timeout_ms`. */
void link_drain(struct link *link, int timeout_ms);

void link_done(struct link *link);
