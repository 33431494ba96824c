/*
 * Where a step's nodes call srun. Those on this host come to an abstract socket. The others come to
 * a TCP port, which srun opens but never reads: the first call there starts the hub, which takes
 * the port over and brings each relay to the abstract socket. So a local step never pays for it.
 */
#pragma once

#include "cli/srun/parts.h"

struct door {
    struct contact contact;
    int socket_fd;
    int port_fd;
    int hub_fd; /* the hub runs until this is closed */
};

/* `door` starts with no contact, and -1 for each descriptor. */
int door_open(struct door *door, const char *mpi, struct error *err);
void door_done(struct door *door);

void door_watch(const struct door *door, struct poll_set *set);
/* Adds a part if somebody has called. */
int door_answer(struct door *door, const struct poll_set *set, struct parts *parts,
                struct error *err);
/* Nobody else will call. */
void door_shut(struct door *door);
/* No relay will be heard from again. The hub passes on what it has, and closes their parts. */
void door_dismiss_hub(struct door *door);
