/* --test-only. */
#pragma once

#include "cli/submit/job_options.h"
#include "model/request.h"

/* Says when the job would start, and makes none. Returns the exit status. */
int trial_run(const struct submission *submission);
/* The same for what srun or salloc would ask for. */
int trial_of_allocation(const struct job_options *options);
