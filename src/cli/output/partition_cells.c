#include "cli/output/partition_cells.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/str.h"
#include "cli/output/tres.h"

static bool allows_caller(const struct partition *partition)
{
    vec_each (gid, &partition->allow_gids)
        if (*gid == getegid() || group_member((gid_t)*gid))
            return true;
    return !partition->allow_groups.count || ints_contain(&partition->allow_uids, geteuid());
}

bool partition_is_visible(const struct partition *partition)
{
    return geteuid() == 0 || (!partition->hidden && allows_caller(partition));
}

struct strv partitions_hidden(const struct cluster_status *cluster)
{
    struct strv names = {0};

    vec_each (partition, &cluster->partitions)
        if (!partition_is_visible(partition))
            strv_add(&names, partition->name);
    return names;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

struct bitmap partition_members(const struct partition *partition,
                                const struct cluster_status *cluster)
{
    AUTO(strv) names = {0};
    struct bitmap members = {0};

    strv_add_all(&names, partition->nodes.items);
    if (!names.count)
        return members;
    qsort(names.items, names.count, sizeof *names.items, compare_names);
    vec_each (status, &cluster->nodes)
        if (bsearch(&status->node.name, names.items, names.count, sizeof *names.items,
                    compare_names))
            bitmap_set(&members, (int)(status - cluster->nodes.items));
    return members;
}

char *cell_partition_name(const struct row *row)
{
    return str_copy(row->partition->name);
}

char *cell_allowed_groups(const struct row *row)
{
    const struct strv *groups = &row->partition->allow_groups;

    return groups->count ? strv_join(groups, ",") : NULL;
}

char *cell_sharing(const struct row *row)
{
    enum oversubscribe mode = row->partition->oversubscribe;

    if (mode == OVERSUBSCRIBE_NO || mode == OVERSUBSCRIBE_EXCLUSIVE)
        return str_copy(oversubscribe_names[mode]);
    return str_format("%s:%" PRId64, oversubscribe_names[mode], row->partition->max_sharers);
}

char *cell_max_cpus_per_node(const struct row *row)
{
    int64_t limit = row->partition->max_cpus_per_node;

    return limit ? str_format("%" PRId64, limit) : NULL;
}

int64_t cell_priority_tier(const struct row *row)
{
    return row->partition->priority_tier;
}

int64_t cell_job_factor(const struct row *row)
{
    return row->partition->policy.job_factor;
}

char *cell_preempt_mode(const struct row *row)
{
    enum preempt_mode mode = row->partition->policy.preempt_mode;

    return str_copy(mode == PREEMPT_CANCEL    ? "CANCEL"
                    : mode == PREEMPT_REQUEUE ? "REQUEUE"
                                              : "OFF");
}

char *cell_job_defaults(const struct row *row)
{
    const struct job_defaults *defaults = &row->partition->defaults;
    AUTO(strv) items = {0};

    if (defaults->cpus_per_gpu)
        strv_addf(&items, "DefCpuPerGPU=%" PRId64, defaults->cpus_per_gpu);
    if (defaults->mem_per_gpu_mib)
        strv_addf(&items, "DefMemPerGPU=%" PRId64, defaults->mem_per_gpu_mib);
    return items.count ? strv_join(&items, ",") : NULL;
}

char *cell_partition_tres(const struct row *row)
{
    AUTO(tres) total = {.nodes = bitmap_count(row->nodes)};

    bitmap_each (index, row->nodes)
        tres_add_node(&total, &row->view->cluster.nodes.items[index].node);
    if (row->partition->policy.billing.count)
        total.billing = 0; /* only the controller weighs */
    return total.nodes ? tres_format(&total, row->view->sizes) : NULL;
}
