/*
 * Which connection is waiting to use a job or a step. srun and salloc claim theirs by making it, so
 * that one which dies before its WAIT is noticed too. A claim moves to the connection that made it
 * last, since a command may have to call again. Claims are not stored.
 */
#pragma once

#include "core/core.h"

struct claimed {
    int64_t job_id;
    bool is_step;
    int64_t step_id;
};

struct claim {
    int64_t peer;
    int64_t connection;
    struct caller caller;
    struct claimed what;
};

struct claims {
    VEC_OF(struct claim);
};

void claim_done(struct claim *claim);
void claims_done(struct claims *claims);

/* Copies it. A connection has at most one. */
void claims_add(struct claims *claims, const struct claim *claim);
/* Moves this connection's to `taken`, or returns false if it has none. */
bool claims_take(struct claims *claims, int64_t peer, int64_t connection, struct claim *taken);

/* For a job, those on its steps go too. */
void claims_drop(struct claims *claims, struct claimed what);
void claims_drop_peer(struct claims *claims, int64_t peer);
