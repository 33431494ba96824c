/*
 * The queue: first come, first served, except that a job may pass one that has to wait if it cannot
 * delay it. So a job with no GPU does not sit behind jobs that wait for one.
 *
 * The scheduler walks along the queue, a slice at a time. A new job is only one more step of the
 * walk; freed resources start it afresh.
 */
#include "core/state.h"

enum {
    JOBS_PER_SLICE = 1000
};

void queue_add(struct core *core, struct live_job *job)
{
    struct live_job *before = TAILQ_LAST(&core->queue, job_chain);

    while (before && before->job.id > job->job.id)
        before = TAILQ_PREV(before, job_chain, link);
    if (before)
        TAILQ_INSERT_AFTER(&core->queue, before, job, link);
    else
        TAILQ_INSERT_HEAD(&core->queue, job, link);

    job->job.reason = REASON_PRIORITY;
    if (TAILQ_NEXT(job, link))
        core->walk_is_stale = true;
    else if (!core->cursor)
        core->cursor = job;
}

void queue_remove(struct core *core, struct live_job *job)
{
    if (core->cursor == job)
        core->cursor = TAILQ_NEXT(job, link);
    if (job->job.reason == REASON_RESOURCES)
        core->walk_is_stale = true; /* its claim goes with it */
    TAILQ_REMOVE(&core->queue, job, link);
}

static void restart_walk(struct core *core)
{
    vec_each (each, &core->nodes) {
        struct live_node *node = *each;

        pool_done(&node->spare);
        node->spare = pool_copy(&node->usable);
        pool_remove(&node->spare, &node->used);
        node->claimed = false;
    }
    core->cursor = TAILQ_FIRST(&core->queue);
    core->walk_is_stale = false;
}

/*
 * Sets aside what a waiting job will need. If it lacks GPUs, some job that holds one must end
 * before it can start, and that frees CPUs and memory too: so much need not be set aside.
 */
static void claim(struct live_node *node, const struct need *need, enum resource lacking)
{
    struct site site = node_site(node);
    struct need share = *need;
    int64_t freed_cpus = INT64_MAX, freed_mib = INT64_MAX;

    vec_each (holder, &node->jobs) {
        const struct grant *grant = &(*holder)->job.grant;

        if (grant->gpus.count) {
            freed_cpus = MIN(freed_cpus, bitmap_count(&grant->cpus));
            freed_mib = MIN(freed_mib, grant->mem_mib);
        }
    }
    if (lacking == RESOURCE_GPUS) {
        share.cpus = MAX(share.cpus - freed_cpus, 0);
        share.mem_mib = share.mem_mib == MEM_ALL ? MEM_ALL : MAX(share.mem_mib - freed_mib, 0);
    }

    struct pool set_aside = place_take(&site, &node->spare, &share);
    pool_done(&set_aside);
    node->claimed = true;
}

static bool try_to_start(struct core *core, struct live_job *job, int64_t now_ms)
{
    vec_each (each, &core->nodes) {
        struct live_node *node = *each;
        struct site site = node_site(node);

        if (node_takes_jobs(node) && !place_check(&site, &node->spare, &job->need).resource) {
            AUTO(pool) taken = place_take(&site, &node->spare, &job->need);

            TAILQ_REMOVE(&core->queue, job, link);
            job_start(core, job, node, &taken, now_ms);
            return true;
        }
    }
    return false;
}

/* A job that no working node could hold, even when empty, keeps nobody waiting. */
static enum reason wait_in_line(struct core *core, const struct live_job *job)
{
    enum reason reason = REASON_NODE_UNAVAILABLE;

    vec_each (each, &core->nodes) {
        struct live_node *node = *each;
        struct site site = node_site(node);

        if (!node_takes_jobs(node) || place_check(&site, &node->usable, &job->need).resource)
            continue;
        if (!node->claimed) {
            claim(node, &job->need, place_check(&site, &node->spare, &job->need).resource);
            return REASON_RESOURCES;
        }
        reason = REASON_PRIORITY;
    }
    return reason;
}

/* Whether the rest of the walk could neither start a job nor give one another reason. */
static bool walk_is_futile(const struct core *core)
{
    vec_each (node, &core->nodes)
        if (!(*node)->claimed || bitmap_next(&(*node)->spare.cpus, 0) >= 0)
            return false;
    return core->nodes.count && core->cursor->job.reason == REASON_PRIORITY;
}

bool core_schedule(struct core *core, int64_t now_ms)
{
    if (core->walk_is_stale)
        restart_walk(core);
    for (int budget = JOBS_PER_SLICE; core->cursor && budget > 0; budget--) {
        struct live_job *job = core->cursor;

        if (walk_is_futile(core))
            return false;
        core->cursor = TAILQ_NEXT(job, link);
        if (!try_to_start(core, job, now_ms))
            job->job.reason = wait_in_line(core, job);
    }
    return core->cursor != NULL;
}
