/* A demand in numbers, and the defaults and limits that the configuration puts on it. */
#pragma once

#include "model/gres.h"

struct need {
    int64_t tasks;
    int64_t cpus;
    int64_t mem_mib;         /* or MEM_ALL */
    int64_t mem_per_cpu_mib; /* in its place: for each CPU that is granted */
    struct gpu_asks gpus;
    struct gres_specs gres;
};

/* Checks the demand, which comes from a user. */
int need_init(struct need *need, const struct demand *demand, struct error *err);
void need_done(struct need *need);

/* A partition's defaults and limits, with the cluster's where it has none. */
struct job_defaults need_defaults(const struct partition *partition,
                                  const struct settings *settings);
/* Writes them into a new job's demand, which need_init() has accepted. */
void need_apply_defaults(struct demand *demand, const struct job_defaults *defaults,
                         enum memory_policy policy);
