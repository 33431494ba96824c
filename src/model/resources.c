#include "model/resources.h"

// clang-format off
SCHEMA(demand,
    FIELD(demand, nodes),
    FIELD(demand, ntasks),
    FIELD(demand, ntasks_per_node),
    FIELD(demand, cpus_per_task),
    FIELD(demand, mem_mib),
    FIELD(demand, mem_per_cpu_mib),
    FIELD(demand, gres),
    FIELD(demand, gpus),
    FIELD(demand, gpus_per_node));

SCHEMA(grant,
    FIELD(grant, node),
    FIELD(grant, cpus),
    FIELD(grant, mem_mib),
    FIELD(grant, gpus),
    FIELD(grant, gpu_types));
// clang-format on

int64_t demand_tasks(const struct demand *demand)
{
    return MAX(demand->ntasks ?: demand->ntasks_per_node, 1);
}

int64_t demand_cpus(const struct demand *demand)
{
    return demand_tasks(demand) * MAX(demand->cpus_per_task, 1);
}

int64_t demand_mem_mib(const struct demand *demand)
{
    int64_t total;

    if (!demand->mem_per_cpu_mib)
        return demand->mem_mib;
    return __builtin_mul_overflow(demand->mem_per_cpu_mib, demand_cpus(demand), &total) ? INT64_MAX
                                                                                        : total;
}
