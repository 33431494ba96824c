/*
 * A step's relay, which stands in for an srun that is on another host, or that asked for MPI.
 *
 * It is the user's process, so it is fenced and limited like the tasks. But it has to outlast them,
 * and no signal for the step is meant for it, so it has a cgroup of its own beside theirs and does
 * not descend from the supervisor.
 */
#pragma once

#include "supervisor/supervisor.h"

/* Makes `srun` the link to the relay. */
int relay_start(struct supervisor *supervisor, const struct relay_order *order, struct error *err);
/* Tells it how the step ended, and lets it pass on the rest of the output before it is removed. */
void relay_dismiss(struct supervisor *supervisor);
/* For a step whose first supervisor died. */
void relay_recover(struct supervisor *supervisor);
