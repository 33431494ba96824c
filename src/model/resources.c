#include "model/resources.h"

#include "base/str.h"
#include "model/gres.h"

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
    FIELD(demand, gpus_per_node),
    FIELD(demand, cpus_per_gpu),
    FIELD(demand, mem_per_gpu_mib),
    FIELD(demand, tmp_mib),
    FIELD(demand, constraint),
    FIELD(demand, oversubscribe));

SCHEMA(granted_gpu,
    FIELD(granted_gpu, uuid),
    FIELD(granted_gpu, file),
    FIELD(granted_gpu, type),
    FIELD(granted_gpu, slice_file));

SCHEMA(granted_gres,
    FIELD(granted_gres, name),
    FIELD(granted_gres, type),
    FIELD(granted_gres, file),
    FIELD(granted_gres, count));

SCHEMA(grant,
    FIELD(grant, node),
    FIELD(grant, cpus),
    FIELD(grant, shares_cpus),
    FIELD(grant, mem_mib),
    LIST_FIELD(grant, gpus, granted_gpu),
    LIST_FIELD(grant, gres, granted_gres));
// clang-format on

int64_t demand_tasks(const struct demand *demand)
{
    return MAX(demand->ntasks ?: demand->ntasks_per_node, 1);
}

static int64_t product(int64_t a, int64_t b)
{
    int64_t result;

    return __builtin_mul_overflow(a, b, &result) ? INT64_MAX : result;
}

static int64_t demand_gpus(const struct demand *demand)
{
    AUTO(gpu_asks) asks = {0};

    gpu_asks_parse(&asks, demand, NULL);
    return gpu_asks_total(&asks);
}

int64_t demand_cpus(const struct demand *demand)
{
    int64_t for_tasks = product(demand_tasks(demand), MAX(demand->cpus_per_task, 1));
    int64_t for_gpus =
        demand->cpus_per_gpu ? product(demand->cpus_per_gpu, demand_gpus(demand)) : 0;

    return MAX(for_tasks, for_gpus);
}

int64_t demand_mem_mib(const struct demand *demand)
{
    if (demand->mem_per_gpu_mib)
        return product(demand->mem_per_gpu_mib, demand_gpus(demand));
    if (demand->mem_per_cpu_mib)
        return product(demand->mem_per_cpu_mib, demand_cpus(demand));
    return demand->mem_mib;
}

struct granted_gpu grant_name_gpu(const struct gpu *gpu)
{
    return (struct granted_gpu){gpu->uuid, gpu->file, gpu->type, (char *)gpu_slice_file(gpu)};
}

static bool overlaps(const struct granted_gpu *granted, const struct gpu *gpu)
{
    const char *slice_file = gpu_slice_file(gpu);

    return gpu->file && str_equal(gpu->file, granted->file) &&
           (!slice_file || !granted->slice_file || str_equal(slice_file, granted->slice_file));
}

int grant_find_gpu(const struct granted_gpu *granted, const struct gpu_list *gpus)
{
    int index = granted->uuid ? gpu_list_find(gpus, granted->uuid) : -1;

    vec_each (gpu, gpus)
        if (index < 0 && overlaps(granted, gpu) &&
            str_equal(gpu_slice_file(gpu), granted->slice_file))
            index = (int)(gpu - gpus->items);
    return index;
}

struct bitmap grant_gpu_indexes(const struct grant *grant, const struct gpu_list *gpus)
{
    struct bitmap indexes = {0};

    vec_each (granted, &grant->gpus)
        vec_each (gpu, gpus)
            if ((gpu->uuid && str_equal(gpu->uuid, granted->uuid)) || overlaps(granted, gpu))
                bitmap_set(&indexes, (int)(gpu - gpus->items));
    return indexes;
}
