/* Answers about the state, a bounded page at a time. */
#include "base/str.h"
#include "core/state.h"

enum {
    PAGE_ROWS = 500,
    PAGE_JOBS_EXAMINED = 50000,
};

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

static void add_to_page(struct job_page *page, const struct live_job *job, bool with_steps)
{
    *vec_push(&page->jobs) = job_copy(&job->job);
    vec_each (step, &job->steps)
        if (with_steps && step->start_ms)
            *vec_push(&page->steps) = step_copy(step);
}

struct job_page core_list_jobs(const struct core *core, const struct job_query *query)
{
    struct job_page page = {0};
    int64_t id = query->after_id;

    for (int examined = 0; job_filter_next_id(&query->filter, &id); examined++) {
        size_t index = core_job_index(core, id);

        if (index == core->jobs.count)
            break;

        const struct live_job *job = core->jobs.items[index];
        if (job_filter_matches(&query->filter, &job->job))
            add_to_page(&page, job, query->with_steps);
        id = job->job.id;
        if (page.jobs.count + page.steps.count >= PAGE_ROWS || examined >= PAGE_JOBS_EXAMINED) {
            page.next_after = id;
            break;
        }
    }
    return page;
}

static const char *down_reason(const struct live_node *node)
{
    if (!node->connected)
        return "Not responding: its agent is not running";
    return node->strays.count ? "Ending steps that belong to no job" : NULL;
}

static struct node_status status_of(const struct live_node *node)
{
    struct pool used = pool_copy(&node->used);
    struct node_status status = {
        .node = node_copy(&node->node),
        .down_reason = str_copy(down_reason(node)),
        .down_ms = node_takes_jobs(node) ? 0 : node->down_ms,
        .used_cpus = used.cpus,
        .used_gpus = used.gpus,
        .used_mem_mib = used.mem_mib,
    };

    vec_each (job, &node->jobs)
        status.completing |= (*job)->job.state == STATE_COMPLETING;
    return status;
}

struct cluster_status core_list_nodes(const struct core *core)
{
    struct cluster_status cluster = {.name = str_copy(core->config->settings.cluster)};
    struct partition *partition = vec_push(&cluster.partitions);

    *partition =
        (struct partition){str_copy(core->config->partitions.items[0].name), .is_default = true};
    vec_each (node, &core->nodes) {
        strv_add(&partition->nodes, (*node)->node.name);
        *vec_push(&cluster.nodes) = status_of(*node);
    }
    return cluster;
}
