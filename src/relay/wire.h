/* Segments between hosts, over ZeroMQ with CURVE and the step's own two keys. */
#pragma once

#include "proto/srun.h"
#include "relay/tunnel.h"

enum {
    WIRE_KEY_BYTES = 32
};

struct wire {
    void *context;
    void *socket;
    void *aside; /* the hub's is asked whom to admit; a node's tells of its connections */
    char admitted[WIRE_KEY_BYTES];
};

struct packet {
    struct buf sender; /* at the hub: what to send an answer to */
    struct segment segment;
    struct buf bytes;
};

/* Each starts from a zeroed wire. The first takes a socket that is listening already. */
int wire_listen(struct wire *wire, const struct contact *contact, int fd, struct error *err);
int wire_connect(struct wire *wire, const struct contact *contact, struct error *err);
void wire_done(struct wire *wire);

/* Call it after all else that uses the wire, since ZeroMQ's descriptors are edge-triggered. */
void wire_watch(const struct wire *wire, struct poll_set *set);

/* None of these blocks. `receiver` is NULL on a node. */
void wire_send(struct wire *wire, const struct buf *receiver, const struct segment *segment,
               const struct buf *bytes);
bool wire_receive(struct wire *wire, struct packet *packet);
/* For the hub: lets in those that have the relays' key, and refuses the others. */
void wire_admit(struct wire *wire);
/* For a node: the next ZMQ_EVENT_, or 0. */
int wire_next_event(struct wire *wire);

void packet_done(struct packet *packet);
