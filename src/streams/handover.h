/* Starting a node's tasks, by giving their supervisor the command and their descriptors. */
#pragma once

#include "streams/streams.h"

/*
 * `channels` has a fourth descriptor for each task, or none; they stay the caller's. No task starts
 * unless all can. On failure the supervisor ends its step, and says why in STEP_DONE.
 */
int handover_run(int supervisor_fd, struct streams *streams, const struct step_ready *ready,
                 const struct run_request *run, const struct ints *channels, struct error *err);
