/* How a cluster behaves. The defaults are Slurm's. */
#pragma once

#include "base/mem.h"

struct settings {
    const char *cluster;
    const char *partition;
    int64_t owner_uid;      /* who started it: an admin, and unless root, its only user */
    int64_t kill_wait_ms;   /* from TERM to KILL */
    int64_t min_job_age_ms; /* how long squeue can still show a job that has ended */
    int64_t max_requeues;   /* after failures of its node */
};

struct settings settings_default(int64_t owner_uid);
