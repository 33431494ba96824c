/*
 * The scheduler walks along the queue, a slice at a time, and starts each job that fits without
 * delaying one ahead of it. A new job is only one more step of the walk; freed resources start it
 * afresh. It pauses as soon as every class of job has been refused.
 *
 * The jobs that have to wait are given start times only once a job behind them could start, so a
 * queue of like jobs costs no planning at all. A walk's slices are the longer, the more the last
 * one had to plan, or on a busy cluster none would get past its plan before it was stale.
 */
#include "core/scheduler.h"

enum {
    WORK_PER_REFUSAL = 30,
    WORK_PER_START = 300,
    EXTRA_WORK_MAX = 25 * WORK_PER_SLICE,
    CLASS_PART_OF_DEPTH = 5, /* one class may have a fifth of it */
};

enum attempt {
    STARTED,
    REFUSED,
    NEEDS_PLAN,
};

static void restart(struct core *core, int64_t now_ms)
{
    struct walk *walk = &core->walk;

    priority_refresh(core, now_ms);
    vec_free(&walk->waiting);
    *walk = (struct walk){walk->number + 1, .extra_work = MIN(2 * walk->planning, EXTRA_WORK_MAX)};
    queue_rewind(core);
    plan_restart(core, now_ms);
    core->walk_is_stale = false;
}

static struct bid counted_bid(struct core *core, const struct live_job *job,
                              const struct live_partition *partition, int64_t now_ms)
{
    struct bid bid = bid_of(core, job, partition, now_ms);

    bid.work = &core->walk.work;
    return bid;
}

/* With --time-min, the longest limit with which it can start now. */
static int64_t longest_limit_min(struct bid *bid)
{
    int64_t known = bid->spec->time_min, most = bid->spec->time_limit_min;

    bid_set_time(bid, bid->from_ms, most);
    if (bid_fits(bid, OUTLOOK_NOW))
        return most;
    for (most = most ?: TIME_LIMIT_MAX_MIN; known < most;) {
        int64_t middle = (known + most + 1) / 2;

        bid_set_time(bid, bid->from_ms, middle);
        if (bid_fits(bid, OUTLOOK_NOW))
            known = middle;
        else
            most = middle - 1;
    }
    bid_set_time(bid, bid->from_ms, known);
    return known;
}

/* A reservation's end, or a deadline, may cut it short. */
static int64_t limit_to_give_min(struct bid *bid)
{
    const struct job_spec *spec = bid->spec;
    int64_t limit_min = spec->time_min ? longest_limit_min(bid) : spec->time_limit_min;
    int64_t until_ms = MIN(bid->until_ms, spec->deadline_ms ?: INT64_MAX);

    return until_ms == INT64_MAX ? limit_min : MAX((until_ms - bid->from_ms) / (60 * 1000), 1);
}

/* Of an array it starts one task, and leaves the rest at the cursor. */
static void start(struct core *core, struct live_job *job, const struct bid *bid,
                  struct grants grants, int64_t limit_min)
{
    AUTO(spans) first = spans_of(job_first_task(&job->job));

    if (job->job.array.waiting.count)
        job = array_split(core, job, &first);
    queue_remove(core, job);
    job->job.spec.time_limit_min = limit_min;
    job_start(core, job, bid->partition, grants, bid->from_ms);
    plan_note_start(core, job);
    core->counts.backfilled += core->walk.waiting.count > 0;
    /* A job ahead may now be over a limit, and then nothing should stay set aside for it. */
    core->walk.needs_another |= limits_apply(core) && core->plan.first_ms;
}

static enum attempt try_partition(struct core *core, struct live_job *job, struct bid *bid)
{
    AUTO(placement) placement = {0};

    if (!placement_find(core, &job->job, bid, OUTLOOK_NOW, bid->from_ms, &placement)) {
        if (placement.overrun.limit)
            job->class->limit = overrun_code(&placement.overrun);
        return REFUSED;
    }
    if (plan_is_behind(core))
        return NEEDS_PLAN;

