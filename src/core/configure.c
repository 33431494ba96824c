/*
 * Taking on a configuration. Running jobs keep their grants whatever it says, and nothing that was
 * saved about a node stands against it. A node starts no job until it has merged it afresh.
 */
#include "base/str.h"
#include "core/state.h"

const struct live_partition *partition_find(const struct core *core, const char *name)
{
    vec_each (partition, &core->partitions)
        if (name ? str_equal(partition->config->name, name) : partition->config->is_default)
            return partition;
    return NULL;
}

/* The GPUs that were last seen lend their identities, so that jobs can still be shown on them. */
static struct gpu_list expected_gpus(const struct gres_specs *specs, const struct gpu_list *seen)
{
    struct gpu_list gpus = {0};

    vec_each (spec, specs) {
        for (int64_t n = 0;
             str_equal(spec->name, "gpu") && n < spec->count && gpus.count < BITMAP_LIMIT; n++) {
            const struct gpu *last = gpus.count < seen->count ? &seen->items[gpus.count] : NULL;
            struct gpu gpu =
                last && last->vendor != GPU_SIMULATED ? gpu_copy(last) : (struct gpu){0};

            str_set(&gpu.type, spec->type);
            *vec_push(&gpus) = gpu;
        }
    }
    vec_each (gpu, seen)
        if (gpu->vendor == GPU_SIMULATED && gpus.count < BITMAP_LIMIT)
            *vec_push(&gpus) = gpu_copy(gpu);
    return gpus;
}

void configure_expected(struct core *core, struct live_node *node)
{
    const struct node_config *config = &node->config;
    struct inventory *inventory = &node->node.inventory;

    if (config->where) {
        AUTO(inventory) seen = TAKE(*inventory);

        *inventory = (struct inventory){
            .cpus = MIN(config->cpus ?: seen.cpus ?: 1, BITMAP_LIMIT),
            .sockets = config->sockets ?: seen.sockets ?: config->cpus ?: 1,
            .cpus_per_core = config->threads_per_core ?: seen.cpus_per_core ?: 1,
            .mem_mib = config->mem_mib ?: seen.mem_mib ?: 1,
            .gpus = expected_gpus(&config->gres, &seen.gpus),
        };
        vec_each (spec, &config->gres)
            if (!str_equal(spec->name, "gpu"))
                *vec_push(&inventory->gres) = gres_item_copy(
                    &(struct gres_item){spec->name, spec->type, spec->count, spec->no_consume});
        node->node.tmp_mib = config->tmp_mib ?: node->node.tmp_mib;
        node->node.host = node->node.host ?: str_copy(config->host ?: config->name);
    }
    node_recount(core, node);
}

/* As in Slurm, State= closes a node whenever the files are read. Only an admin opens it again. */
static void configure_node(struct core *core, const struct node_config *config, int64_t now_ms)
{
    struct live_node *node = node_named(core, config->name, now_ms);

    node_config_done(&node->config);
    node->config = node_config_copy(config);
    if ((config->down || config->drained) && !node->verdict.down && !node->verdict.drained) {
        AUTO_FREE char *reason = str_format("Set in %s", config->where);

        verdict_close(core, node, NODE_DRAIN, config->reason ?: reason, 0, now_ms);
        node->verdict.down = config->down; /* without the eviction: a reload disturbs no job */
        node->verdict.drained = config->drained;
        core_save_node(core, node);
    }
}

static void configure_nodes(struct core *core, int64_t now_ms)
{
    vec_each (node, &core->nodes) {
        node_config_done(&(*node)->config);
        (*node)->config.name = str_copy((*node)->node.name);
    }
    vec_each (config, &core->config.nodes)
        configure_node(core, config, now_ms);
    for (size_t i = core->nodes.count; i > 0; i--) {
        struct live_node *node = core->nodes.items[i - 1];

        if (!node->config.where && !node->node.spool_id && !node->jobs.count)
            node_drop(core, node);
        else
            configure_expected(core, node);
    }
}

static int compare_weights(const void *a, const void *b)
{
    const struct node_config *first = &(*(struct live_node *const *)a)->config;
    const struct node_config *second = &(*(struct live_node *const *)b)->config;

    return (first->weight > second->weight) - (first->weight < second->weight)
               ?: strverscmp(first->name, second->name);
}

static void list_members(const struct core *core, struct live_partition *partition)
{
    struct live_nodes *members = &partition->nodes;

    vec_free(members);
    if (partition->config->all_nodes) {
        vec_each (node, &core->nodes)
            *vec_push(members) = *node;
    } else {
        vec_each (name, &partition->config->nodes)
            if (node_find(core, *name))
                *vec_push(members) = node_find(core, *name);
    }
    if (members->count)
        qsort(members->items, members->count, sizeof(struct live_node *), compare_weights);
}

void configure_partition_nodes(struct core *core)
{
    vec_each (partition, &core->partitions)
        list_members(core, partition);
    core->walk_is_stale = true;
}

/* A tier at a time, so that each job joins the queue at its end. */
static void rebuild_queue(struct core *core)
{
    TAILQ_INIT(&core->queue);
    core->cursor = NULL;
    for (int64_t tier = INT64_MAX, next; tier >= 0; tier = next) {
        next = -1;
        vec_each (each, &core->jobs) {
            struct live_job *job = *each;

            if (job->job.state != STATE_PENDING || job_is_held(&job->job))
                continue;
            if (queue_tier(job) == tier)
                queue_add(core, job);
            else if (queue_tier(job) < tier)
                next = MAX(next, queue_tier(job));
        }
    }
}

void configure_all(struct core *core, int64_t now_ms)
{
    const struct settings *settings = &core->config.settings;

    core_new_generation(core, now_ms);
    core->last_job_id = MAX(core->last_job_id, settings->first_job_id - 1);
    core->health_check_ms = now_ms + settings->hooks.health_interval_ms;
    vec_each (partition, &core->partitions)
        vec_free(&partition->nodes);
    vec_free(&core->partitions);
    vec_each (config, &core->config.partitions)
        vec_push(&core->partitions)->config = config;
    vec_each (job, &core->jobs)
        (*job)->partition = partition_find(core, (*job)->job.spec.partition);

    configure_nodes(core, now_ms);
    configure_partition_nodes(core);
    rebuild_queue(core);
}

void core_configure(struct core *core, struct config *config, int64_t now_ms)
{
    config_done(&core->config);
    core->config = TAKE(*config);
    configure_all(core, now_ms);
}

/* From the clock, so that a restarted controller never repeats one. */
void core_new_generation(struct core *core, int64_t now_ms)
{
    core->generation = MAX(core->generation + 1, now_ms);
}

struct node_setup core_node_setup(const struct core *core, const char *name)
{
    struct node_setup setup = config_node_setup(&core->config, name);
    const struct live_node *node = node_find(core, setup.node.name);

    setup.generation = core->generation;
    if (node) { /* with what scontrol has changed */
        node_config_done(&setup.node);
        setup.node = node_config_copy(&node->config);
    }
    return setup;
}
