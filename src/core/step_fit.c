/*
 * Sharing a job out among its steps. As in Slurm, a step takes all of the job's CPUs and GPUs on
 * its nodes unless it says otherwise, and waits while another has them. Batch scripts and --overlap
 * steps hold nothing.
 */
#include <errno.h>
#include <inttypes.h>

#include "base/str.h"
#include "core/state.h"
#include "sched/explain.h"

/* What steps choose from on one node. It comes from the grant alone, whatever the node says now. */
struct holding {
    const struct live_node *node;
    const struct grant *grant;
    struct inventory inventory; /* what it points to is borrowed */
    struct pool all;
    struct pool unused;
};

struct holdings {
    VEC_OF(struct holding);
};

/* A step's demand, with all that it leaves out taken from the job. */
struct wish {
    struct demand demand; /* its strings are borrowed */
    struct shape shape;
    bool all_cpus;
    bool all_gpus;
    char *gpu_count;
};

static void list_gpus(struct gpu_list *gpus, const struct grant *grant,
                      const struct gpu_list *on_node)
{
    vec_each (gpu, &grant->gpus) {
        int index = grant_find_gpu(gpu, on_node);
        const struct gpu *now = index < 0 ? &(struct gpu){0} : &on_node->items[index];
        struct gpu *own = vec_push(gpus);

        *own = (struct gpu){gpu->uuid, now->model, gpu->type, .file = gpu->file, .cpus = now->cpus};
        own->mem_mib = gpu->share.kind ? gpu->share.mem_mib : now->mem_mib;
        if (gpu->slice_file)
            vec_push(&own->more_files)->path = gpu->slice_file;
    }
}

/* To its steps, a job's share is a whole GPU that has only so much memory, or so many shards. */
static void hold_share(struct holding *holding, const struct share *share)
{
    struct gres_item *item = vec_push(&holding->inventory.gres);

    *item = (struct gres_item){(char *)share_names[share->kind], .count = share->count};
    pool_add_parts(&holding->all, 0, GPU_PARTS);
}

static struct holding holding_of(const struct live_node *node, const struct grant *grant)
{
    const struct inventory *now = &node->node.inventory;
    struct holding holding = {node, grant, {now->cpus, now->sockets, now->cpus_per_core}};

    list_gpus(&holding.inventory.gpus, grant, &now->gpus);
    pool_add_grant(&holding.all, grant, &holding.inventory);
    holding.all.mem_mib = grant->mem_mib ?: node->whole.mem_mib;
    vec_each (gres, &grant->gres) {
        *vec_push(&holding.inventory.gres) =
            (struct gres_item){gres->name, gres->type, .no_consume = true};
        *vec_push(&holding.all.gres) = gres->count;
    }
    if (grant_share(grant))
        hold_share(&holding, grant_share(grant));
    holding.unused = pool_copy(&holding.all);
    return holding;
}

static struct holdings holdings_of(const struct live_job *job)
{
    struct holdings holdings = {0};

    for (size_t i = 0; i < job->nodes.count; i++)
        *vec_push(&holdings) = holding_of(job->nodes.items[i], &job->job.grants.items[i]);
    return holdings;
}

static void holdings_done(struct holdings *holdings)
{
    vec_each (holding, holdings) {
        vec_each (gpu, &holding->inventory.gpus)
            vec_free(&gpu->more_files);
        vec_free(&holding->inventory.gpus);
        vec_free(&holding->inventory.gres);
        pool_done(&holding->all);
        pool_done(&holding->unused);
    }
    vec_free(holdings);
}

static void holdings_remove(struct holdings *holdings, const struct step *step)
{
    vec_each (holding, holdings) {
        const struct grant *grant = grants_find(&step->grants, holding->grant->node);
        AUTO(pool) held = {0};

        if (grant && !step->spec.overlap)
            pool_add_grant(&held, grant, &holding->inventory);
        pool_remove(&holding->unused, &held);
    }
}

static bool names_share(const struct demand *demand)
{
    AUTO(gres_specs) asks = {0};

    gres_asks_parse(&asks, demand, NULL);
    vec_each (ask, &asks)
        if (gres_share_kind(ask->name))
            return true;
    return false;
}

/* --gres=none and --gres=gpu:0 do, and a --gres with only other resources does not. */
static bool names_gpus(const struct demand *demand)
{
    AUTO(gpu_asks) gpus = {0};
    AUTO(gres_specs) others = {0};

    gpu_asks_parse_gres(&gpus, demand, NULL);
    gres_asks_parse(&others, demand, NULL);
    return gpus.count || names_share(demand) || (demand->gres && !others.count) || demand->gpus ||
           demand->gpus_per_node || demand->gpus_per_socket || demand->gpus_per_task;
}

