/* #PBS lines, put into sbatch's own options. */
#pragma once

#include "cli/submit/job_options.h"

/* `words` is a command line of qsub's, with its name. */
int pbs_apply(const struct strv *words, struct job_options *options, struct error *err);
