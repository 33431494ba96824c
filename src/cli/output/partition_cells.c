#include "cli/output/partition_cells.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/str.h"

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