    /* The longer that it runs, the less the plan leaves it to choose from. */
    int64_t limit_min = limit_to_give_min(&placement.bid);
    bid->until_ms = placement.bid.until_ms;
    if (bid->spec->time_min &&
        !placement_find(core, &job->job, bid, OUTLOOK_NOW, bid->from_ms, &placement))
        return REFUSED;
    start(core, job, bid, placement_grants(&placement), limit_min);
    return STARTED;
}

static enum attempt try_to_start(struct core *core, struct live_job *job, int64_t now_ms)
{
    vec_each (partition, &job->partitions) {
        if (!queue_may_use(job, *partition))
            continue;

        struct bid bid = counted_bid(core, job, *partition, now_ms);
        enum attempt attempt = try_partition(core, job, &bid);
        if (attempt != REFUSED)
            return attempt;
    }
    return REFUSED;
}

static enum reason reason_of_reservations(const struct bid *bid)
{
    vec_each (node, &bid->partition->nodes) {
        const struct node_reservation *other = reservations_in_the_way(bid, *node);

        if (other && other->maintenance)
            return REASON_MAINTENANCE;
    }
    return REASON_RESERVED;
}

/* A job that the working nodes could not hold, even when empty, keeps nobody waiting. */
static enum reason reason_in(struct core *core, const struct live_job *job, const struct bid *bid)
{
    struct live_partition *partition =
        &core->partitions.items[bid->partition - core->partitions.items];
    struct overrun overrun = placement_overrun(core, job, bid);
    AUTO(offers) offers = {0};

    if (overrun.limit) {
        job->class->limit = overrun_code(&overrun);
        return REASON_LIMIT;
    }
    if (bid_fits(bid, OUTLOOK_IN_TURN)) {
        bool is_first = partition->waited_in != core->walk.number;

        job->class->waits_in_line = true;
        if (core->reservations.all.count && !bid->spec->reservation &&
            !bid_fits(bid, OUTLOOK_UNRESERVED))
            return reason_of_reservations(bid);
        partition->waited_in = core->walk.number;
        return is_first ? REASON_RESOURCES : REASON_PRIORITY;
    }
    if (bid_fits(bid, OUTLOOK_USABLE))
        return REASON_RESOURCES; /* it waits for its own partition's jobs */
    bid_try(bid, OUTLOOK_EVER, &offers);
    return offers.count || !partition->nodes.count ? REASON_NODE_UNAVAILABLE
                                                   : REASON_BAD_CONSTRAINTS;
}

/* Of its reasons in several partitions, the one that is nearest to a start. */
static int telling(enum reason reason)
{
    return reason == REASON_RESOURCES ? 3 : reason == REASON_PRIORITY ? 2 : reason != REASON_LIMIT;
}

static enum reason reason_to_wait(struct core *core, const struct live_job *job, int64_t now_ms)
{
    enum reason reason = REASON_NONE;

    vec_each (partition, &job->partitions) {
        if (!queue_may_use(job, *partition))
            continue;

        struct bid bid = counted_bid(core, job, *partition, now_ms);
        enum reason there = reason_in(core, job, &bid);
        if (!reason || telling(there) > telling(reason))
            reason = there;
    }
    return reason;
}

/*
 * The first of each class is planned for apart from the rest, so that no sweep crowds it out.
 * False if the line has no room for this class any more.
 */
static bool line_up(struct core *core, struct slot *slot)
{
    struct walk *walk = &core->walk;
    struct job_class *class = slot->strand->class;
    const struct live_job *job = slot->awake;
    int64_t depth = core->config.settings.policy.backfill_depth, tasks = 1;
    bool is_first = !class->in_line && walk->firsts < depth;

    if (job && job->array)
        tasks = sooner(MAX(spans_count(&job->job.array.waiting), 1),
                       job->array->leader->job.spec.array_limit);
    tasks = MIN(tasks, MIN(MAX(depth / CLASS_PART_OF_DEPTH, 1) - class->in_line,
                           depth - walk->repeats + is_first));
    if (tasks <= 0)
        return false;
    walk->firsts += is_first;
    walk->repeats += tasks - is_first;
    class->in_line += tasks;
    *vec_push(&walk->waiting) = (struct waiter){slot, tasks};
    if (class->preempts)
        walk->preempting = walk->waiting.count;
    return true;
}

