/* One job against the nodes of one partition: what it can have now, later, or ever. */
#include "base/str.h"
#include "core/scheduler.h"

void bid_set_time(struct bid *bid, int64_t from_ms, int64_t limit_min)
{
    const struct node_reservation *own = reservation_find(bid->core, bid->spec->reservation);

    bid->from_ms = from_ms;
    bid->until_ms = limit_min ? from_ms + limit_min * 60 * 1000 : INT64_MAX;
    if (own && reservation_next_ms(own, from_ms) <= from_ms)
        bid->until_ms =
            MIN(bid->until_ms, reservation_next_ms(own, from_ms) + own->end_ms - own->start_ms);
}

struct bid bid_of(const struct core *core, const struct live_job *job,
                  const struct live_partition *partition, int64_t from_ms)
{
    struct bid bid = {core, partition, &job->job.spec, job->shape, job->job.uid};

    bid.shape.min_nodes = MAX(bid.shape.min_nodes, partition->config->min_nodes);
    bid.shape.max_nodes = MIN(bid.shape.max_nodes, partition->config->max_nodes ?: NODES_MAX);
    bid_set_time(&bid, from_ms, bid.spec->time_min ?: bid.spec->time_limit_min);
    return bid;
}

static bool shares_cpus(const struct bid *bid)
{
    enum oversubscribe rule = bid->partition->config->oversubscribe;
    const struct demand *demand = &bid->spec->demand;

    return demand->exclusive != EXCLUSIVE_NODE &&
           (rule == OVERSUBSCRIBE_FORCE || (rule == OVERSUBSCRIBE_YES && demand->oversubscribe));
}

/* How many others a CPU may have for the job to share it. */
static int64_t most_sharers(const struct bid *bid, const struct live_node *node)
{
    /* Sharing would keep a CPU from ever being free for a job that waits. */
    if (!shares_cpus(bid) || plan_claims(bid->core, node))
        return 0;
    return MIN(bid->partition->config->max_sharers - 1, (int64_t)node->jobs.count);
}

/* The CPUs that more than `most` jobs have, or any job that does not share. */
static struct bitmap crowded_cpus(const struct live_node *node, int64_t most)
{
    struct bitmap crowded = {0};

    bitmap_each (cpu, &node->used.cpus) {
        int64_t sharers = 0;

        vec_each (job, &node->jobs)
            if (bitmap_has(&node_grant(node, *job)->cpus, cpu))
                sharers += node_grant(node, *job)->shares_cpus ? 1 : INT32_MAX;
        if (sharers > most)
            bitmap_set(&crowded, cpu);
    }
    return crowded;
}

void bid_bar_gpus(const struct bid *bid, struct live_node *node)
{
    const struct gpu_list *gpus = &node->node.inventory.gpus;
    struct pool *pool = &node->reach;

    if (!bid->gpus_barred)
        return;
    vec_each (tally, bid->gpus_barred) {
        int64_t seen = 0;

        for (int index = 0; index < (int)gpus->count; index++)
            if (pool_parts(pool, index) &&
                strcasecmp(gpus->items[index].type ?: "", tally->name) == 0 &&
                ++seen >= tally->count)
                pool_add_parts(pool, index, -GPU_PARTS);
    }
}

static const struct pool *pool_now(const struct bid *bid, struct live_node *node)
{
    bool is_claimed = plan_claims(bid->core, node);
    int64_t sharers = most_sharers(bid, node);

    if (!is_claimed && sharers <= 0)
        return &node->spare;
    pool_done(&node->reach);
    node->reach = pool_copy(&node->spare);
    if (is_claimed) {
        AUTO(pool) window = plan_window(bid->core, node, bid->from_ms, bid->until_ms);

        pool_narrow(&node->reach, &window);
    } else if (sharers > 0) {
        AUTO(bitmap) crowded = crowded_cpus(node, sharers);

        bitmap_add_all(&node->reach.cpus, &node->usable.cpus);
        bitmap_remove_all(&node->reach.cpus, &crowded);
    }
    return &node->reach;
}

static const struct pool *pool_for(const struct bid *bid, struct live_node *node,
                                   enum outlook outlook)
{
    switch (outlook) {
    case OUTLOOK_NOW:
        return pool_now(bid, node);
    case OUTLOOK_PLANNED:
        pool_done(&node->reach);
        node->reach = plan_window(bid->core, node, bid->from_ms, bid->until_ms);
        /* fall through */
    case OUTLOOK_REACH:
        return &node->reach;
    default:
        return outlook == OUTLOOK_EVER ? &node->whole : &node->usable;
    }
}

