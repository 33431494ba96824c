/* Starting a step's tasks. Batch scripts and srun's programs take the same path. */
#pragma once

#include "supervisor/supervisor.h"

/* Fills `tasks` and `run`: from the plan for a batch script, and otherwise by asking the step's
 * srun. */
int launch_learn_command(struct supervisor *supervisor, struct error *err);
int launch_tasks(struct supervisor *supervisor, struct error *err);
/* Runs --task-epilog and then the TaskEpilog for each task, each for up to KillWait. */
void launch_task_epilogs(const struct supervisor *supervisor);
/* Once the tasks have ended: why one of them never ran its program, or NULL. */
char *launch_failure(const struct supervisor *supervisor);
