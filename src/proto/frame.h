/* Messages on a local stream: each is a 4-byte big-endian length, then its text. */
#pragma once

#include "proto/message.h"

enum {
    FRAME_HEADER_BYTES = sizeof(uint32_t)
};

void frame_encode(struct buf *out, enum message_type type, const void *body);
/* The same for a message that is text already. */
void frame_add(struct buf *out, const char *text, size_t length);

/* Takes a message off the front of `received`. Returns 1, or 0 if it is not all there yet. */
int frame_take(struct buf *received, struct message *message, struct error *err);
/* The same, but it passes over the messages of a newer Berth, as during an upgrade. */
int frame_take_known(struct buf *received, struct message *message);
/* Like frame_take(), but it only gives the length of the text that follows the header. */
int frame_peek(const struct buf *received, size_t *length, struct error *err);

/* Sends on a socket, waiting for room if the socket is a blocking one. */
int frame_send(int fd, enum message_type type, const void *body, struct error *err);

/*
 * Waits for one message, and reads no byte beyond it. Fails with ECONNRESET at the end of the
 * stream, and with ETIMEDOUT after `timeout_ms` of silence (-1: never).
 */
int frame_receive(int fd, struct message *message, int timeout_ms, struct error *err);

/* The same for one type of message, into a zeroed record. An ERROR message becomes `err`. */
int frame_expect(int fd, enum message_type type, void *body, int timeout_ms, struct error *err);
