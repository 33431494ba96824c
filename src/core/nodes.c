/* Nodes, and what is in use on them. */
#include "base/str.h"
#include "core/state.h"
#include "sched/constraint.h"

size_t node_place(const struct core *core, const char *name)
{
    return vec_search(node, &core->nodes, strverscmp((*node)->node.name, name) >= 0);
}

struct live_node *node_find(const struct core *core, const char *name)
{
    size_t index = node_place(core, name);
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
    *vec_insert(&core->nodes, node_place(core, name)) = node;
    core->silence_due_ms = now_ms; /* a silent one may have been alone */
    return node;
}

static int compare_spool(const void *spool_id, const void *node)
{
    return strcmp(spool_id, (*(struct live_node *const *)node)->node.spool_id);
}

struct live_node *node_of_spool(const struct core *core, const char *spool_id)
{
    struct live_node **found = vec_find(&core->by_spool, spool_id, compare_spool);

    return found ? *found : NULL;
}

void node_unfile_spool(struct core *core, const struct live_node *node)
{
    const char *spool_id = node->node.spool_id;

    if (spool_id && node_of_spool(core, spool_id) == node)
        vec_remove(&core->by_spool, vec_place(&core->by_spool, spool_id, compare_spool));
}

void node_file_spool(struct core *core, struct live_node *node)
{
    const char *spool_id = node->node.spool_id;

    if (spool_id && !node_of_spool(core, spool_id))
        *vec_insert(&core->by_spool, vec_place(&core->by_spool, spool_id, compare_spool)) = node;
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
    node_unfile_spool(core, node);
    vec_remove(&core->nodes, node_place(core, node->node.name));
    live_node_free(node);
}

const struct grant *node_grant(const struct live_node *node, const struct live_job *job)
{
    return grants_find(&job->job.grants, node->node.name);
}

void node_add_grant(const struct live_node *node, struct pool *pool, const struct grant *grant)
{
    struct grant held = *grant;

    held.mem_mib = node->counts_memory ? held.mem_mib : 0;
    pool_add_grant(pool, &held, &node->node.inventory);
}

static void count_use(struct live_node *node, const struct live_job *job)
{
    struct grant held = *node_grant(node, job);

    if (job->job.state == STATE_SUSPENDED) /* as in Slurm, it lets go of nothing else */
        held.cpus = (struct bitmap){0};
    node_add_grant(node, &node->used, &held);
}

static void count_spare(struct live_node *node)
{
    pool_done(&node->spare);
    node->spare = pool_copy(&node->usable);
    pool_remove(&node->spare, &node->used);
    partitions_note_room(node);
    node->timeline_ends = 0;
}

/* Grants name what they hold, so this is right however the node's lists have changed. */
void node_recount_use(struct live_node *node)
{
    pool_done(&node->used);
    vec_each (job, &node->jobs)
        count_use(node, *job);
    count_spare(node);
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
    tallies_done(&core->totals);
    node->counts_memory = core->config.settings.memory_policy != MEMORY_UNCOUNTED;
    node->whole = pool_for_jobs(node, true);
    node->usable = pool_for_jobs(node, false);
    vec_each (drain, &node->verdict.drained_gpus)
        bitmap_clear(&node->usable.gpus, grant_find_gpu(&drain->gpu, &node->node.inventory.gpus));
    node_recount_use(node);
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

bool node_is_taken_whole(const struct core *core, const struct partition *partition,
                         const struct demand *demand)
{
    return partition->oversubscribe == OVERSUBSCRIBE_EXCLUSIVE ||
           demand->exclusive == EXCLUSIVE_NODE || core->config.settings.select_unit == SELECT_NODE;
}

struct site node_site(const struct core *core, const struct live_node *node,
                      const struct partition *partition, const struct demand *demand)
{
    const struct settings *settings = &core->config.settings;
    const struct inventory *inventory = &node->node.inventory;
    enum select_unit unit =
        node_is_taken_whole(core, partition, demand) ? SELECT_NODE : settings->select_unit;

    return (struct site){
        .inventory = inventory,
        .mem_mib = node->whole.mem_mib,
        .cpus_per_unit = cpus_per_unit(inventory, unit),
        .cpus_per_task = settings->one_task_per_core ? inventory->cpus_per_core : 1,
        .every_gpu = unit == SELECT_NODE,
        .max_gres = &partition->max_gres,
    };
}

bool node_suits(const struct live_node *node, const struct demand *demand)
{
    const struct inventory *inventory = &node->node.inventory;
    int64_t sockets = MAX(inventory->sockets, 1), threads = MAX(inventory->cpus_per_core, 1);

    return demand->tmp_mib <= node->node.tmp_mib && demand->sockets_per_node <= sockets &&
           demand->threads_per_core <= threads &&
           demand->cores_per_socket <= inventory->cpus / sockets / threads &&
           constraint_holds(demand->constraint, &node->config.features);
}

bool node_is_ready(const struct core *core, const struct live_node *node)
{
    return node->connected && !node->strays.count && node->node.generation == core->generation;
}

bool node_takes_jobs(const struct core *core, const struct live_node *node)
{
    return node_is_ready(core, node) && !node->arrears.count && !node->verdict.drained &&
           !node->verdict.down;
}

const char *node_down_reason(const struct live_node *node)
{
    if (node->verdict.reason)
        return node->verdict.reason;
    if (!node->connected)
        return node->node.spool_id ? "Not responding: its agent is not running"
                                   : "Not responding: it has never registered";
    if (node->strays.count)
        return "Ending steps that belong to no job";
    return node->arrears.count ? "Running the Epilog of jobs that ended without it" : NULL;
}

void node_add_job(struct live_node *node, struct live_job *job)
{
    *vec_push(&job->nodes) = node;
    *vec_push(&node->jobs) = job;
    count_use(node, job);
    count_spare(node);
}

void node_remove_job(struct live_node *node, struct live_job *job)
{
    for (size_t i = 0; i < node->jobs.count; i++)
        if (node->jobs.items[i] == job)
            vec_remove(&node->jobs, i);
    node_recount_use(node);
}

void live_node_free(struct live_node *node)
{
    node_done(&node->node);
    node_config_done(&node->config);
    node_verdict_done(&node->verdict);
    vec_free(&node->strays);
    vec_each (job, &node->arrears)
        job_done(job);
    vec_free(&node->arrears);
    vec_free(&node->seats);
    vec_free(&node->jobs);
    pool_done(&node->whole);
    pool_done(&node->usable);
    pool_done(&node->used);
    pool_done(&node->spare);
    pool_done(&node->reach);
    timeline_done(&node->timeline);
    timeline_done(&node->unclaimed);
    free(node);
}
