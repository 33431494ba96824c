/* Resources to choose from: what a node has free, or what a job has left for its steps. */
#pragma once

#include "model/hardware.h"
#include "model/resources.h"

struct pool {
    struct bitmap cpus;
    struct bitmap gpus; /* indexes into the gpu_list that goes with the pool */
    int64_t mem_mib;
};
RECORD(pool);

/* All of a machine; GPUs that have a problem only if `faulty_too`. */
struct pool pool_of_machine(const struct machine *machine, const struct gpu_list *gpus,
                            bool faulty_too);
/* GPUs of the grant that are not in `gpus` are left out. */
struct pool pool_of_grant(const struct grant *grant, const struct gpu_list *gpus);
struct grant pool_to_grant(const struct pool *pool, const struct gpu_list *gpus, const char *node);

void pool_add(struct pool *pool, const struct pool *other);
void pool_remove(struct pool *pool, const struct pool *other);