/* srun repeats its job's requests from the environment. They give way to any of the step's own. */
static void drop_echoes(struct demand *demand, const struct job *job)
{
    const struct demand *of_job = &job->spec.demand;
    struct demand own = *demand;

#define DROP_ECHO(member) own.member = str_equal(own.member, of_job->member) ? NULL : own.member
    DROP_ECHO(gres);
    DROP_ECHO(gpus);
    DROP_ECHO(gpus_per_node);
    DROP_ECHO(gpus_per_socket);
    DROP_ECHO(gpus_per_task);
    if (own.ntasks_per_gpu == of_job->ntasks_per_gpu)
        own.ntasks_per_gpu = demand->ntasks_per_gpu = 0;
    if (names_gpus(&own) || job->grants.count > 1 || of_job->gpus_per_task || names_share(of_job))
        *demand = own;
}

static void wish_gpus(struct wish *wish, const struct job *job)
{
    struct demand *demand = &wish->demand;
    size_t granted = 0;

    drop_echoes(demand, job);
    if (demand->gpus_per_socket && !demand->sockets_per_node)
        demand->sockets_per_node = job->spec.demand.sockets_per_node;
    if (names_gpus(demand))
        return;
    vec_each (grant, &job->grants)
        granted += grant->gpus.count;
    if (demand->ntasks_per_gpu && !demand->ntasks)
        demand->gpus = wish->gpu_count = str_format("%zu", granted);
    else if (!demand->ntasks_per_gpu && !(demand->gpus_per_task = job->spec.demand.gpus_per_task))
        wish->all_gpus = true;
}

/* As in Slurm, where nothing counts the tasks, a step's own -c asks for as many as fit. */
static bool fills_cpus(const struct demand *own, const struct wish *wish, const struct job *job)
{
    const struct demand *demand = &wish->demand;

    return own->cpus_per_task > 0 && !demand_counts_tasks(&job->spec.demand) &&
           !demand->gpus_per_task && !demand->threads_per_core;
}

static void fill_cpus(struct demand *demand, const struct job *job, bool on_all_nodes)
{
    int64_t all = 0, least = TASKS_PER_NODE_MAX;

    vec_each (grant, &job->grants) {
        int64_t tasks = MAX(bitmap_count(&grant->cpus) / demand->cpus_per_task, 1);

        all += tasks;
        least = MIN(least, tasks);
    }
    if (on_all_nodes)
        demand->ntasks = all;
    else
        demand->ntasks_per_node = least;
}

static void wish_tasks(struct wish *wish, const struct job *job, const struct demand *own)
{
    struct demand *demand = &wish->demand;
    int64_t nodes = (int64_t)job->grants.count;
    bool picks_nodes = demand->nodelist || demand->exclude || demand->relative;
    bool on_all_nodes = !picks_nodes && (demand->nodes ?: nodes) == nodes;

    if (!demand_counts_tasks(demand)) {
        if (fills_cpus(own, wish, job))
            fill_cpus(demand, job, on_all_nodes);
        else if (on_all_nodes)
            demand->ntasks = grants_tasks(&job->grants);
        else
            demand->ntasks_per_node = job->spec.demand.ntasks_per_node;
    }
    if (demand->nodes || demand->nodelist)
        return;
    /* As many as it can use. With no number of tasks, that decides how many there are. */
    demand->nodes = demand->ntasks || picks_nodes || demand->gpus ? 1 : nodes;
    demand->max_nodes = nodes;
}

static int wish_init(struct wish *wish, const struct job *job, const struct step_spec *spec,
                     struct error *err)
{
    const struct demand *of_job = &job->spec.demand;
    struct demand *demand = &wish->demand;

    *demand = spec->demand;
    demand->cpus_per_task = demand->cpus_per_task ?: of_job->cpus_per_task;
    demand->threads_per_core = demand->threads_per_core ?: of_job->threads_per_core;
    demand->overcommit |= of_job->overcommit;
    if (demand->mem_mib == MEM_ALL)
        demand->mem_mib = 0; /* for a step, --mem=0 shares all of the job's */
    wish->all_cpus = !spec->exact && !demand->cpus_per_task && !demand->cpus_per_gpu;
    wish_gpus(wish, job);
    wish_tasks(wish, job, &spec->demand);
    return shape_init(&wish->shape, demand, err);
}

static void wish_done(struct wish *wish)
{
    shape_done(&wish->shape);
    free(wish->gpu_count);
}

