/* Jobs' priorities, as Slurm's priority/basic and priority/multifactor give them. */
#include <math.h>

#include "base/str.h"
#include "core/accounts.h"
#include "core/scheduler.h"

#define FIRST_PRIORITY INT64_C(4294901760)

enum {
    ROWS_RANKED_PER_MS = 100, /* so that ranking takes a small part of the time, however large */
    RANK_PERIOD_MS = 5 * 60 * 1000,
    PAGE_STANDINGS = 1000,
};

static const struct priorities *weights_of(const struct core *core)
{
    return &core->config.settings.policy.priorities;
}

static int64_t fraction(double part, double whole)
{
    return whole > 0 ? (int64_t)(MIN(MAX(part / whole, 0), 1) * FRACTION_ONE + 0.5) : 0;
}

static struct tallies totals_of(const struct live_nodes *nodes)
{
    struct tallies totals = {0};

    vec_each (each, nodes) {
        const struct live_node *node = *each;
        AUTO(grant) all = pool_to_grant(&node->whole, &node->node.inventory, node->node.name);
        AUTO(tallies) own = tallies_of_grants(&(struct grants){&all, 1});

        tallies_add_all(&totals, &own, 1);
    }
    return totals;
}

static void add_size_factors(struct core *core, const struct live_job *job, struct factors *factors)
{
    const struct priorities *weights = weights_of(core);
    AUTO(tallies) asked = tallies_of_demand(&job->job.spec.demand);
    const struct tallies *all = &core->totals;

    if (!all->count)
        core->totals = totals_of(&core->nodes);
    factors->job_size =
        (fraction((double)tallies_get(&asked, "node"), (double)tallies_get(all, "node")) +
         fraction((double)tallies_get(&asked, "cpu"), (double)tallies_get(all, "cpu"))) /
        2;
    if (weights->favor_small)
        factors->job_size = FRACTION_ONE - factors->job_size;
    vec_each (weight, &weights->tres)
        tallies_add(&factors->tres, weight->name,
                    fraction((double)tallies_get(&asked, weight->name),
                             (double)tallies_get(all, weight->name)));
}

/* Each is measured against the highest of its kind. */
static void add_rank_factors(const struct core *core, const struct live_job *job,
                             struct factors *factors)
{
    const struct association *association = core->shares.items[job->ledger->node].association;
    int64_t own = INT64_MAX, highest = 0;

    vec_each (partition, &core->config.partitions)
        highest = MAX(highest, partition->policy.job_factor);
    vec_each (partition, &job->partitions)
        own = MIN(own, (*partition)->config->policy.job_factor);
    factors->partition = fraction((double)own, (double)highest);

    highest = 0;
    vec_each (qos, &core->book.qos)
        highest = MAX(highest, qos->priority);
    factors->qos =
        fraction(job->ledger->qos ? (double)job->ledger->qos->priority : 0, (double)highest);
    if (!weights_of(core)->association)
        return;

    highest = own = 0;
    vec_each (other, &core->book.associations)
        highest = MAX(highest, other->priority);
    for (; association && !own; association = book_parent(&core->book, association))
        own = association->priority;
    factors->association = fraction((double)own, (double)highest);
}

/* Those that change only with the job, the book or the configuration. */
static struct factors fixed_factors(struct core *core, const struct live_job *job)
{
    struct factors factors = {0};

    if (weights_of(core)->job_size || weights_of(core)->tres.count)
        add_size_factors(core, job, &factors);
    add_rank_factors(core, job, &factors);
    return factors;
}

static void add_moving_factors(const struct core *core, const struct rating *rating,
                               int64_t eligible_ms, struct factors *factors)
{
    factors->age = fraction((double)(rating->ranked_ms - (eligible_ms ?: rating->ranked_ms)),
                            (double)weights_of(core)->max_age_ms);
    factors->fair_share = rating->fair_share;
}

