/* A descriptor that bytes are written to as it can take them, so that the writer never blocks. */
#pragma once

#include "base/buf.h"
#include "os/poll_set.h"

struct sink {
    int fd; /* -1 once it is closed or has failed; what is added is then dropped */
    bool never_blocks;
    int failure; /* the errno of a write that failed */
    struct buf waiting;
    size_t written; /* of `waiting` */
};

/* Takes the descriptor. */
struct sink sink_new(int fd);
void sink_done(struct sink *sink);

void sink_add(struct sink *sink, const char *bytes, size_t length);
bool sink_is_empty(const struct sink *sink);
/* Whether it has enough waiting that its sources should pause. */
bool sink_is_full(const struct sink *sink);

void sink_watch(const struct sink *sink, struct poll_set *set);
void sink_write(struct sink *sink, const struct poll_set *set);
