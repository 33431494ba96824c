/* The cluster and its nodes as commands see them. */
#include "base/str.h"
#include "core/scheduler.h"

enum {
    PAGE_BYTES = 128 << 10,
    MEMBERS_MAX = 1000, /* more than a node has */
};

static void show_drained_gpus(const struct node_verdict *verdict, struct gpu_list *gpus)
{
    vec_each (drain, &verdict->drained_gpus) {
        int index = grant_find_gpu(&drain->gpu, gpus);

        if (index >= 0 && !gpus->items[index].problem)
            gpus->items[index].problem = str_format("drained by an admin: %s", drain->reason);
    }
}

static void show_share(struct node_status *status, const struct grant *grant)
{
    if (!grant_share(grant))
        return;
    *vec_push(&status->shares) = granted_gpu_copy(grant->gpus.items);
    bitmap_clear(&status->used_gpus,
                 grant_find_gpu(grant->gpus.items, &status->node.inventory.gpus));
}

static struct node_status status_of(const struct core *core, const struct live_node *node)
{
    struct pool used = pool_copy(&node->used);
    struct node_status status = {
        .node = node_copy(&node->node),
        .config = node_config_copy(&node->config),
        .verdict = node_verdict_copy(&node->verdict),
        .responding = node->connected,
        .ready = node_is_ready(core, node),
        .down_reason = str_copy(node_down_reason(node)),
        .down_ms = node_down_reason(node) ? node->verdict.reason_ms ?: node->silent_ms : 0,
        .used_cpus = used.cpus,
        .used_gpus = used.gpus,
        .used_mem_mib = used.mem_mib,
        .used_gres = used.gres,
    };

    show_drained_gpus(&node->verdict, &status.node.inventory.gpus);
    ints_done(&used.parts);
    vec_each (job, &node->jobs) {
        status.completing |= (*job)->job.state == STATE_COMPLETING;
        show_share(&status, node_grant(node, *job));
    }
    return status;
}

/* The places in `nodes` of those that are asked for, in order. */
static struct ints places_for(const struct core *core, const struct node_query *query)
{
    size_t first =
        query->after ? node_place(core, query->after) + !!node_find(core, query->after) : 0;
    struct ints places = {0};

    vec_each (name, &query->names)
        if (node_find(core, *name) && node_place(core, *name) >= first)
            *vec_push(&places) = (int64_t)node_place(core, *name);
    ints_sort_unique(&places);
    for (size_t place = first; !query->names.count && place < core->nodes.count; place++)
        *vec_push(&places) = (int64_t)place;
    return places;
}

struct node_page core_list_nodes(const struct core *core, const struct node_query *query,
                                 int64_t now_ms)
{
    const struct strv *members =
        query->members.count > MEMBERS_MAX ? &(struct strv){0} : &query->members;
    struct node_page page = {projection_paths(&node_status_schema, members)};
    AUTO(projection) projection = projection_of(&node_status_schema, &page.paths);
    AUTO(ints) places = places_for(core, query);
    struct buf rows = {0};
    size_t held = 0;

    vec_each (place, &places) {
        AUTO(node_status) status = status_of(core, core->nodes.items[*place]);

        reservations_show(core, &status, now_ms);
        projection_pack(&projection, &status, &rows);
        held += sizeof status;
        if (MAX(rows.length, held) >= PAGE_BYTES) {
            page.last = TAKE(status.node.name);
            break;
        }
    }
    page.rows = buf_take(&rows);
    return page;
}

struct cluster_status core_cluster(const struct core *core, const struct cluster_query *query)
{
    const struct config *config = &core->config;
    struct cluster_status cluster = {str_copy(config->settings.cluster), str_copy(config->path),
                                     config->settings.defaults, .names_nodes = config->nodes.count};

    vec_each (partition, &core->partitions) {
        struct partition bare = *partition->config, *shown = vec_push(&cluster.partitions);

        bare.nodes = (struct strv){0};
        *shown = partition_copy(&bare);
        for (size_t i = 0; !query->outline && i < partition->nodes.count; i++)
            strv_add(&shown->nodes, partition->nodes.items[i]->node.name);
    }
    if (config->settings.interactive_step)
        cluster.interactive_options = str_copy(config->settings.interactive_options);
    return cluster;
}
