/* What a job's options come to together, once every source has been read. */
#pragma once

#include "cli/submit/job_options.h"

/* Refuses those that cannot go together, and fills in what some imply. */
int combine_options(struct job_options *options, unsigned command, struct error *err);
