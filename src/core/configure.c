/*
 * Taking on a configuration. Running jobs keep their grants whatever it says, and nothing that was
 * saved about a node stands against it. A node starts no job until it has merged it afresh.
 */
#include "base/str.h"
#include "core/state.h"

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

void configure_own_line(struct live_node *node)
{
    if (node->config.where)
        return;
    strv_done(&node->config.features);
    strv_add_all(&node->config.features, node->node.own_features.items);
    node->config.weight = node->node.own_weight;
}

static void configure_nodes(struct core *core, int64_t now_ms)
{
    vec_each (node, &core->nodes) {
        node_config_done(&(*node)->config);
        (*node)->config.name = str_copy((*node)->node.name);
        configure_own_line(*node);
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

void configure_all(struct core *core, int64_t now_ms)
{
    const struct settings *settings = &core->config.settings;

    core_new_generation(core, now_ms);
    core->last_job_id = MAX(core->last_job_id, settings->first_job_id - 1);
    core->health_check_ms = now_ms + settings->hooks.health_interval_ms;
    core->silence_due_ms = now_ms;
    setups_index(core);
    partitions_free(core);
    vec_each (config, &core->config.partitions)
        vec_push(&core->partitions)->config = config;
    roster_each (slot, core)
        if (slot->awake)
            live_job_find_partitions(core, slot->awake);

    members_follow_names(core);
    configure_nodes(core, now_ms);
    partitions_list_nodes(core);
    queue_rebuild(core, now_ms);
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