/* In millionths. */
static int64_t weighted_sum(const struct priorities *weights, const struct factors *factors)
{
    int64_t sum = weights->age * factors->age + weights->association * factors->association +
                  weights->fair_share * factors->fair_share + weights->qos * factors->qos +
                  weights->job_size * factors->job_size + weights->partition * factors->partition;

    vec_each (weight, &weights->tres)
        sum += weight->count * tallies_get(&factors->tres, weight->name);
    return sum;
}

int64_t priority_of(const struct core *core, const struct rating *rating, int64_t family_id,
                    int64_t eligible_ms)
{
    int64_t earned = FIRST_PRIORITY - family_id;

    if (weights_of(core)->multifactor) {
        struct factors moving = {0};

        add_moving_factors(core, rating, eligible_ms, &moving);
        earned = (rating->fixed + weighted_sum(weights_of(core), &moving)) / FRACTION_ONE;
    }
    return rating->given ?: MIN(MAX(earned - rating->nice, 1), UINT32_MAX);
}

static void follow_shares(const struct core *core, struct rating *rating)
{
    rating->fair_share = fraction(core->shares.items[rating->ledger->node].factor, 1);
    rating->ranked_ms = core->ranked_ms;
}

struct rating priority_rate(struct core *core, const struct live_job *job)
{
    struct rating rating = {job->ledger, job->job.spec.priority, job->job.spec.nice};

    if (weights_of(core)->multifactor) {
        AUTO(factors) fixed = fixed_factors(core, job);

        rating.fixed = weighted_sum(weights_of(core), &fixed);
        follow_shares(core, &rating);
    }
    return rating;
}

void priority_set(struct core *core, struct live_job *job)
{
    struct rating rating = priority_rate(core, job);

    job->job.priority = priority_of(core, &rating, job_family_id(&job->job), job->job.eligible_ms);
}

static void refresh(struct core *core, int64_t now_ms)
{
    struct strand *strand;

    vec_each (node, &core->shares)
        node->usage = 0;
    vec_each (ledger, &core->ledgers)
        core->shares.items[(*ledger)->node].usage +=
            ledger_used_ms(core, *ledger, SHARE_TALLY, now_ms);
    share_tree_rank(&core->shares, weights_of(core)->classic);
    core->ranked_ms = now_ms;
    if (!weights_of(core)->multifactor)
        return;
    LIST_FOREACH (strand, &core->queue.strands, link)
        follow_shares(core, &strand->rating);
    queue_sort(core);
}

void priority_refresh(struct core *core, int64_t now_ms)
{
    int64_t rows =
        core->queue.strand_count + (int64_t)(core->queue.passed.count + 10 * core->shares.count);

    if (weights_of(core)->multifactor &&
        (now_ms < core->ranked_ms || now_ms - core->ranked_ms >= rows / ROWS_RANKED_PER_MS))
        refresh(core, now_ms);
}

/* Jobs age and use grows with no event to say so. */
int64_t priority_tick(struct core *core, int64_t now_ms)
{
    if (!weights_of(core)->multifactor || core->queued < 2)
        return 0;
    if (now_ms >= core->ranked_ms + RANK_PERIOD_MS)
        refresh(core, now_ms);
    return core->ranked_ms + RANK_PERIOD_MS;
}

static struct job_standing job_standing_of(struct core *core, struct slot *slot)
{
    bool was_asleep = slot->asleep;
    struct live_job *live = roster_wake(core, slot);
    const struct job *job = &live->job;
    struct job_standing standing = {job->id,
                                    job->uid,
                                    str_copy(job->spec.partition),
                                    str_copy(job->spec.account),
                                    str_copy(job->spec.qos ?: NORMAL_QOS),
                                    job->spec.nice,
                                    queue_place_of(core, slot).priority,
                                    fixed_factors(core, live)};

    add_moving_factors(core, &slot->strand->rating, slot->eligible_ms, &standing.fractions);
    if (was_asleep)
        roster_rest(core, live);
    return standing;
}

