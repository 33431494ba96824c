/* The environments of a step's processes. */
#pragma once

#include "supervisor/supervisor.h"

/* Adds Slurm's variables and the GPUs' to those that the task inherits, in place of any there. */
void environment_add_task(struct strv *env, const struct supervisor *supervisor,
                          const struct task *task, pid_t pid);
/* A Prolog's or an Epilog's, which has nothing of the submitter's. */
struct strv environment_of_hook(const struct supervisor *supervisor);
