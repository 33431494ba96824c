/* srun's side of a running step: its nodes' news, the tasks' streams, and signals. */
#pragma once

#include "cli/srun/programs.h"
#include "cli/srun/reservation.h"

/* What srun has by the time that all of its step's nodes have called. */
struct srun {
    struct job_options options;
    struct run_request run;
    struct programs programs;
    int signal_fd;
    struct door door;
    struct reservation reservation;
    struct parts parts;
};

/* Returns srun's exit status when the step has ended. */
int session_run(struct srun *srun);