static const struct pool *allowed_pool(const struct bid *bid, struct live_node *node,
                                       enum outlook outlook)
{
    const struct pool *pool = pool_for(bid, node, outlook);

    if (!bid->gpus_barred)
        return pool;
    if (pool != &node->reach) {
        pool_done(&node->reach);
        node->reach = pool_copy(pool);
    }
    bid_bar_gpus(bid, node);
    return &node->reach;
}

bool bid_shuns(const struct bid *bid, const struct job *other)
{
    return other->uid != bid->uid && (bid->spec->demand.exclusive == EXCLUSIVE_USER ||
                                      other->spec.demand.exclusive == EXCLUSIVE_USER);
}

static bool keeps_users_apart(const struct bid *bid, const struct live_node *node,
                              enum outlook outlook)
{
    if (outlook > OUTLOOK_PLANNED)
        return false;
    vec_each (other, &node->jobs)
        if (bid_shuns(bid, &(*other)->job) &&
            (outlook == OUTLOOK_NOW || plan_end_of(bid->core, &(*other)->job) > bid->from_ms))
            return true;
    return false;
}

/* What MaxCPUsPerNode leaves: 0 for no limit, and -1 for nothing. */
static int64_t cpus_allowed(const struct bid *bid, const struct live_node *node,
                            enum outlook outlook)
{
    const struct partition *config = bid->partition->config;
    int64_t left = config->max_cpus_per_node;

    if (!left || (outlook != OUTLOOK_NOW && outlook != OUTLOOK_IN_TURN))
        return left;
    vec_each (other, &node->jobs)
        if (str_equal((*other)->job.partition, config->name))
            left -= bitmap_count(&node_grant(node, *other)->cpus);
    return left > 0 ? left : -1;
}

/* What a node has not told yet, it may have. */
static unsigned untold(const struct live_node *node)
{
    bool silent = !node->node.spool_id;

    return (node->node.surveying && !node->config.where ? 1U << RESOURCE_GPUS : 0) |
           (silent && !node->config.cpus ? 1U << RESOURCE_CPUS : 0) |
           (silent && !node->config.mem_mib ? 1U << RESOURCE_MEMORY : 0);
}

static bool is_open(const struct bid *bid, const struct live_node *node, enum outlook outlook)
{
    return (outlook == OUTLOOK_EVER || node_takes_jobs(bid->core, node)) &&
           (outlook > OUTLOOK_UNRESERVED || reservations_allow(bid, node)) &&
           !keeps_users_apart(bid, node, outlook) && shape_admits(&bid->shape, node->node.name) &&
           node_suits(node, &bid->spec->demand);
}

static int compare_harm(const void *a, const void *b)
{
    const struct live_node *x = ((const struct offer *)a)->owner,
                           *y = ((const struct offer *)b)->owner;

    return (x->harm > y->harm) - (x->harm < y->harm) ?: strverscmp(x->node.name, y->node.name);
}

static struct offer offer_of(const struct bid *bid, struct live_node *node, enum outlook outlook)
{
    const struct partition *config = bid->partition->config;

    return (struct offer){
        .node = node->node.name,
        .site = node_site(bid->core, node, config, &bid->spec->demand),
        .pool = allowed_pool(bid, node, outlook),
        .max_cpus = cpus_allowed(bid, node, outlook),
        .max_mem_mib = need_defaults(config, &bid->core->config.settings).max_mem_per_node_mib,
        .unknown = outlook == OUTLOOK_EVER ? untold(node) : 0,
        .place = bid->spec->demand.contiguous ? node_place(bid->core, node->node.name) : 0,
        .owner = node,
    };
}

typedef void offering_fn(const struct bid *bid, enum outlook outlook, struct offers *offers);

static void offer_all(const struct bid *bid, enum outlook outlook, struct offers *offers)
{
    vec_each (node, &bid->partition->nodes)
        if (is_open(bid, *node, outlook))
            *vec_push(offers) = offer_of(bid, *node, outlook);
    if (bid->work)
        *bid->work += (int64_t)bid->partition->nodes.count;
    if (outlook == OUTLOOK_REACH)
        vec_sort(offers, compare_harm);
}

