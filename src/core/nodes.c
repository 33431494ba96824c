/* Nodes, and what is in use on them. */
#include "base/str.h"
#include "core/state.h"
#include "sched/constraint.h"

/* The place in `nodes` of the first whose name is not before `name`. */
static size_t index_of(const struct core *core, const char *name)
{
    size_t low = 0, high = core->nodes.count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (strverscmp(core->nodes.items[middle]->node.name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct live_node *node_find(const struct core *core, const char *name)
{
    size_t index = index_of(core, name);
    struct live_node *node = index < core->nodes.count ? core->nodes.items[index] : NULL;

    return node && str_equal(node->node.name, name) ? node : NULL;
}

struct live_node *node_named(struct core *core, const char *name, int64_t now_ms)
{
    struct live_node *node = node_find(core, name);

    if (node)
        return node;
    node = mem_zeroed(sizeof *node);
    *node = (struct live_node){{str_copy(name)}, {str_copy(name)}, .silent_ms = now_ms};
    *vec_insert(&core->nodes, index_of(core, name)) = node;
    return node;
}

void node_drop(struct core *core, struct live_node *node)
{
    struct saved_nodes *rows = &core->changes.nodes;

    /*
     * The store drops before it writes, so a row that is still waiting would bring the node back.
     */
    for (size_t i = rows->count; i > 0; i--) {
        if (str_equal(rows->items[i - 1].node.name, node->node.name)) {
            saved_node_done(&rows->items[i - 1]);
            vec_remove(rows, i - 1);
        }
    }
    strv_add(&core->changes.dropped_nodes, node->node.name);
    vec_remove(&core->nodes, index_of(core, node->node.name));
    live_node_free(node);
}

/* Grants name what they hold, so this is right however the node's lists have changed. */
static void recount_use(struct live_node *node)
{
    pool_done(&node->used);
    vec_each (job, &node->jobs)
        pool_add_grant(&node->used, &(*job)->job.grant, &node->node.inventory);
}

static struct pool pool_for_jobs(const struct live_node *node, bool faulty_too)
{
    struct pool pool = pool_of_inventory(&node->node.inventory, faulty_too);

    pool.mem_mib = MAX(pool.mem_mib - node->config.mem_spec_mib, 0);
    return pool;
}

void node_recount(struct core *core, struct live_node *node)
{
    pool_done(&node->whole);
    pool_done(&node->usable);
    node->whole = pool_for_jobs(node, true);
    node->usable = pool_for_jobs(node, false);
    vec_each (drain, &node->verdict.drained_gpus)
        bitmap_clear(&node->usable.gpus, grant_find_gpu(&drain->gpu, &node->node.inventory.gpus));
    recount_use(node);
    core->walk_is_stale = true;
}

static int64_t cpus_per_unit(const struct inventory *inventory, enum select_unit unit)
{
    const int64_t sizes[] = {
        [SELECT_CPU] = 1,
        [SELECT_CORE] = inventory->cpus_per_core,
        [SELECT_SOCKET] = inventory->cpus / MAX(inventory->sockets, 1),
        [SELECT_NODE] = inventory->cpus,
    };

    /* A machine whose cores differ has no such runs. */
    return sizes[unit] > 1 && inventory->cpus % sizes[unit] == 0 ? sizes[unit] : 1;
}

struct site node_site(const struct core *core, const struct live_node *node,
                      const struct partition *partition)
{
    const struct settings *settings = &core->config.settings;
    const struct inventory *inventory = &node->node.inventory;
    enum select_unit unit =
        partition->oversubscribe == OVERSUBSCRIBE_EXCLUSIVE ? SELECT_NODE : settings->select_unit;

    return (struct site){
        .inventory = inventory,
        .mem_mib = node->whole.mem_mib,
        .cpus_per_unit = cpus_per_unit(inventory, unit),
        .cpus_per_task = settings->one_task_per_core ? inventory->cpus_per_core : 1,
        .every_gpu = unit == SELECT_NODE,
    };
}

bool node_suits(const struct live_node *node, const struct demand *demand)
{
    return demand->tmp_mib <= node->node.tmp_mib &&
           constraint_holds(demand->constraint, &node->config.features);
}

bool node_is_ready(const struct core *core, const struct live_node *node)
{
    return node->connected && !node->strays.count && node->node.generation == core->generation;
}

bool node_takes_jobs(const struct core *core, const struct live_node *node)
{
    return node_is_ready(core, node) && !node->verdict.drained && !node->verdict.down;
}

void node_add_job(struct live_node *node, struct live_job *job)
{
    job->node = node;
    *vec_push(&node->jobs) = job;
    pool_add_grant(&node->used, &job->job.grant, &node->node.inventory);
}

void node_remove_job(struct live_node *node, struct live_job *job)
{
    for (size_t i = 0; i < node->jobs.count; i++)
        if (node->jobs.items[i] == job)
            vec_remove(&node->jobs, i);
    job->node = NULL;
    recount_use(node);
}

void live_node_free(struct live_node *node)
{
    node_done(&node->node);
    node_config_done(&node->config);
    node_verdict_done(&node->verdict);
    vec_free(&node->strays);
    vec_free(&node->jobs);
    pool_done(&node->whole);
    pool_done(&node->usable);
    pool_done(&node->used);
    pool_done(&node->spare);
    free(node);
}
