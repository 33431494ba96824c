/*
 * The queue: first come, first served within a tier, except that a job may pass one that has to
 * wait if it cannot delay it. So a job with no GPU does not sit behind jobs that wait for one.
 *
 * The scheduler walks along the queue, a slice at a time. A new job is only one more step of the
 * walk; freed resources start it afresh.
 */
#include "core/state.h"

enum {
    NODES_TRIED_PER_SLICE = 2000
};

int64_t queue_tier(const struct live_job *job)
{
    return job->partition ? MAX(job->partition->config->priority_tier, 0) : 0;
}

static bool comes_before(const struct live_job *a, const struct live_job *b)
{
    return queue_tier(a) == queue_tier(b) ? a->job.id < b->job.id : queue_tier(a) > queue_tier(b);
}

void queue_add(struct core *core, struct live_job *job)
{
    struct live_job *before = TAILQ_LAST(&core->queue, job_chain);

    while (before && comes_before(job, before))
        before = TAILQ_PREV(before, job_chain, link);
    if (before)
        TAILQ_INSERT_AFTER(&core->queue, before, job, link);
    else
        TAILQ_INSERT_HEAD(&core->queue, job, link);

    job->job.reason = admit_obstacle(job->partition, &job->job.spec) ?: REASON_PRIORITY;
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

static void discount_memory(const struct core *core, struct live_node *node)
{
    if (core->config.settings.memory_policy == MEMORY_UNCOUNTED)
        node->spare.mem_mib = node->usable.mem_mib;
}

static void restart_walk(struct core *core)
{
    vec_each (each, &core->nodes) {
        struct live_node *node = *each;

        if (!node_takes_jobs(core, node))
            continue;
        pool_done(&node->spare);
        node->spare = pool_copy(&node->usable);
        pool_remove(&node->spare, &node->used);
        discount_memory(core, node);
        node->claimed = false;
    }
    core->cursor = TAILQ_FIRST(&core->queue);
    core->walk_is_stale = false;
}

/*
 * Sets aside what a waiting job will need. If it lacks GPUs, some job that holds one must end
 * before it can start, and that frees CPUs and memory too: so much need not be set aside.
 */
static void claim(const struct core *core, struct live_node *node, const struct site *site,
                  const struct need *need)
{
    struct need share = *need;
    int64_t freed_cpus = INT64_MAX, freed_mib = INT64_MAX;

    vec_each (holder, &node->jobs) {
        const struct grant *grant = &(*holder)->job.grant;

        if (grant->gpus.count) {
            freed_cpus = MIN(freed_cpus, grant->shares_cpus ? 0 : bitmap_count(&grant->cpus));
            freed_mib = MIN(freed_mib, grant->mem_mib);
        }
    }
    if (place_check(site, &node->spare, need).resource == RESOURCE_GPUS) {
        share.cpus = MAX(place_cpus(site, need) - freed_cpus, 0);
        share.mem_mib = MAX(place_mem_mib(site, need) - freed_mib, 0);
        share.mem_per_cpu_mib = 0;
    }

    struct pool set_aside = place_take(site, &node->spare, &share);
    pool_done(&set_aside);
    discount_memory(core, node);
    node->claimed = true;
}

static bool shares_cpus(const struct live_job *job)
{
    enum oversubscribe rule = job->partition->config->oversubscribe;

    return rule == OVERSUBSCRIBE_FORCE ||
           (rule == OVERSUBSCRIBE_YES && job->job.spec.demand.oversubscribe);
}

/* The CPUs that exactly `count` jobs have, all of which share. */
static struct bitmap cpus_shared_by(const struct live_node *node, int64_t count)
{
    struct bitmap cpus = {0};

    bitmap_each (cpu, &node->used.cpus) {
        int64_t sharers = 0;

        vec_each (job, &node->jobs)
            if (bitmap_has(&(*job)->job.grant.cpus, cpu))
                sharers += (*job)->job.grant.shares_cpus ? 1 : INT32_MAX;
        if (sharers == count && bitmap_has(&node->usable.cpus, cpu))
            bitmap_set(&cpus, cpu);
    }
    return cpus;
}

/* Takes from the node's spare resources and, if need be and allowed, its least shared CPUs. */
static bool take(struct live_node *node, const struct site *site, const struct live_job *job,
                 struct pool *taken)
{
    /* Sharing would keep a CPU from ever being free for a job that waits. */
    int64_t most = shares_cpus(job) && !node->claimed ? job->partition->config->max_sharers : 0;
    AUTO(bitmap) borrowed = {0};
    enum resource lacking;

    for (int64_t sharers = 1;
         (lacking = place_check(site, &node->spare, &job->need).resource) == RESOURCE_CPUS &&
         sharers < most && (size_t)sharers <= node->jobs.count;
         sharers++) {
        AUTO(bitmap) more = cpus_shared_by(node, sharers);

        bitmap_add_all(&borrowed, &more);
        bitmap_add_all(&node->spare.cpus, &more);
    }
    if (!lacking)
        *taken = place_take(site, &node->spare, &job->need);
    bitmap_remove_all(&node->spare.cpus, &borrowed);
    return !lacking;
}

static bool is_within_cpu_limit(const struct live_node *node, const struct site *site,
                                const struct live_job *job)
{
    int64_t limit = job->partition->config->max_cpus_per_node, cpus = place_cpus(site, &job->need);

    if (!limit)
        return true;
    vec_each (other, &node->jobs)
        if ((*other)->partition == job->partition)
            cpus += bitmap_count(&(*other)->job.grant.cpus);
    return cpus <= limit;
}

static bool try_to_start(struct core *core, struct live_job *job, int64_t now_ms)
{
    vec_each (each, &job->partition->nodes) {
        struct live_node *node = *each;
        struct site site = node_site(core, node, job->partition->config);
        AUTO(pool) taken = {0};

        if (!node_takes_jobs(core, node) || !node_suits(node, &job->job.spec.demand) ||
            !is_within_cpu_limit(node, &site, job) || !take(node, &site, job, &taken))
            continue;

        struct grant grant = pool_to_grant(&taken, site.inventory, node->node.name);
        grant.shares_cpus = shares_cpus(job);
        discount_memory(core, node);
        TAILQ_REMOVE(&core->queue, job, link);
        job_start(core, job, node, grant, now_ms);
        return true;
    }
    return false;
}

/* A job that no working node could hold, even when empty, keeps nobody waiting. */
static enum reason wait_in_line(struct core *core, const struct live_job *job)
{
    enum reason reason =
        job->partition->nodes.count ? REASON_BAD_CONSTRAINTS : REASON_NODE_UNAVAILABLE;

    vec_each (each, &job->partition->nodes) {
        struct live_node *node = *each;
        struct site site = node_site(core, node, job->partition->config);

        if (!node_suits(node, &job->job.spec.demand))
            continue;
        if (!node_takes_jobs(core, node) ||
            place_check(&site, &node->usable, &job->need).resource) {
            reason = reason == REASON_PRIORITY ? reason : REASON_NODE_UNAVAILABLE;
            continue;
        }
        if (!is_within_cpu_limit(node, &site, job))
            /* It waits for its own partition's jobs, and so claims nothing. */
            return REASON_RESOURCES;
        if (!node->claimed) {
            claim(core, node, &site, &job->need);
            return REASON_RESOURCES;
        }
        reason = REASON_PRIORITY;
    }
    return reason;
}

/* Whether the rest of the walk could start no job. A job that is only waiting its turn ends it. */
static bool walk_is_futile(const struct core *core)
{
    bool any = false;

    vec_each (node, &core->nodes) {
        if (!node_takes_jobs(core, *node))
            continue;
        if (!(*node)->claimed || bitmap_next(&(*node)->spare.cpus, 0) >= 0)
            return false;
        any = true;
    }
    return any && core->cursor->job.reason == REASON_PRIORITY;
}

bool core_schedule(struct core *core, int64_t now_ms)
{
    if (core->walk_is_stale)
        restart_walk(core);
    for (size_t tried = 0; core->cursor && tried < NODES_TRIED_PER_SLICE;
         tried += core->nodes.count + 1) {
        struct live_job *job = core->cursor;
        enum reason obstacle = admit_obstacle(job->partition, &job->job.spec);

        if (walk_is_futile(core))
            return false;
        core->cursor = TAILQ_NEXT(job, link);
        if (obstacle || !try_to_start(core, job, now_ms))
            job->job.reason = obstacle ?: wait_in_line(core, job);
    }
    return core->cursor != NULL;
}
