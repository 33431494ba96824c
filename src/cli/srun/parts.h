/* A step as srun sees it: a connection from each node, to its supervisor or to its relay. */
#pragma once

#include "os/poll_set.h"
#include "proto/link.h"

struct part {
    struct link link;
    bool is_relayed;
    int stdio[3];            /* the relay's, until the streams take them */
    struct step_ready ready; /* once it has been sent, as is the next */
    struct step_end end;
};

/* In the order of the step's nodes, once all have called. */
struct parts {
    VEC_OF(struct part);
};

/* Takes the connection. */
struct part *parts_add(struct parts *parts, int fd);
/* Whether every node of the step is ready. If so, they are put in order. */
bool parts_settle(struct parts *parts);
/* Then, that they make up one step. The rest of srun uses their numbers as sizes and places. */
int parts_check(const struct parts *parts, struct error *err);

void parts_watch(const struct parts *parts, struct poll_set *set);
void parts_send(struct parts *parts, enum message_type type, const void *body);
bool parts_are_connected(const struct parts *parts);

/* Like link_receive(), but keeps STEP_READY and STEP_DONE in the part, and hangs up at the last. */
bool part_receive(struct part *part, struct message *message);
/* Whether it has gone without a word on how its tasks ended. */
bool part_is_lost(const struct part *part);

void parts_done(struct parts *parts);