/* Once a job of a refused class does not line up, no later one will. */
static void pass_over(struct core *core, struct slot *slot, enum reason reason)
{
    queue_pass(core, reason, !(slot->strand->class->waits_in_line && line_up(core, slot)));
}

static void refuse(struct core *core, struct live_job *job, enum reason obstacle, int64_t now_ms)
{
    struct job_class *class = job->class;

    class->waits_in_line = obstacle == REASON_RESERVATION;

    /* A job that is barred from the GPUs that are free waits in line for others, but for a limit.
     */
    bool is_barred = class->limit;
    enum reason reason = obstacle ?: reason_to_wait(core, job, now_ms);
    reason = is_barred ? REASON_LIMIT : reason;
    class->reason = reason == REASON_RESOURCES && class->waits_in_line ? REASON_PRIORITY : reason;
    class->refused_in = core->walk.number;
    class->in_line = 0;
    class->preempts = !obstacle && class->waits_in_line && preempt_is_possible(core, job, now_ms);
    core->walk.refused_classes += !class->preempts;
    pass_over(core, job->slot, reason);
}

static bool has_to_plan(const struct core *core)
{
    return core->plan.jobs < core->walk.preempting;
}

static int64_t plan(struct core *core, int64_t now_ms)
{
    int64_t work = (int64_t)core->nodes.count + plan_next(core, now_ms);

    core->walk.planning += work;
    return work;
}

/* Returns the work that it took, beyond what its bids count. */
static int64_t advance(struct core *core, int64_t now_ms)
{
    struct slot *slot = queue_cursor(core);

    if (has_to_plan(core))
        return plan(core, now_ms);
    if (slot->strand->class->refused_in == core->walk.number) {
        pass_over(core, slot, slot->strand->class->reason);
        return 1;
    }

    struct live_job *job = roster_wake(core, slot);
    enum reason obstacle = queue_obstacle(core, job, now_ms);
    partitions_find_room(core);
    job->class->limit = NULL;
    switch (obstacle ? REFUSED : try_to_start(core, job, now_ms)) {
    case STARTED:
        return WORK_PER_START;
    case NEEDS_PLAN:
        return plan(core, now_ms);
    default:
        refuse(core, job, obstacle, now_ms);
        return WORK_PER_REFUSAL;
    }
}

static bool is_paused(const struct core *core)
{
    return !has_to_plan(core) &&
           (!queue_cursor(core) || core->walk.refused_classes == core->queue.classes.count);
}

/* A job is slow to end, and the starts behind it are overdue. A walk in progress is let finish. */
static bool plan_has_slipped(const struct core *core, int64_t now_ms)
{
    return core->walk.was_paused && core->plan.first_ms && core->plan.first_ms < now_ms;
}

bool core_schedule(struct core *core, int64_t now_ms)
{
    if (review_due(core, now_ms))
        return true;
    if (core->walk_is_stale || plan_has_slipped(core, now_ms))
        restart(core, now_ms);
    core->walk.work = 0;
    for (int64_t work = 0; !is_paused(core) && !core->walk_is_stale &&
                           work + core->walk.work < WORK_PER_SLICE + core->walk.extra_work;)
        work += advance(core, now_ms);
    core->walk.was_paused = is_paused(core);
    core->walk_is_stale |= core->walk.was_paused && core->walk.needs_another;
    return !is_paused(core) || core->walk_is_stale || core->to_review.count;
}

void walk_on(struct core *core, int64_t now_ms)
{
    while (core_schedule(core, now_ms))
        continue;
    while (queue_cursor(core) && !core->walk_is_stale)
        advance(core, now_ms);
}
