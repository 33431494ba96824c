/*
 * Backfill's plan: each waiting job in turn is given the earliest time at which it fits, and what
 * it needs then is set aside. A job behind it may start only in what that leaves. The plan binds
 * nobody: it is thrown away with each walk.
 */
#include "base/str.h"
#include "core/scheduler.h"

/* A job with no time limit is taken to end after this long. */
#define ENDLESS_MS (INT64_C(365) * 24 * 3600 * 1000)

enum {
    NODES_TRIED_PER_JOB = 20000,
    TIMES_TRIED_MIN = 16,
    WORK_PER_RUNNING_JOB = 8,
    WORK_PER_QUESTION = 100 * WORK_PER_SLICE,
};

int64_t plan_end_of(const struct core *core, const struct job *job)
{
    int64_t end_ms = job_deadline_ms(job) ?: job->start_ms + ENDLESS_MS;

    end_ms = job->state == STATE_COMPLETING ? 0 : sooner(end_ms, job->preempt_ms);
    return MAX(end_ms, core->plan.made_ms + 1);
}

static void note_running(const struct core *core, struct live_node *node,
                         const struct live_job *job)
{
    AUTO(pool) held = {0};

    node_add_grant(node, &held, node_grant(node, job));
    timeline_take(&node->timeline, INT64_MIN, plan_end_of(core, &job->job), &held);
}

static uint64_t hash_ends(const struct core *core, const struct live_node *node)
{
    uint64_t hash = MEM_HASH_SEED;

    vec_each (job, &node->jobs)
        hash = mem_hash(&(int64_t){plan_end_of(core, &(*job)->job)}, sizeof(int64_t), hash);
    return hash;
}

/* Most nodes are as they were for the last plan. Returns the work that it took. */
static int64_t draw_timeline(const struct core *core, struct live_node *node)
{
    if (node->timeline_in == core->plan.number)
        return 0;
    node->timeline_in = core->plan.number;

    uint64_t ends = hash_ends(core, node);
    if (node->timeline_ends == ends)
        return 1;
    node->timeline_ends = ends;
    timeline_reset(&node->timeline, &node->usable);
    timeline_reset(&node->unclaimed, &node->usable);
    vec_each (job, &node->jobs)
        note_running(core, node, *job);
    return 1 + WORK_PER_RUNNING_JOB * (int64_t)node->jobs.count;
}

static struct timeline *timeline_of(const struct core *core, struct live_node *node)
{
    draw_timeline(core, node);
    return &node->timeline;
}

/* Those that the job's plan will need, or as many as one slice allows. */
static int64_t draw_timelines(const struct core *core, const struct live_job *job)
{
    int64_t work = 0;

    vec_each (partition, &job->partitions)
        vec_each (node, &(*partition)->nodes)
            if (work < WORK_PER_SLICE && node_takes_jobs(core, *node))
                work += draw_timeline(core, *node);
    return work;
}

struct vacancy plan_vacancy(const struct core *core, struct live_node *node, int64_t at_ms)
{
    return vacancy_of_pool(timeline_at(timeline_of(core, node), at_ms), &node->whole);
}

bool plan_claims(const struct core *core, const struct live_node *node)
{
    return node->claimed_in == core->plan.number;
}

struct pool plan_window(const struct core *core, struct live_node *node, int64_t from_ms,
                        int64_t until_ms)
{
    return timeline_window(timeline_of(core, node), from_ms, until_ms);
}

struct pool plan_promised(const struct core *core, const struct live_node *node, int64_t from_ms,
                          int64_t until_ms)
{
    if (!plan_claims(core, node))
        return (struct pool){0};

    AUTO(pool) left = timeline_window(&node->unclaimed, from_ms, until_ms);
    struct pool promised = pool_copy(&node->usable);
    pool_remove(&promised, &left);
    return promised;
}

void plan_note_start(struct core *core, const struct live_job *job)
{
    vec_each (node, &job->nodes)
        if ((*node)->timeline_in == core->plan.number)
            note_running(core, *node, job);
}