static bool is_shown(const struct core *core, struct caller caller,
                     const struct standings_query *query, const struct strand *strand)
{
    int64_t uid = strand->class->key.owner;

    return (uid == caller.uid || core_may_see(core, caller, PRIVATE_JOBS)) &&
           (!query->uids.count || ints_contain(&query->uids, uid));
}

static void add_jobs(struct core *core, struct caller caller, const struct standings_query *query,
                     struct standings *standings)
{
    AUTO(job_filter) filter = job_filter_copy(&(struct job_filter){.ids = query->ids});
    int64_t id = query->after_id;

    job_filter_prepare(&filter);
    for (int examined = 1; job_filter_next_id(&filter, &id); examined++) {
        struct slot *slot = filter.ids.count ? roster_find(core, id)
                                             : roster_next(core, &(size_t){roster_place(core, id)});

        if (!slot && !filter.ids.count)
            return;
        id = slot ? slot->id : id;
        if (slot && slot->strand && is_shown(core, caller, query, slot->strand))
            *vec_push(&standings->jobs) = job_standing_of(core, slot);
        if (standings->jobs.count == PAGE_STANDINGS || examined == PAGE_JOBS_EXAMINED) {
            standings->last_id = id;
            return;
        }
    }
}

static struct share_standing share_standing_of(const struct core *core,
                                               const struct share_node *node)
{
    const struct share_node *nodes = core->shares.items;
    struct share_standing standing = {
        .account = str_copy(node->association ? node->association->account : ROOT_ACCOUNT),
        .is_user = node->is_user,
        .uid = node->uid,
        .shares = share_node_shares(node),
        .parents_shares = node->association && node->association->parents_shares,
        .usage_s = (int64_t)(node->usage / 1000 / SHARE_UNIT),
        .norm_shares = fraction(node->norm_shares, 1),
        .norm_usage = fraction(node->usage, nodes->usage),
        .effective_usage = fraction(node->effective_usage, 1),
        .level = isinf(node->level) ? -1 : (int64_t)(MIN(node->level, 1e12) * FRACTION_ONE),
        .fair_share = fraction(node->factor, 1),
    };

    for (const struct share_node *above = node; above != nodes; above = &nodes[above->parent])
        standing.depth++;
    vec_each (each, &core->ledgers) {
        const struct live_ledger *ledger = *each;
        AUTO(tallies) names = {0};

        if (&nodes[ledger->node] < node || ledger->node >= node->end)
            continue;
        tallies_add_all(&names, &ledger->saved.used, 1);
        tallies_add_all(&names, &ledger->running, 1);
        vec_each (tally, &names)
            if (!str_equal(tally->name, SHARE_TALLY))
                tallies_add(
                    &standing.used_minutes, tally->name,
                    (int64_t)(ledger_used_ms(core, ledger, tally->name, core->ranked_ms) / 60000));
    }
    return standing;
}

static bool is_above_user(const struct core *core, const struct share_node *node, int64_t uid)
{
    for (const struct share_node *below = node; below < core->shares.items + node->end; below++)
        if (below->is_user && below->uid == uid)
            return true;
    return false;
}

struct standings core_standings(struct core *core, struct caller caller,
                                const struct standings_query *query, int64_t now_ms)
{
    const struct priorities *weights = weights_of(core);
    struct standings standings = {
        weights->multifactor,
        factors_copy(&(struct factors){weights->age, weights->association, weights->fair_share,
                                       weights->job_size, weights->partition, weights->qos,
                                       weights->tres})};
    bool sees_usage =
        core_may_see(core, caller, PRIVATE_USAGE) && core_may_see(core, caller, PRIVATE_ACCOUNTS);

    if (!query->after_id)
        refresh(core, now_ms);
    if (weights->multifactor && query->with_jobs)
        add_jobs(core, caller, query, &standings);
    vec_each (node, &core->shares)
        if (!query->after_id && (sees_usage || is_above_user(core, node, caller.uid)))
            *vec_push(&standings.shares) = share_standing_of(core, node);
    return standings;
}
