/* A demand in numbers, and the defaults and limits that the configuration puts on it. */
#pragma once

#include "model/shape.h"

/* On one node. It borrows from a shape. */
struct need {
    int64_t tasks;
    int64_t cpus;
    int64_t threads_per_core; /* how many of a core's CPUs count, or 0 for all */
    int64_t tasks_per_core;
    int64_t mem_mib;         /* or MEM_ALL */
    int64_t mem_per_cpu_mib; /* in its place: for each CPU that is granted */
    const struct gpu_asks *gpus;
    int64_t gpu_factor;      /* so many times those */
    int64_t gpus_per_socket; /* the most, or 0 */
    bool near_gpus;          /* its CPUs have to be */
    const struct gres_specs *gres;
    struct share_ask share; /* as in the shape. With a `gpu_factor` of 0 it asks for nothing */
};

struct need need_of(const struct shape *shape, const struct demand *demand, struct portion portion);

/* A partition's defaults and limits, with the cluster's where it has none. */
struct job_defaults need_defaults(const struct partition *partition,
                                  const struct settings *settings);
/* The demand's --gres, with each item of DefaultGres= that it says nothing about. Or NULL. */
char *need_default_gres(const struct demand *demand, const struct partition *partition);
/* Writes the defaults into a new job's demand, which shape_init() has accepted. */
void need_apply_defaults(struct demand *demand, const struct job_defaults *defaults,
                         enum memory_policy policy);
