/* Calling an srun on this host, on behalf of one node. */
#pragma once

#include "base/error.h"
#include "relay/tunnel.h"

/* Gives a socket for each lane, whose other end is srun's. */
int call_srun(const char *address, int fds[LANE_COUNT], struct error *err);

/* Makes the first `count` lanes. The caller closes them even on failure. */
int call_make_lanes(int *near, int *far, size_t count, struct error *err);
void call_close_lanes(int fds[LANE_COUNT]);
