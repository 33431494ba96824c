#include "relay/tunnel.h"

#include <errno.h>
#include <sys/socket.h>

// clang-format off
SCHEMA(segment,
    FIELD(segment, node),
    FIELD(segment, connection),
    FIELD(segment, lane),
    FIELD(segment, offset),
    FIELD(segment, ends),
    FIELD(segment, received),
    FIELD(segment, written),
    FIELD(segment, has_end));
// clang-format on

#define lanes_each(lane, tunnel) \
    for (__auto_type lane = (tunnel)->lanes; lane < (tunnel)->lanes + LANE_COUNT; lane++)

struct tunnel tunnel_new(const int fds[LANE_COUNT])
{
    struct tunnel tunnel = {0};

    for (size_t i = 0; i < LANE_COUNT; i++)
        tunnel.lanes[i].fd = fds[i];
    return tunnel;
}

void tunnel_done(struct tunnel *tunnel)
{
    lanes_each (lane, tunnel) {
        fd_close_at(&lane->fd);
        buf_done(&lane->out.bytes);
        buf_done(&lane->in.bytes);
    }
}

static int64_t read_count(const struct lane *lane)
{
    return lane->out.acknowledged + (int64_t)lane->out.bytes.length;
}

static int64_t received_count(const struct lane *lane)
{
    return lane->in.written + (int64_t)lane->in.bytes.length;
}

static bool can_read(const struct lane *lane)
{
    return !lane->out.has_ended && read_count(lane) - lane->out.written < WINDOW_BYTES;
}

void tunnel_watch(const struct tunnel *tunnel, struct poll_set *set)
{
    lanes_each (lane, tunnel) {
        if (can_read(lane))
            poll_set_add(set, (struct pollfd){lane->fd, POLLIN});
        if (lane->in.bytes.length)
            poll_set_add(set, (struct pollfd){lane->fd, POLLOUT});
    }
}

static void read_lane(struct lane *lane)
{
    char chunk[SEGMENT_MAX_BYTES];
    ssize_t length = recv(lane->fd, chunk, sizeof chunk, MSG_DONTWAIT);

    if (length > 0)
        buf_add(&lane->out.bytes, chunk, (size_t)length);
    else if (length == 0 || errno != EAGAIN)
        lane->out.has_ended = lane->has_news = true;
}

static void write_lane(struct lane *lane)
{
    struct buf *bytes = &lane->in.bytes;
    ssize_t length = send(lane->fd, bytes->data, bytes->length, MSG_DONTWAIT | MSG_NOSIGNAL);

    if (length < 0 && errno == EAGAIN)
        return;
    if (length < 0) /* its reader has left, which read_lane() will find */
        length = (ssize_t)bytes->length;
    buf_consume(bytes, (size_t)length);
    lane->in.written += length;
    lane->has_news = true;
}

void tunnel_move(struct tunnel *tunnel, const struct poll_set *set)
{
    lanes_each (lane, tunnel) {
        if (can_read(lane) && poll_set_events(set, lane->fd) & ~POLLOUT)
            read_lane(lane);
        if (lane->in.bytes.length)
            write_lane(lane);
        if (lane->fd >= 0 && lane->in.has_ended && !lane->in.bytes.length) {
            fd_close_at(&lane->fd);
            lane->out.has_ended = lane->has_news = true;
        }
    }
}

bool tunnel_next(struct tunnel *tunnel, struct segment *segment, struct buf *bytes)
{
    lanes_each (lane, tunnel) {
        int64_t offset = lane->out.sent, length = MIN(read_count(lane) - offset, SEGMENT_MAX_BYTES);

        if (!length && !lane->has_news)
            continue;
        lane->out.sent += length;
        lane->has_news = false;
        *segment = (struct segment){
            .lane = lane - tunnel->lanes,
            .offset = offset,
            .ends = lane->out.has_ended && lane->out.sent == read_count(lane),
            .received = received_count(lane),
            .written = lane->in.written,
            .has_end = lane->in.has_ended,
        };
        *bytes = (struct buf){
            (char *)buf_text(&lane->out.bytes) + (offset - lane->out.acknowledged), (size_t)length};
        return true;
    }
    return false;
}

static void accept_news(struct lane *lane, const struct segment *segment)
{
    if (segment->received > lane->out.acknowledged && segment->received <= read_count(lane)) {
        buf_consume(&lane->out.bytes, (size_t)(segment->received - lane->out.acknowledged));
        lane->out.acknowledged = segment->received;
        lane->out.sent = MAX(lane->out.sent, segment->received);
    }
    lane->out.written = MAX(lane->out.written, segment->written);
    lane->out.end_acknowledged |= segment->has_end;
}

void tunnel_accept(struct tunnel *tunnel, const struct segment *segment, const struct buf *bytes)
{
    if (segment->lane < 0 || segment->lane >= LANE_COUNT || segment->offset < 0)
        return;

    struct lane *lane = &tunnel->lanes[segment->lane];
    int64_t known = received_count(lane) - segment->offset; /* of its bytes; negative after a gap */

    accept_news(lane, segment);
    if (lane->in.has_ended || known < 0 || (size_t)known > bytes->length)
        return;
    if (lane->in.bytes.length + bytes->length - (size_t)known > WINDOW_BYTES + SEGMENT_MAX_BYTES)
        return; /* its sender ignores the window */
    buf_add(&lane->in.bytes, bytes->data + known, bytes->length - (size_t)known);
    lane->in.has_ended = segment->ends;
    lane->has_news |= bytes->length || segment->ends;
}

void tunnel_rewind(struct tunnel *tunnel)
{
    lanes_each (lane, tunnel) {
        lane->out.sent = lane->out.acknowledged;
        lane->has_news = true;
    }
}

void tunnel_abandon(struct tunnel *tunnel)
{
    lanes_each (lane, tunnel)
        lane->in.has_ended = true;
}

bool tunnel_is_delivered(const struct tunnel *tunnel)
{
    lanes_each (lane, tunnel)
        if (!lane->out.end_acknowledged && !lane->in.has_ended)
            return false;
    return true;
}

bool tunnel_is_closed(const struct tunnel *tunnel)
{
    lanes_each (lane, tunnel)
        if (lane->fd >= 0)
            return false;
    return true;
}