static struct offers offers_for(const struct holdings *holdings, const struct wish *wish,
                                bool only_unused)
{
    struct offers offers = {0};

    vec_each (holding, holdings) {
        const struct grant *grant = holding->grant;

        if (holding - holdings->items < wish->demand.relative || holding->node->given_up ||
            !shape_admits(&wish->shape, grant->node) || !node_suits(holding->node, &wish->demand))
            continue;
        *vec_push(&offers) = (struct offer){
            .node = grant->node,
            .site = {&holding->inventory, holding->all.mem_mib},
            .pool = only_unused ? &holding->unused : &holding->all,
            .min_cpus = wish->all_cpus ? bitmap_count(&grant->cpus) : 0,
            .all_gpus = wish->all_gpus ? (int64_t)grant->gpus.count : 0,
            .place = (size_t)(holding - holdings->items),
            .owner = holding,
        };
    }
    return offers;
}

/* Resources other than GPUs are the whole job's, for all of its steps. */
static struct grant grant_of(const struct offer *offer, const struct wish *wish)
{
    const struct holding *holding = offer->owner;
    struct need need = spread_need(offer, &wish->shape, &wish->demand);
    AUTO(pool) source = pool_copy(offer->pool);
    AUTO(pool) taken = place_take(&offer->site, &source, &need);

    ints_done(&taken.gres);
    if (!taken.share.kind && grant_share(holding->grant)) {
        taken.share = *grant_share(holding->grant);
        taken.share.parts = GPU_PARTS;
    }
    struct grant grant = pool_to_grant(&taken, &holding->inventory, offer->node);
    grant.tasks = offer->portion.tasks;
    vec_each (gres, &holding->grant->gres)
        *vec_push(&grant.gres) = granted_gres_copy(gres);
    return grant;
}

static struct grants fit(const struct holdings *holdings, const struct job *job,
                         const struct step_spec *spec)
{
    AUTO(wish) wish = {0};
    struct grants grants = {0};

    if (wish_init(&wish, job, spec, NULL) < 0)
        return grants;

    AUTO(offers) offers = offers_for(holdings, &wish, !spec->overlap);
    spread_over(&offers, &wish.shape, &wish.demand);
    vec_each (offer, &offers)
        if (offer->portion.tasks)
            *vec_push(&grants) = grant_of(offer, &wish);
    return grants;
}

void step_fit_waiting(struct core *core, struct live_job *job, int64_t now_ms)
{
    bool any = false;

    vec_each (step, &job->steps)
        any |= step->state == STATE_PENDING;
    if (!any || job->job.state != STATE_RUNNING || step_find(job, STEP_PROLOG))
        return;

    AUTO(holdings) holdings = holdings_of(job);
    vec_each (step, &job->steps)
        holdings_remove(&holdings, step);
    vec_each (step, &job->steps) {
        struct grants grants = step->state == STATE_PENDING ? fit(&holdings, &job->job, &step->spec)
                                                            : (struct grants){0};

        if (grants.count) {
            step_start(core, job, step, grants, now_ms);
            holdings_remove(&holdings, step);
        }
    }
}

int step_fit_check(const struct live_job *job, const struct step_spec *spec, struct error *err)
{
    static const char *const refusals[] = {
        [RESOURCE_CPUS] = "More processors requested than permitted",
        [RESOURCE_TASKS] = "More processors requested than permitted",
        [RESOURCE_MEMORY] = "Memory required by task is not available",
        [RESOURCE_GPUS] = "Invalid generic resource (gres) specification",
        [RESOURCE_GRES] = "Invalid generic resource (gres) specification",
        [RESOURCE_NODES] = "Requested node configuration is not available",
    };
    AUTO(holdings) holdings = holdings_of(job);
    AUTO(wish) wish = {0};

    if (wish_init(&wish, &job->job, spec, err) < 0)
        return -1;
    if (wish.shape.min_nodes > (int64_t)holdings.count)
        return error_set(err, ENOSPC, "Only allocated %zu nodes asked for %" PRId64, holdings.count,
                         wish.shape.min_nodes);

    AUTO(offers) offers = offers_for(&holdings, &wish, false);
    struct shortfall lack = spread_over(&offers, &wish.shape, &wish.demand);
    if (!lack.resource)
        return 0;

    AUTO_FREE char *owner = lack.node && holdings.count > 1 ? str_format("on %s its job", lack.node)
                                                            : str_copy("its job");
    AUTO_FREE char *why = explain_shortfall(&lack, owner);
    return error_set(err, ENOSPC, "%s\nthe step %s", refusals[lack.resource], why);
}
