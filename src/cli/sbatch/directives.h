/* The #SBATCH lines of a batch script. */
#pragma once

#include "cli/submit/job_options.h"

/* Applies those that come before the first command. An error names `file` and the line. */
int directives_apply(const char *text, const char *file, struct job_options *options,
                     struct error *err);

/* Applies its #PBS lines, wherever they are, and fails on #BSUB. */
int directives_apply_foreign(const char *text, const char *file, struct job_options *options,
                             struct error *err);
