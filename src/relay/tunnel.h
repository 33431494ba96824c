/*
 * One end of a node's four lanes to its srun: the three streams and the messages. Each lane joins a
 * socket here to one at the other end, and closes it when that one has closed.
 *
 * Segments may be lost, as when a connection breaks: bytes are kept until they are acknowledged,
 * and sent again after tunnel_rewind(). Each lane has its own window, so one whose reader is slow
 * holds up its writer and no other lane.
 */
#pragma once

#include "base/buf.h"
#include "base/record.h"
#include "os/poll_set.h"

enum {
    LANE_MESSAGES = 3, /* the others are numbered like the streams */
    LANE_COUNT,
    SEGMENT_MAX_BYTES = 1 << 16,
    WINDOW_BYTES = 4 * SEGMENT_MAX_BYTES,
};

/* It comes with some of a lane's bytes, or none, and has all the news of that lane. */
struct segment {
    int64_t node;
    int64_t connection; /* how many the node has made; a new one makes the hub rewind */
    int64_t lane;
    int64_t offset; /* of its bytes */
    bool ends;      /* none follow them */
    /* Of the bytes that go the other way: */
    int64_t received;
    int64_t written; /* to the socket, which makes room in the window */
    bool has_end;
};
RECORD(segment);

struct lane {
    int fd;
    bool has_news;
    struct {
        struct buf bytes; /* from `acknowledged` on */
        int64_t acknowledged;
        int64_t sent;
        int64_t written;
        bool has_ended;
        bool end_acknowledged;
    } out;
    struct {
        struct buf bytes; /* from `written` on */
        int64_t written;
        bool has_ended;
    } in;
};

struct tunnel {
    struct lane lanes[LANE_COUNT];
};

/* Takes the sockets. */
struct tunnel tunnel_new(const int fds[LANE_COUNT]);
void tunnel_done(struct tunnel *tunnel);

void tunnel_watch(const struct tunnel *tunnel, struct poll_set *set);
void tunnel_move(struct tunnel *tunnel, const struct poll_set *set);

/* Gives the next segment to send, if there is one. `bytes` only borrows from the tunnel. */
bool tunnel_next(struct tunnel *tunnel, struct segment *segment, struct buf *bytes);
void tunnel_accept(struct tunnel *tunnel, const struct segment *segment, const struct buf *bytes);
void tunnel_rewind(struct tunnel *tunnel);

/* Takes what has come so far to be all that ever will. */
void tunnel_abandon(struct tunnel *tunnel);
/* Whether the other end has all that was written here, or wants no more of it. */
bool tunnel_is_delivered(const struct tunnel *tunnel);
bool tunnel_is_closed(const struct tunnel *tunnel);
