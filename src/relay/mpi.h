/*
 * The server that a node's MPI ranks ask who they are and how to reach each other. What they
 * publish goes to the other nodes' servers through srun.
 */
#pragma once

#include "os/poll_set.h"
#include "proto/link.h"

/* A zeroed one serves nothing. */
struct mpi {
    const struct relay_order *order;
    const struct step_ready *ready;
    struct link *srun;
    const struct mpi_protocol *protocol;
    void *server;
};

struct mpi_protocol {
    /* Sets `server`, even if it fails. `run` has a setup for each task. */
    int (*start)(struct mpi *mpi, struct run_request *run, struct ints *channels,
                 struct error *err);
    void (*watch)(const void *server, struct poll_set *set);
    void (*serve)(void *server, const struct poll_set *set);
    void (*hear)(void *server, const struct message *message);
    void (*free)(void *server);
};

extern const struct mpi_protocol pmi_protocol, pmix_protocol;

/*
 * Adds the tasks' variables to `run`, and may give each task a descriptor, which the caller closes.
 * Fails with ELIBACC if the node lacks a library.
 */
int mpi_start(struct mpi *mpi, struct run_request *run, struct ints *channels, struct error *err);
void mpi_done(struct mpi *mpi);

void mpi_watch(const struct mpi *mpi, struct poll_set *set);
void mpi_serve(struct mpi *mpi, const struct poll_set *set);
/* Takes any message of srun's or the supervisor's. */
void mpi_hear(struct mpi *mpi, const struct message *message);

/* For a protocol: has the whole step killed, and says why. */
void mpi_abort(struct mpi *mpi, int64_t rank, const char *why);
