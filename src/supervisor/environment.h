/*
 * A task's environment: the submitter's, with Slurm's variables. Each of those is set or removed,
 * so that none leaks in from a job inside which this one was submitted.
 */
#pragma once

#include "supervisor/supervisor.h"

/* Call it in the task's own process. */
struct strv environment_of_task(const struct supervisor *supervisor, int64_t rank);
