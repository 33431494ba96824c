/* File name patterns such as "slurm-%j.out", as in the manual of Slurm's sbatch. */
#pragma once

#include "model/job.h"

struct pattern_values {
    const struct job *job;
    const char *user;
    int64_t step_id;
    int64_t task;
    const char *node; /* the task's, or NULL if it is not known yet */
    int64_t node_index;
};

/* The absolute path that `pattern` stands for; a relative one is taken from `dir`. */
char *pattern_expand(const char *pattern, const char *dir, const struct pattern_values *values);

/* The path of a batch job's standard input, output or error (`fd` 0, 1 or 2). */
char *pattern_batch_path(const struct job *job, const char *user, int fd);
