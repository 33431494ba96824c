#include "proto/frame.h"

#include <arpa/inet.h>
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

void frame_encode(struct buf *out, enum message_type type, const void *body)
{
    size_t start = out->length;
    uint32_t header = 0;

    buf_add(out, &header, FRAME_HEADER_BYTES);
    message_encode(out, type, body);
    header = htonl((uint32_t)(out->length - start - FRAME_HEADER_BYTES));
    memcpy(out->data + start, &header, FRAME_HEADER_BYTES);
}

void frame_add(struct buf *out, const char *text, size_t length)
{
    buf_add(out, &(uint32_t){htonl((uint32_t)length)}, FRAME_HEADER_BYTES);
    buf_add(out, text, length);
}

/* The size of the first frame, or of its header until that is complete. */
static size_t frame_size(const struct buf *received)
{
    uint32_t header = 0;

    if (received->length >= FRAME_HEADER_BYTES)
        memcpy(&header, received->data, FRAME_HEADER_BYTES);
    return FRAME_HEADER_BYTES + (size_t)ntohl(header);
}

int frame_peek(const struct buf *received, size_t *length, struct error *err)
{
    size_t size = frame_size(received);

    if (size > MESSAGE_MAX_BYTES)
        return error_set(err, EMSGSIZE, "a message of %zu bytes is over the limit of %d MiB", size,
                         MESSAGE_MAX_BYTES >> 20);
    *length = size - FRAME_HEADER_BYTES;
    return received->length >= size;
}

int frame_take(struct buf *received, struct message *message, struct error *err)
{
    size_t length;
    int found = frame_peek(received, &length, err);

    if (found <= 0)
        return found;
    if (message_decode(message, received->data + FRAME_HEADER_BYTES, length, err) < 0)
        return -1;
    buf_consume(received, FRAME_HEADER_BYTES + length);
    return 1;
}

int frame_take_known(struct buf *received, struct message *message)
{
    AUTO(error) err = {0};
    int taken;

    while ((taken = frame_take(received, message, &err)) < 0 && err.code == ENOSYS)
        buf_consume(received, frame_size(received));
    return taken;
}

int frame_send(int fd, enum message_type type, const void *body, struct error *err)
{
    AUTO(buf) frame = {0};

    frame_encode(&frame, type, body);
    for (size_t done = 0; done < frame.length;) {
        ssize_t sent = send(fd, frame.data + done, frame.length - done, MSG_NOSIGNAL);

        if (sent < 0 && errno == EPIPE)
            return error_set(err, ECONNRESET, "the connection was closed");
        if (sent < 0 && errno != EINTR)
            return error_sys(err, "cannot send a message");
        done += (size_t)MAX(sent, 0);
    }
    return 0;
}

static int read_more(int fd, struct buf *received, int timeout_ms, struct error *err)
{
    char chunk[1 << 16];
    int ready = poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, timeout_ms);

    if (ready == 0)
        return error_set(err, ETIMEDOUT, "no answer within %g s", timeout_ms / 1000.0);

    size_t wanted = MIN(frame_size(received) - received->length, sizeof chunk);
    ssize_t got = ready < 0 ? -1 : read(fd, chunk, wanted);
    if (got == 0)
        return error_set(err, ECONNRESET, "the connection was closed");
    if (got < 0)
        return errno == EINTR || errno == EAGAIN ? 0 : error_sys(err, "cannot receive a message");
    buf_add(received, chunk, (size_t)got);
    return 0;
}

int frame_receive(int fd, struct message *message, int timeout_ms, struct error *err)
{
    AUTO(buf) received = {0};
    int taken;

    while ((taken = frame_take(&received, message, err)) == 0)
        if (read_more(fd, &received, timeout_ms, err) < 0)
            return -1;
    return taken < 0 ? -1 : 0;
}

int frame_expect(int fd, enum message_type type, void *body, int timeout_ms, struct error *err)
{
    AUTO(message) message = {0};

    if (frame_receive(fd, &message, timeout_ms, err) < 0)
        return -1;
    if (message.type == MSG_ERROR) {
        const struct refusal *refusal = message.body;

        return error_set(err, (int)refusal->code, "%s", refusal->text ?: "refused");
    }
    if (message.type != type)
        return error_set(err, EPROTO, "received an unexpected kind of message");
    if (body) {
        memcpy(body, message.body, message_schema(type)->size);
        free(TAKE(message.body));
    }
    return 0;
}
