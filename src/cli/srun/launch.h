/* Starting the tasks, once all of a step's nodes have called. */
#pragma once

#include "cli/srun/parts.h"
#include "cli/srun/programs.h"
#include "streams/streams.h"

/* On failure the nodes that have not started are told why, and the others are left running. */
int launch_parts(struct parts *parts, struct streams *streams, const struct run_request *run,
                 const struct programs *programs, struct error *err);
