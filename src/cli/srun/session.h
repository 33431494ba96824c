/* srun's side of a running step: its supervisor's news, the tasks' streams, and signals. */
#pragma once

#include "cli/submit/job_options.h"
#include "proto/bodies.h"

/* Takes the supervisor's connection, and returns srun's exit status when the step has ended. */
int session_run(int supervisor_fd, int signal_fd, const struct job_options *options,
                const struct run_request *run);
