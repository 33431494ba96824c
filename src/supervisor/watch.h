/* The supervisor's event loop: tasks' ends, signals to pass on, and the time limit. */
#pragma once

#include "supervisor/supervisor.h"

/*
 * Returns when all that is left of the step may be killed: its tasks have ended and, if it was told
 * to end, its other processes have too or have had their time.
 */
void watch_tasks(struct supervisor *supervisor);
