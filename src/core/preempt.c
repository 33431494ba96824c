/* Making room for a job by ending others: by the tiers of their partitions, or by their QOS. */
#include <inttypes.h>
#include <signal.h>

#include "base/str.h"
#include "core/accounts.h"
#include "core/scheduler.h"

/* Among so many jobs on a node every choice is tried. Among more, the smallest are spared. */
enum {
    EXHAUSTIVE_MAX = 10
};

struct hunt {
    struct bid bid;
    const struct live_job *job;
};

static const struct qos *qos_of(const struct core *core, const struct job *job)
{
    return book_qos(&core->book, job->spec.qos ?: NORMAL_QOS);
}

/* Of a job that waits in several partitions, the lowest: it has one place in the queue for all. */
static int64_t tier_of(const struct core *core, const struct live_job *job)
{
    const struct live_partition *own =
        job->job.partition ? partition_find(core, job->job.partition) : NULL;
    int64_t tier = UINT32_MAX;

    if (own)
        return own->config->priority_tier;
    vec_each (partition, &job->partitions)
        if (queue_may_use(job, *partition))
            tier = MIN(tier, (*partition)->config->priority_tier);
    return tier == UINT32_MAX ? 0 : tier;
}

/* How many QOS it can preempt, directly or through others: more than any of those can. */
static int64_t reach_of(const struct book *book, const struct qos *qos)
{
    AUTO(strv) reached = qos ? book_preempted_by(book, qos) : (struct strv){0};

    return (int64_t)reached.count;
}

int64_t preempt_rank(const struct core *core, const struct live_job *job)
{
    bool by_qos = core->config.settings.policy.preempt_type == PREEMPT_BY_QOS;
    int64_t reach = by_qos ? reach_of(&core->book, qos_of(core, &job->job)) : 0;

    /* A job in a reservation comes before those that cannot use it. */
    return reach << 40 | (int64_t) !!job->job.spec.reservation << 36 | tier_of(core, job);
}

struct terms {
    enum preempt_mode mode;
    int64_t grace_s;
};

static struct terms terms_of(const struct core *core, const struct job *victim)
{
    const struct policy *policy = &core->config.settings.policy;
    const struct live_partition *partition = partition_find(core, victim->partition);
    const struct qos *qos = qos_of(core, victim);
    struct terms terms = {0};

    if (policy->preempt_type == PREEMPT_BY_QOS && qos)
        terms = (struct terms){qos->preempt_mode, qos->grace_s};
    else if (policy->preempt_type == PREEMPT_BY_PARTITION && partition)
        terms = (struct terms){partition->config->policy.preempt_mode,
                               partition->config->policy.grace_s};
    terms.mode = terms.mode ?: policy->preempt_mode;
    return terms;
}

static bool is_leaving(const struct job *job)
{
    return job->state == STATE_COMPLETING || job->preempt_ms;
}

static bool can_preempt(const struct hunt *hunt, const struct live_job *victim)
{
    const struct core *core = hunt->bid.core;
    const struct policy *policy = &core->config.settings.policy;
    const struct qos *qos = qos_of(core, &hunt->job->job);

    if (is_leaving(&victim->job) || terms_of(core, &victim->job).mode <= PREEMPT_OFF ||
        hunt->bid.from_ms - victim->job.start_ms < policy->preempt_exempt_ms)
        return false;
    if (policy->preempt_type == PREEMPT_BY_QOS)
        return qos && strv_contains(&qos->preempts, victim->job.spec.qos ?: NORMAL_QOS);
    return tier_of(core, hunt->job) > tier_of(core, victim);
}

static bool has_job(const struct live_jobs *jobs, const struct live_job *job)
{
    vec_each (each, jobs)
        if (*each == job)
            return true;
    return false;
}

/* Sets the node's `reach` to what the job could have without these, and those that are leaving. */
static void imagine_without(const struct hunt *hunt, struct live_node *node,
                            const struct live_jobs *victims)
{
    const struct bid *bid = &hunt->bid;
    AUTO(pool) held = plan_promised(bid->core, node, bid->from_ms, bid->until_ms);

    pool_done(&node->reach);
    vec_each (job, &node->jobs) {
        if (is_leaving(&(*job)->job) || has_job(victims, *job))
            continue;
        if (bid_shuns(bid, &(*job)->job))
            return;
        node_add_grant(node, &held, node_grant(node, *job));
    }
    node->reach = pool_copy(&node->usable);
    pool_remove(&node->reach, &held);
    bid_bar_gpus(bid, node);
}

static int64_t size_of(const struct live_job *job)
{
    int64_t size = grants_cpus(&job->job.grants);

    vec_each (grant, &job->job.grants)
        size += (int64_t)grant->gpus.count * BITMAP_LIMIT;
    return size;
}

/* Those to be spared come last: the small, and then the old, which would lose most. */
static int compare_victims(const void *a, const void *b)
{
    const struct live_job *x = *(struct live_job *const *)a, *y = *(struct live_job *const *)b;
    int64_t order = size_of(y) - size_of(x) ?: y->job.start_ms - x->job.start_ms ?: y->job.id - x->job.id;

    return (order > 0) - (order < 0);
}

static struct live_jobs candidates_on(const struct hunt *hunt, const struct live_node *node)
{
    struct live_jobs candidates = {0};

    vec_each (job, &node->jobs)
        if (can_preempt(hunt, *job))
            *vec_push(&candidates) = *job;
    vec_sort(&candidates, compare_victims);
    return candidates;
}