/* The times, from `from_ms` on, at which anything changes on the partition's nodes. */
static struct ints times_to_try(const struct bid *bid, int64_t from_ms)
{
    struct ints times = {0};

    *vec_push(&times) = from_ms;
    reservations_add_times(bid->core, from_ms, &times);
    vec_each (node, &bid->partition->nodes)
        if (node_takes_jobs(bid->core, *node))
            vec_each (stretch, timeline_of(bid->core, *node))
                if (stretch->from_ms > from_ms)
                    *vec_push(&times) = stretch->from_ms;
    ints_sort_unique(&times);
    return times;
}

struct search {
    struct core *core;
    const struct live_job *job;
    int64_t now_ms;
    int64_t work;
};

/* Moves the bid to its earliest time. On a large cluster only some times are tried, as in Slurm. */
static bool move_to_earliest(struct search *search, struct bid *bid, int64_t from_ms)
{
    AUTO(ints) times = times_to_try(bid, from_ms);
    AUTO(placement) placement = {0};
    size_t nodes = bid->partition->nodes.count + 1;
    size_t stride = times.count / MAX(NODES_TRIED_PER_JOB / nodes, TIMES_TRIED_MIN) + 1;

    search->work += (int64_t)times.count;
    for (size_t at = 0; at < times.count + stride - 1; at += stride) {
        bid_set_time(bid, times.items[MIN(at, times.count - 1)],
                     bid->spec->time_min ?: bid->spec->time_limit_min);
        search->work += (int64_t)nodes;
        if (placement_find(search->core, &search->job->job, bid, OUTLOOK_PLANNED, search->now_ms,
                           &placement))
            return true;
    }
    return false;
}

static bool find_earliest(struct search *search, int64_t from_ms, struct bid *best)
{
    *best = (struct bid){0};
    vec_each (partition, &search->job->partitions) {
        struct bid bid = bid_of(search->core, search->job, *partition, from_ms);

        if (queue_may_use(search->job, *partition) && move_to_earliest(search, &bid, from_ms) &&
            (!best->core || bid.from_ms < best->from_ms))
            *best = bid;
    }
    return best->core;
}

/* Leaves out of the node's `reach` as much as the job can spare of what is free now. */
static void leave_for_backfill(const struct bid *bid, const struct offer *offer)
{
    struct live_node *node = offer->owner;
    struct need need = spread_need(offer, &bid->shape, &bid->spec->demand);
    struct pool *pool = &node->reach;
    AUTO(bitmap) all_cpus = {0};

    bitmap_each (gpu, &node->spare.gpus) {
        if (!bitmap_has(&pool->gpus, gpu) || offer->site.every_gpu)
            continue;
        bitmap_clear(&pool->gpus, gpu);
        if (place_check(&offer->site, pool, &need).resource)
            bitmap_set(&pool->gpus, gpu);
    }
    bitmap_add_all(&all_cpus, &pool->cpus);
    bitmap_remove_all(&pool->cpus, &node->spare.cpus);

    int64_t lacking = place_cpus(&offer->site, &need) - bitmap_count(&pool->cpus);
    bitmap_each (cpu, &node->spare.cpus)
        if (bitmap_has(&all_cpus, cpu) && lacking-- > 0)
            bitmap_set(&pool->cpus, cpu);
    if (place_check(&offer->site, pool, &need).resource)
        bitmap_add_all(&pool->cpus, &all_cpus);
}

static struct grants grants_at(const struct search *search, const struct bid *bid)
{
    AUTO(placement) placement = {0};

    placement_find(search->core, &search->job->job, bid, OUTLOOK_PLANNED, search->now_ms,
                   &placement);
    vec_each (offer, &placement.offers)
        if (offer->portion.tasks)
            leave_for_backfill(&placement.bid, offer);
    return bid_grants(&placement.bid, &placement.offers);
}

static struct forecast forecast_of(const struct bid *bid, const struct grants *grants,
                                   int64_t now_ms)
{
    return (struct forecast){bid->from_ms < now_ms + ENDLESS_MS / 2 ? bid->from_ms : 0,
                             grants_nodelist(grants), str_copy(bid->partition->config->name),
                             grants_cpus(grants)};
}

