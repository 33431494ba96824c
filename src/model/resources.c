#include "model/resources.h"

#include "base/str.h"
#include "model/hostlist.h"

static const char *const exclusives[] = {"no", "node", "user", NULL};
static const char *const distributions[] = {"block", "cyclic", "plane", "arbitrary", NULL};
const char *const share_names[] = {"none", "gpumem", "shard", "mps", NULL};

// clang-format off
SCHEMA(demand,
    FIELD(demand, nodes),
    FIELD(demand, max_nodes),
    FIELD(demand, ntasks),
    FIELD(demand, ntasks_per_node),
    FIELD(demand, ntasks_per_socket),
    FIELD(demand, ntasks_per_core),
    FIELD(demand, ntasks_per_gpu),
    FIELD(demand, cpus_per_task),
    FIELD(demand, cpus_per_gpu),
    FIELD(demand, min_cpus),
    FIELD(demand, sockets_per_node),
    FIELD(demand, cores_per_socket),
    FIELD(demand, threads_per_core),
    FIELD(demand, mem_mib),
    FIELD(demand, mem_per_cpu_mib),
    FIELD(demand, mem_per_gpu_mib),
    FIELD(demand, tmp_mib),
    FIELD(demand, gres),
    FIELD(demand, gpus),
    FIELD(demand, gpus_per_node),
    FIELD(demand, gpus_per_socket),
    FIELD(demand, gpus_per_task),
    FIELD(demand, gpu_freq),
    FIELD(demand, enforce_binding),
    FIELD(demand, constraint),
    FIELD(demand, prefer),
    FIELD(demand, nodelist),
    FIELD(demand, exclude),
    FIELD(demand, relative),
    FIELD(demand, spread),
    FIELD(demand, pack),
    FIELD(demand, contiguous),
    ENUM_FIELD(demand, distribution, distributions),
    FIELD(demand, plane_size),
    ENUM_FIELD(demand, exclusive, exclusives),
    FIELD(demand, oversubscribe),
    FIELD(demand, overcommit));

SCHEMA(share,
    ENUM_FIELD(share, kind, share_names),
    FIELD(share, count),
    FIELD(share, parts),
    FIELD(share, mem_mib));

SCHEMA(granted_gpu,
    FIELD(granted_gpu, uuid),
    FIELD(granted_gpu, file),
    FIELD(granted_gpu, type),
    FIELD(granted_gpu, slice_file),
    RECORD_FIELD(granted_gpu, share, share));

SCHEMA(granted_gres,
    FIELD(granted_gres, name),
    FIELD(granted_gres, type),
    FIELD(granted_gres, file),
    FIELD(granted_gres, count));

SCHEMA(gpu_state,
    FIELD(gpu_state, is_known),
    FIELD(gpu_state, means),
    FIELD(gpu_state, stepped_ms),
    FIELD(gpu_state, idle_since_ms),
    FIELD(gpu_state, was_idle));

SCHEMA(grant,
    FIELD(grant, node),
    FIELD(grant, tasks),
    FIELD(grant, cpus),
    FIELD(grant, shares_cpus),
    FIELD(grant, mem_mib),
    LIST_FIELD(grant, gpus, granted_gpu),
    LIST_FIELD(grant, gres, granted_gres),
    RECORD_FIELD(grant, gpu_state, gpu_state));
// clang-format on

bool demand_counts_tasks(const struct demand *demand)
{
    return demand->ntasks || demand->ntasks_per_node || demand->ntasks_per_gpu ||
           (demand->gpus && demand->gpus_per_task) ||
           demand->distribution == DISTRIBUTION_ARBITRARY;
}

const struct share *grant_share(const struct grant *grant)
{
    return grant->gpus.count && grant->gpus.items->share.kind ? &grant->gpus.items->share : NULL;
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

const struct grant *grants_find(const struct grants *grants, const char *node)
{
    size_t place = vec_search(grant, grants, strverscmp(grant->node ?: "", node ?: "") >= 0);

    if (place < grants->count && str_equal(grants->items[place].node, node))
        return &grants->items[place];
    vec_each (grant, grants) /* one that was renamed is out of order */
        if (str_equal(grant->node, node))
            return grant;
    return NULL;
}

char *grants_nodelist(const struct grants *grants)
{
    AUTO(strv) names = {0};

    vec_each (grant, grants)
        strv_add(&names, grant->node);
    return names.count ? hostlist_compress(&names) : NULL;
}

int64_t grants_tasks(const struct grants *grants)
{
    int64_t tasks = 0;

    vec_each (grant, grants)
        tasks += grant->tasks;
    return tasks;
}

int64_t grants_cpus(const struct grants *grants)
{
    int64_t cpus = 0;

    vec_each (grant, grants)
        cpus += bitmap_count(&grant->cpus);
    return cpus;
}

static struct ints ranks_as_listed(const struct grants *grants, const char *nodelist)
{
    AUTO(strv) names = {0};
    struct ints nodes = {0};

    hostlist_expand(&names, nodelist ?: "", NULL);
    vec_each (name, &names) {
        const struct grant *grant = grants_find(grants, *name);

        if (grant)
            *vec_push(&nodes) = grant - grants->items;
    }
    return nodes;
}

struct ints grants_rank_nodes(const struct grants *grants, const struct demand *demand)
{
    int64_t tasks = grants_tasks(grants), turn = TASKS_PER_NODE_MAX;
    struct ints nodes = {0};

    if (demand->distribution == DISTRIBUTION_ARBITRARY) {
        nodes = ranks_as_listed(grants, demand->nodelist);
        if ((int64_t)nodes.count == tasks)
            return nodes;
        ints_done(&nodes); /* a step that takes its job's layout */
    } else if (demand->distribution != DISTRIBUTION_BLOCK) {
        turn = demand->distribution == DISTRIBUTION_PLANE ? MAX(demand->plane_size, 1) : 1;
    }
    for (int64_t dealt = 0; (int64_t)nodes.count < tasks; dealt += turn)
        vec_each (grant, grants)
            for (int64_t n = MIN(grant->tasks - dealt, turn); n > 0; n--)
                *vec_push(&nodes) = grant - grants->items;
    return nodes;
}

void grants_done(struct grants *grants)
{
    vec_each (grant, grants)
        grant_done(grant);
    vec_free(grants);
}
