/* What a child of the supervisor does between fork and exec. */
#pragma once

#include "supervisor/supervisor.h"

/*
 * `fds` are from srun: the task's three, and its channel or -1. All are -1 for a batch script,
 * which opens its own files.
 */
_Noreturn void task_become(const struct supervisor *supervisor, const struct task *task,
                           int fds[4]);
/* An epilog of a task that has ended: confined like it, with no input or output. */
_Noreturn void task_become_epilog(const struct supervisor *supervisor, const struct task *task,
                                  char *program);

/* Whatever protects or favours the daemons must not do so for a user's process. */
void task_shed_daemon_traits(void);
