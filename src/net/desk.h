/*
 * The socket at which commands make their requests. A user is who the kernel says. A connection has
 * one request in hand at a time, so a client that does not read its answers cannot make them pile
 * up. Requests and answers are messages' texts, which the desk does not look into.
 *
 * Each user is held to the bounds on connections and bytes. A large request for which its user has
 * no room is left unread until there is, so a sweep of them is slowed and not refused.
 */
#pragma once

#include <uv.h>

#include "proto/message.h"

struct desk;

struct desk_handlers {
    void (*request)(void *owner, const struct visitor *visitor, const char *text, size_t length);
    /* A connection has closed, perhaps with a request in hand. */
    void (*left)(void *owner, int64_t connection);
};

struct desk *desk_new(uv_loop_t *loop, const char *path, const struct desk_handlers *handlers,
                      void *owner, struct error *err);
/* After loop_done(). */
void desk_free(struct desk *desk);

/* Both do nothing unless the connection with this id has a request in hand. */
void desk_answer(struct desk *desk, int64_t id, const char *text, size_t length);
void desk_refuse(struct desk *desk, int64_t id, const struct error *err);
