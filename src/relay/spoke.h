/*
 * A node's end of its tunnel to the hub, across as many connections as it takes.
 *
 * Silence is not death. srun is taken to be dead when its host says that nothing listens at its
 * port, and to be lost when its host cannot be reached for as long as a node may be silent.
 */
#pragma once

#include "relay/wire.h"

struct spoke;

/* Gives a socket for each lane. `contact` must outlive the spoke. NULL with `err` set on failure.
 */
struct spoke *spoke_new(const struct contact *contact, const struct step_ready *ready,
                        int fds[LANE_COUNT], struct error *err);
void spoke_free(struct spoke *spoke);

void spoke_watch(const struct spoke *spoke, struct poll_set *set);
/* Fails with ECONNREFUSED if srun is dead, and with ETIMEDOUT if it is lost. */
int spoke_move(struct spoke *spoke, const struct poll_set *set, struct error *err);

/* Whether all of its sockets have been closed, and the hub has all that was written to them. */
bool spoke_is_finished(const struct spoke *spoke);
