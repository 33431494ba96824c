#include "sched/pool.h"

#include "base/str.h"

// clang-format off
SCHEMA(pool,
    FIELD(pool, cpus),
    FIELD(pool, gpus),
    FIELD(pool, mem_mib));
// clang-format on

struct pool pool_of_machine(const struct machine *machine, const struct gpu_list *gpus,
                            bool faulty_too)
{
    struct pool pool = {.mem_mib = machine->mem_mib};

    for (int cpu = 0; cpu < machine->cpus; cpu++)
        bitmap_set(&pool.cpus, cpu);
    for (size_t index = 0; index < gpus->count; index++)
        if (faulty_too || !gpus->items[index].problem)
            bitmap_set(&pool.gpus, (int)index);
    return pool;
}

struct pool pool_of_grant(const struct grant *grant, const struct gpu_list *gpus)
{
    struct pool pool = {.mem_mib = grant->mem_mib};

    bitmap_add_all(&pool.cpus, &grant->cpus);
    vec_each (uuid, &grant->gpus) {
        int index = gpu_list_find(gpus, *uuid);

        if (index >= 0)
            bitmap_set(&pool.gpus, index);
    }
    return pool;
}

struct grant pool_to_grant(const struct pool *pool, const struct gpu_list *gpus, const char *node)
{
    struct grant grant = {.node = str_copy(node), .mem_mib = pool->mem_mib};

    bitmap_add_all(&grant.cpus, &pool->cpus);
    bitmap_each (index, &pool->gpus) {
        strv_add(&grant.gpus, gpus->items[index].uuid);
        strv_add(&grant.gpu_types, gpus->items[index].type ?: "");
    }
    return grant;
}

void pool_add(struct pool *pool, const struct pool *other)
{
    bitmap_add_all(&pool->cpus, &other->cpus);
    bitmap_add_all(&pool->gpus, &other->gpus);
    pool->mem_mib += other->mem_mib;
}

void pool_remove(struct pool *pool, const struct pool *other)
{
    bitmap_remove_all(&pool->cpus, &other->cpus);
    bitmap_remove_all(&pool->gpus, &other->gpus);
    pool->mem_mib = MAX(pool->mem_mib - other->mem_mib, 0);
}