static bool makes_room(const struct hunt *hunt, const struct offer *offer, const struct need *need,
                       const struct live_jobs *victims)
{
    imagine_without(hunt, offer->owner, victims);
    return !place_check(&offer->site, offer->pool, need).resource;
}

static int64_t total_size(const struct live_jobs *jobs)
{
    int64_t size = 0;

    vec_each (job, jobs)
        size += size_of(*job);
    return size;
}

static bool is_lesser_harm(const struct live_jobs *a, const struct live_jobs *b)
{
    return a->count != b->count ? a->count < b->count : total_size(a) < total_size(b);
}

static struct live_jobs fewest_on(const struct hunt *hunt, const struct offer *offer)
{
    struct need need = spread_need(offer, &hunt->bid.shape, &hunt->bid.spec->demand);
    struct live_jobs all = candidates_on(hunt, offer->owner),
                     best = candidates_on(hunt, offer->owner);

    for (size_t i = best.count; i > 0; i--) {
        struct live_job *spared = best.items[i - 1];

        vec_remove(&best, i - 1);
        if (!makes_room(hunt, offer, &need, &best))
            *vec_insert(&best, i - 1) = spared;
    }
    for (unsigned mask = 1; all.count <= EXHAUSTIVE_MAX && mask < 1U << all.count; mask++) {
        struct live_jobs some = {0};

        if ((size_t)__builtin_popcount(mask) > best.count)
            continue;
        for (size_t i = 0; i < all.count; i++)
            if (mask >> i & 1)
                *vec_push(&some) = all.items[i];
        if (is_lesser_harm(&some, &best) && makes_room(hunt, offer, &need, &some)) {
            vec_free(&best);
            best = TAKE(some);
        }
        vec_free(&some);
    }
    vec_free(&all);
    return best;
}

static void imagine_the_most(const struct hunt *hunt)
{
    vec_each (node, &hunt->bid.partition->nodes) {
        struct live_jobs all = candidates_on(hunt, *node);

        imagine_without(hunt, *node, &all);
        vec_free(&all);
    }
}

/* By what an even part of the job would cost on each. False if there is no room at any cost. */
static bool weigh_nodes(const struct hunt *hunt)
{
    AUTO(offers) offers = {0};

    imagine_the_most(hunt);
    if (bid_try(&hunt->bid, OUTLOOK_REACH, &offers).resource)
        return false;
    vec_each (offer, &offers) {
        offer->portion = spread_even_portion(&hunt->bid.shape);

        struct live_jobs there = fewest_on(hunt, offer);
        ((struct live_node *)offer->owner)->harm =
            ((int64_t)there.count << 44) + total_size(&there);
        vec_free(&there);
    }
    imagine_the_most(hunt);
    return true;
}

static bool find_victims(struct core *core, struct hunt hunt, struct live_jobs *victims)
{
    AUTO(placement) placement = {0};

    if (!weigh_nodes(&hunt) || !placement_find(core, &hunt.job->job, &hunt.bid, OUTLOOK_REACH,
                                               hunt.bid.from_ms, &placement))
        return false;
    hunt.bid = placement.bid;
    vec_each (offer, &placement.offers) {
        struct live_jobs there =
            offer->portion.tasks ? fewest_on(&hunt, offer) : (struct live_jobs){0};

        vec_each (job, &there)
            if (!has_job(victims, *job))
                *vec_push(victims) = *job;
        vec_free(&there);
    }
    return true;
}

/* As in Slurm, a job with a grace time has a TERM at its start. */
static void give_notice(struct core *core, struct live_job *victim, const struct job *by,
                        int64_t now_ms)
{
    struct terms terms = terms_of(core, &victim->job);

    core_note(core, "job %" PRId64 " is preempted for job %" PRId64, victim->job.id, by->id);
    victim->job.preempt_ms = now_ms + terms.grace_s * 1000;
    victim->job.preempt_requeues = terms.mode == PREEMPT_REQUEUE;
    vec_each (step, &victim->steps)
        if (terms.grace_s && step->key.id >= 0)
            step_signal_all(core, step, (struct step_signal){step->key, SIGTERM, true});
    review_soon(core, victim);
    core_save_job(core, victim);
    core->walk_is_stale = true;
}

bool preempt_is_possible(const struct core *core, const struct live_job *job, int64_t now_ms)
{
    struct hunt hunt = {{.core = core, .from_ms = now_ms}, job};

    if (core->config.settings.policy.preempt_type == PREEMPT_NOBODY)
        return false;
    vec_each (partition, &job->partitions)
        vec_each (node, &(*partition)->nodes)
            vec_each (other, &(*node)->jobs)
                if (can_preempt(&hunt, *other))
                    return true;
    return false;
}

/* How much later than now the job may get to start. */
static int64_t longest_grace_ms(const struct core *core, const struct live_partition *partition)
{
    int64_t grace_s = 0;

    vec_each (node, &partition->nodes)
        vec_each (job, &(*node)->jobs)
            grace_s = MAX(grace_s, terms_of(core, &(*job)->job).grace_s);
    return grace_s * 1000;
}

bool preempt_for(struct core *core, const struct live_job *job, int64_t now_ms)
{
    struct live_jobs victims = {0};
    bool found = false;

    vec_each (partition, &job->partitions) {
        struct hunt hunt = {bid_of(core, job, *partition, now_ms), job};

        if (hunt.bid.until_ms < INT64_MAX)
            hunt.bid.until_ms += longest_grace_ms(core, *partition);
        found = found || (queue_may_use(job, *partition) && find_victims(core, hunt, &victims));
    }
    vec_each (victim, &victims)
        give_notice(core, *victim, &job->job, now_ms);
    vec_free(&victims);
    return found;
}