static struct vacancy least_vacancy(const struct bid *bid)
{
    struct vacancy least = spread_least(&bid->shape, &bid->spec->demand);

    if (shares_cpus(bid))
        least.cpus = 0;
    else if (node_is_taken_whole(bid->core, bid->partition->config, &bid->spec->demand))
        least.cpus = VACANCY_ALL;
    return least;
}

static void offer_enough(const struct bid *bid, enum outlook outlook, struct offers *offers)
{
    const struct live_partition *partition = bid->partition;
    bool skips_full = outlook == OUTLOOK_NOW && partition->vacancies.count;
    struct vacancy least = least_vacancy(bid);
    struct headway headway = {0};

    for (size_t at = 0;; at++) {
        at = skips_full ? vacancies_next(&partition->vacancies, at, least) : at;
        if (at >= partition->nodes.count)
            return;

        struct live_node *node = partition->nodes.items[at];
        if (bid->work)
            ++*bid->work;
        if (!is_open(bid, node, outlook) ||
            (outlook == OUTLOOK_PLANNED &&
             !vacancy_covers(plan_vacancy(bid->core, node, bid->from_ms), least)))
            continue;

        struct offer *offer = vec_push(offers);
        *offer = offer_of(bid, node, outlook);
        if (spread_is_settled(&headway, offer, &bid->shape, &bid->spec->demand))
            return;
    }
}

static struct shortfall try_nodes(const struct bid *bid, enum outlook outlook, offering_fn *offer,
                                  struct offers *offers)
{
    offers_done(offers);
    offer(bid, outlook, offers);
    return spread_over(offers, &bid->shape, &bid->spec->demand);
}

static struct shortfall try_preferred_first(const struct bid *bid, enum outlook outlook,
                                            offering_fn *offer, struct offers *offers)
{
    struct job_spec spec = *bid->spec;
    struct bid preferred = *bid;

    spec.demand.constraint = spec.demand.prefer;
    preferred.spec = &spec;
    if (spec.demand.prefer && !try_nodes(&preferred, outlook, offer, offers).resource)
        return (struct shortfall){RESOURCE_NONE};
    return try_nodes(bid, outlook, offer, offers);
}

struct shortfall bid_try(const struct bid *bid, enum outlook outlook, struct offers *offers)
{
    return try_preferred_first(bid, outlook, offer_all, offers);
}

bool bid_choose(const struct bid *bid, enum outlook outlook, struct offers *offers)
{
    offering_fn *offer = outlook == OUTLOOK_REACH ? offer_all : offer_enough;

    return !try_preferred_first(bid, outlook, offer, offers).resource;
}

bool bid_fits(const struct bid *bid, enum outlook outlook)
{
    AUTO(offers) offers = {0};

    return bid_choose(bid, outlook, &offers);
}

/* Of the offer's CPUs, only as many as it needs of the least shared. */
static struct pool least_shared(const struct bid *bid, const struct offer *offer,
                                const struct need *need)
{
    for (int64_t most = 0; most < most_sharers(bid, offer->owner); most++) {
        AUTO(bitmap) crowded = crowded_cpus(offer->owner, most);
        AUTO(pool) pool = pool_copy(offer->pool);

        bitmap_remove_all(&pool.cpus, &crowded);
        if (!place_check(&offer->site, &pool, need).resource)
            return TAKE(pool);
    }
    return pool_copy(offer->pool);
}

static struct grant grant_of(const struct bid *bid, const struct offer *offer)
{
    struct need need = spread_need(offer, &bid->shape, &bid->spec->demand);
    AUTO(pool) source = least_shared(bid, offer, &need);
    AUTO(pool) taken = place_take(&offer->site, &source, &need);
    struct grant grant = pool_to_grant(&taken, offer->site.inventory, offer->node);

    grant.tasks = offer->portion.tasks;
    grant.shares_cpus = shares_cpus(bid);
    return grant;
}

static int compare_nodes(const void *a, const void *b)
{
    return strverscmp(((const struct grant *)a)->node, ((const struct grant *)b)->node);
}

struct grants bid_grants(const struct bid *bid, const struct offers *offers)
{
    struct grants grants = {0};

    vec_each (offer, offers)
        if (offer->portion.tasks)
            *vec_push(&grants) = grant_of(bid, offer);
    vec_sort(&grants, compare_nodes);
    return grants;
}
