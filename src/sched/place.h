/* Placement: whether a need can be met from a pool, with which resources, or else why not. */
#pragma once

#include "sched/need.h"
#include "sched/pool.h"

/* What a pool's numbers refer to, and the rules by which it is shared out. */
struct site {
    const struct inventory *inventory;
    int64_t mem_mib;       /* what MEM_ALL stands for */
    int64_t cpus_per_unit; /* they are granted in aligned runs of this many, such as cores */
    int64_t cpus_per_task; /* what each task's are rounded up to */
    bool every_gpu;        /* a job takes all that are there */
    const struct gres_specs *max_gres; /* MaxGres=, or NULL */
};

enum resource {
    RESOURCE_NONE,
    RESOURCE_CPUS,
    RESOURCE_MEMORY,
    RESOURCE_GPUS,
    RESOURCE_GRES,
    RESOURCE_TASKS,
    RESOURCE_NODES,
};

/* The first thing that a pool lacks. The strings are the need's. */
struct shortfall {
    enum resource resource;
    int64_t asked;
    int64_t available;
    const char *type; /* or NULL for any */
    const char *gres; /* its name. With RESOURCE_GPUS, that of a share which the amounts are in */
    const char *node; /* from spread_over(): the one that lacks it, or NULL for all together */
    bool by_limit;    /* it is there, but may not be given */
    int64_t gpu_mem_mib; /* that each of the GPUs was to have, or 0 */
};

/* RESOURCE_NONE if the need can be met. */
struct shortfall place_check(const struct site *site, const struct pool *pool,
                             const struct need *need);

/* Takes what the need asks for out of the pool, or as much of it as there is. */
struct pool place_take(const struct site *site, struct pool *pool, const struct need *need);

/* What the need comes to there. */
int64_t place_mem_mib(const struct site *site, const struct need *need);
int64_t place_cpus(const struct site *site, const struct need *need);
