/* Answers about the state, a bounded page at a time. */
#include "base/str.h"
#include "core/state.h"

enum {
    PAGE_JOBS_EXAMINED = 50000,
};

const struct config *core_config(const struct core *core)
{
    return &core->config;
}

int64_t core_generation(const struct core *core)
{
    return core->generation;
}

bool core_nodes_are_current(const struct core *core)
{
    vec_each (node, &core->nodes)
        if ((*node)->connected && (*node)->node.generation != core->generation)
            return false;
    return true;
}

const struct job *core_job(const struct core *core, int64_t id, struct error *err)
{
    const struct live_job *job = core_find_job(core, id, err);

    return job ? &job->job : NULL;
}

const struct step *core_step(const struct core *core, int64_t job_id, int64_t step_id)
{
    const struct live_job *job = core_find_job(core, job_id, NULL);

    return job ? step_find(job, step_id) : NULL;
}

static bool add_to_page(struct job_page *page, const struct live_job *live,
                        const struct job_query *query)
{
    AUTO(job) job = job_copy(&live->job);
    struct step_list steps = {0};
    int64_t given = page_steps_given(&query->from, job.id), to_skip = given;

    vec_each (step, &live->steps)
        if (query->with_steps && step->start_ms && !step_is_hook(&step->key) && to_skip-- <= 0 &&
            steps.count < PAGE_STEPS_OF_A_JOB)
            *vec_push(&steps) = step_copy(step);
    return page_add(page, &job, &steps, given);
}

struct job_page core_list_jobs(const struct core *core, const struct job_query *query)
{
    struct job_page page = {0};
    int64_t id = query->from.after_id;

    for (int examined = 0; job_filter_next_id(&query->filter, &id); examined++) {
        size_t index = core_job_index(core, id);

        if (index == core->jobs.count)
            break;

        const struct live_job *job = core->jobs.items[index];
        id = job->job.id;
        if (job_filter_matches(&query->filter, &job->job) && !add_to_page(&page, job, query))
            break;
        if (examined >= PAGE_JOBS_EXAMINED) {
            page_end(&page, id);
            break;
        }
    }
    return page;
}

static const char *down_reason(const struct live_node *node)
{
    if (node->verdict.reason)
        return node->verdict.reason;
    if (!node->connected)
        return node->node.spool_id ? "Not responding: its agent is not running"
                                   : "Not responding: it has never registered";
    return node->strays.count ? "Ending steps that belong to no job" : NULL;
}

static void show_drained_gpus(const struct node_verdict *verdict, struct gpu_list *gpus)
{
    vec_each (drain, &verdict->drained_gpus) {
        int index = grant_find_gpu(&drain->gpu, gpus);

        if (index >= 0 && !gpus->items[index].problem)
            gpus->items[index].problem = str_format("drained by an admin: %s", drain->reason);
    }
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
        .down_reason = str_copy(down_reason(node)),
        .down_ms = down_reason(node) ? node->verdict.reason_ms ?: node->silent_ms : 0,
        .used_cpus = used.cpus,
        .used_gpus = used.gpus,
        .used_mem_mib = core->config.settings.memory_policy == MEMORY_UNCOUNTED ? 0 : used.mem_mib,
        .used_gres = used.gres,
    };

    show_drained_gpus(&node->verdict, &status.node.inventory.gpus);
    vec_each (job, &node->jobs)
        status.completing |= (*job)->job.state == STATE_COMPLETING;
    return status;
}

struct cluster_status core_list_nodes(const struct core *core)
{
    const struct config *config = &core->config;
    struct cluster_status cluster = {str_copy(config->settings.cluster), str_copy(config->path),
                                     config->settings.defaults};

    vec_each (partition, &core->partitions) {
        struct partition *shown = vec_push(&cluster.partitions);

        *shown = partition_copy(partition->config);
        strv_done(&shown->nodes);
        vec_each (node, &partition->nodes)
            strv_add(&shown->nodes, (*node)->node.name);
    }
    vec_each (node, &core->nodes)
        *vec_push(&cluster.nodes) = status_of(core, *node);
    return cluster;
}
