/* The #SBATCH lines of a batch script. */
#pragma once

#include "cli/submit/job_options.h"

/* Applies those that come before the first command. An error names `file` and the line. */
int directives_apply(const char *text, const char *file, struct job_options *options,
                     struct error *err);

/* Fails on a directive of another workload manager that Slurm would have translated. */
int directives_refuse_foreign(const char *text, const char *file, struct error *err);
