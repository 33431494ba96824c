/*
 * A full spool, or no descriptors. The controller drains the node when it is told, and opens it
 * again when it is told that the shortage has passed.
 */
#pragma once

#include <uv.h>

struct agent;

struct shortage {
    char *cause;  /* NULL if there is none */
    size_t bytes; /* of the launch that met it */
    uv_timer_t trial;
};

void shortage_init(struct agent *agent);
/* Call before the step's end is told, so that its job is not sent here again at once. */
void shortage_begin(struct agent *agent, const char *cause, size_t bytes);
/* After each hello: the controller may have missed a change, or heard of an earlier one. */
void shortage_tell(struct agent *agent);
