/*
 * The variables in which a job describes itself. Each is either set or removed, so that none leaks
 * in from a job inside which this one was made. Frameworks go by whether some are set at all.
 */
#pragma once

#include "model/job.h"

/* For whom they are. */
enum audience {
    AUDIENCE_SALLOC = 1,
    AUDIENCE_SCRIPT = 2,
    AUDIENCE_TASK = 4, /* of srun */
    AUDIENCE_PROLOG = 8,
    AUDIENCE_EPILOG = 16,
};

struct variable_facts {
    enum audience audience;
    const struct job *job;
    const char *cluster;
    /* The rest is not for salloc. */
    const struct step *step;
    const char *node;
    const char *user;
    bool counts_memory;      /* the cluster schedules it */
    struct bitmap job_gpus;  /* by index on the node, and borrowed */
    struct bitmap task_gpus; /* likewise */
    int64_t rank;
    int64_t pid;
    bool preserve; /* srun -E: the numbers of nodes and tasks stay as they are */
};

void variables_put(struct strv *env, const struct variable_facts *given);

/* "4(x2),3" */
char *variables_format_counts(const struct ints *counts);
