/*
 * The relay on a step's node. To the supervisor it is srun: it gives the command and the tasks'
 * descriptors, and passes messages on in both directions. It also serves the tasks' MPI library.
 */
#pragma once

#include "proto/srun.h"

/* Fails if srun cannot be reached or goes away. The caller closes the descriptor, last of all. */
int proxy_run(int supervisor_fd, const struct relay_order *order, struct error *err);
