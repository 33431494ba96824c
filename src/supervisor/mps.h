/*
 * NVIDIA's Multi-Process Service, for a job with --gres=mps.
 *
 * A daemon has one set of limits and serves one user at a time, so there is one for each GPU, user
 * and size of share. It is no process of any step's: the first to need it starts it, and the last
 * stops it.
 */
#pragma once

#include "spool/spool.h"

struct mps {
    char *dir; /* of its pipes; NULL if the step has no use for it */
    char *uuid;
    int64_t uid;
    int64_t percent;
    int64_t mem_mib;
};

/* The daemon that the step would use. */
struct mps mps_of(const struct plan *plan);
void mps_done(struct mps *mps);

/* Makes sure that it runs, with its limits. Call mps_leave() even if this fails. */
int mps_join(const struct mps *mps, int lease_fd, struct error *err);
void mps_leave(const struct mps *mps, int lease_fd);

/* "NAME=VALUE" for each variable that makes a task of the step a client. */
struct strv mps_variables(const struct mps *mps, const struct plan *plan);
/* Drops those that came with the environment from another step. A user's own daemon's stay. */
void mps_drop_inherited(struct strv *env);

/*
 * A client that dies with work in flight can hang the server's others. This has the server let go
 * of each of our descendants that the signal is about to kill.
 */
void mps_detach_clients(const struct mps *mps, int signal);
