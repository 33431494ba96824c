/* srun's share in starting MPI: it is where the nodes' relays meet. It never reads their data. */
#pragma once

#include "cli/srun/roster.h"

struct meeting {
    struct barrier barrier; /* with the data so far */
    struct bitmap missing;  /* nodes */
};

struct exchange {
    struct parts *parts;
    const struct roster *roster;
    VEC(struct meeting) meetings; /* the oldest first */
    VEC(struct fetch) fetches;    /* that have not been answered */
};

void exchange_arrive(struct exchange *exchange, size_t node, const struct barrier *barrier);
void exchange_ask(struct exchange *exchange, const struct fetch *fetch);
void exchange_answer(struct exchange *exchange, const struct fetch *fetch);
/* Answers all that is complete, and all that waits for a node which has gone. */
void exchange_settle(struct exchange *exchange);

void exchange_done(struct exchange *exchange);
