/* Placement: whether a need can be met from a pool, with which resources, or else why not. */
#pragma once

#include "model/gres.h"
#include "sched/pool.h"

/* A demand, in numbers. */
struct need {
    int64_t cpus;
    int64_t mem_mib; /* or MEM_ALL */
    struct gpu_asks gpus;
};

/* Checks the demand, which comes from a user. */
int need_init(struct need *need, const struct demand *demand, struct error *err);
void need_done(struct need *need);

/* What a pool's numbers refer to. */
struct site {
    const struct gpu_list *gpus;
    int64_t mem_mib; /* what MEM_ALL stands for */
};

enum resource {
    RESOURCE_NONE,
    RESOURCE_CPUS,
    RESOURCE_MEMORY,
    RESOURCE_GPUS,
};

/* The first thing that a pool lacks. */
struct shortfall {
    enum resource resource;
    int64_t asked;
    int64_t available;
    const char *gpu_type; /* the need's own string, or NULL for any */
};

/* RESOURCE_NONE if the need can be met. */
struct shortfall place_check(const struct site *site, const struct pool *pool,
                             const struct need *need);

/* Takes what the need asks for out of the pool, or as much of it as there is. */
struct pool place_take(const struct site *site, struct pool *pool, const struct need *need);

/* "asks for 4 GPUs, but `owner` has 2", to follow the name of whoever asks. */
char *place_explain(const struct shortfall *shortfall, const struct site *site, const char *owner);