static void set_aside(struct core *core, struct live_node *node, int64_t from_ms, int64_t until_ms,
                      const struct pool *pool)
{
    timeline_take(timeline_of(core, node), from_ms, until_ms, pool);
    timeline_take(&node->unclaimed, from_ms, until_ms, pool);
    node->claimed_in = core->plan.number;
    node->timeline_ends = 0;
}

static void claim(struct core *core, const struct bid *bid, const struct grants *grants)
{
    bool needs_all = bid->spec->demand.exclusive == EXCLUSIVE_USER;

    vec_each (grant, grants) {
        struct live_node *node = node_find(core, grant->node);
        AUTO(pool) held = {0};

        node_add_grant(node, &held, grant);
        set_aside(core, node, bid->from_ms, MIN(bid->until_ms, bid->from_ms + ENDLESS_MS),
                  needs_all ? &node->usable : &held);
    }
    core->plan.first_ms = sooner(core->plan.first_ms, bid->from_ms);
    if (core->config.settings.policy.no_backfill)
        vec_each (node, &bid->partition->nodes) /* nothing at all may go first */
            set_aside(core, *node, INT64_MIN, bid->from_ms, &(*node)->usable);
}

void plan_restart(struct core *core, int64_t now_ms)
{
    core->plan = (struct plan_progress){core->plan.number + 1, now_ms};
}

bool plan_is_behind(const struct core *core)
{
    return core->plan.jobs < core->walk.waiting.count;
}

int64_t plan_next(struct core *core, int64_t now_ms)
{
    struct plan_progress *plan = &core->plan;
    struct waiter waiter = core->walk.waiting.items[plan->jobs];
    struct live_job *job = roster_wake(core, waiter.slot);
    struct job_class *class = job->class;
    struct search search = {core, job, now_ms, draw_timelines(core, job)};
    struct bid bid;

    if (search.work >= WORK_PER_SLICE)
        return search.work;
    if (class->preempts && !core->walk_is_stale && !preempt_for(core, job, now_ms)) {
        class->preempts = false;
        core->walk.refused_classes++;
    }

    int64_t from_ms = MAX(class->planned_in == plan->number ? class->earliest_ms : 0, now_ms + 1);
    bool found = find_earliest(&search, from_ms, &bid);
    if (found) {
        AUTO(grants) grants = grants_at(&search, &bid);

        claim(core, &bid, &grants);
        class->planned_in = plan->number;
        class->earliest_ms = bid.from_ms;
        if (!plan->tasks) {
            forecast_done(&job->job.forecast);
            job->job.forecast = forecast_of(&bid, &grants, now_ms);
            job->planned_in = plan->number;
        }
    }
    if (!found || ++plan->tasks >= waiter.tasks) {
        plan->jobs++;
        plan->tasks = 0;
    }
    return search.work;
}

static bool is_next_ahead(struct core *core, const struct live_job *job)
{
    return plan_is_behind(core) &&
           (!job ||
            queue_compare(queue_place_of(core, core->walk.waiting.items[core->plan.jobs].slot),
                          queue_place_of_job(core, job)) < 0);
}

bool plan_up_to(struct core *core, const struct live_job *job, int64_t now_ms)
{
    walk_on(core, now_ms);
    if (job)
        plan_restart(core, now_ms);
    for (int64_t work = 0; work < WORK_PER_QUESTION && is_next_ahead(core, job);)
        work += plan_next(core, now_ms);
    return !is_next_ahead(core, job);
}

void core_forecast(struct core *core, int64_t now_ms)
{
    plan_up_to(core, NULL, now_ms);
}

struct forecast plan_forecast(struct core *core, const struct live_job *job, int64_t now_ms)
{
    struct search search = {core, job, now_ms};
    struct bid bid;

    if (!find_earliest(&search, MAX(now_ms, job->job.spec.begin_ms), &bid))
        return (struct forecast){0};

    AUTO(grants) grants = grants_at(&search, &bid);
    return forecast_of(&bid, &grants, now_ms);
}
