/* What a child of the supervisor does between fork and exec. */
#pragma once

#include "supervisor/supervisor.h"

/* `stdio` is from srun, or all -1 for a batch script, which opens its own files. */
_Noreturn void task_become(const struct supervisor *supervisor, int64_t rank, int stdio[3]);
/* The TaskEpilog of a task that has ended: confined like it, with no input or output. */
_Noreturn void task_become_epilog(const struct supervisor *supervisor, int64_t rank);
