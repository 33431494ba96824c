/* What a job or step takes over from the command that asks for it. */
#pragma once

#include "cli/submit/job_options.h"

/*
 * For sbatch and salloc, before they read any variable: inside a job, removes those in which that
 * job repeats its options, since the new one has its own.
 */
void inherit_leave_job(void);

/*
 * Adds this process's environment, umask and soft resource limits, and what the options say about
 * those and about the tasks. `command` is FOR_SBATCH, FOR_SRUN or FOR_SALLOC.
 */
int inherit_capture(struct payload *payload, const struct job_options *options, unsigned command,
                    struct error *err);
