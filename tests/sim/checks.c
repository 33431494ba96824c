/* What has to hold after every event. Of the scheduler's own views, only its forecasts are used. */
#include <inttypes.h>

#include "base/str.h"
#include "model/hostlist.h"
#include "model/shape.h"
#include "world.h"

struct load {
    struct bitmap cpus;
    struct bitmap gpus;
    int64_t mem_mib;
};

struct census {
    struct load loads[NODES];
    int64_t gpus[USERS]; /* in the normal QOS */
    int64_t jobs[USERS];
    int64_t lab_a100s;
};

static void census_done(struct census *census)
{
    for (int i = 0; i < NODES; i++) {
        bitmap_done(&census->loads[i].cpus);
        bitmap_done(&census->loads[i].gpus);
    }
}

static const struct job *job_of(const struct world *world, int64_t id)
{
    return core_job(world->core, id, NULL);
}

static int gpu_index(const struct granted_gpu *gpu)
{
    return gpu->uuid[strlen(gpu->uuid) - 1] - '0';
}

static bool is_in_lab(const struct job *job)
{
    return job->uid < FIRST_UID + USERS / 2;
}

static void count_grant(struct world *world, struct census *census, const struct job *job,
                        const struct grant *grant)
{
    struct load *load = &census->loads[host_named(world, grant->node) - world->hosts];
    int expected = bitmap_count(&load->cpus) + bitmap_count(&load->gpus) +
                   bitmap_count(&grant->cpus) + (int)grant->gpus.count;

    bitmap_add_all(&load->cpus, &grant->cpus);
    vec_each (gpu, &grant->gpus) {
        bitmap_set(&load->gpus, gpu_index(gpu));
        census->gpus[job->uid - FIRST_UID] += !job->spec.qos;
        census->lab_a100s += is_in_lab(job) && str_equal(gpu->type, "a100");
    }
    load->mem_mib += grant->mem_mib;
    if (bitmap_count(&load->cpus) + bitmap_count(&load->gpus) != expected ||
        load->mem_mib > MEM_MIB)
        world_fail(world, "job %" PRId64 " has something on %s that is given out twice", job->id,
                   grant->node);
}

static int64_t tasks_running(const struct world *world, int64_t array_id)
{
    int64_t count = 0;

    vec_each (id, &world->live)
        count += job_of(world, *id)->array.id == array_id && job_of(world, *id)->grants.count;
    return count;
}

static void check_limits(const struct world *world, const struct census *census,
                         const struct job *job)
{
    int64_t user = job->uid - FIRST_UID;

    if (census->gpus[user] > GPUS_PER_USER || census->jobs[user] > JOBS_PER_USER ||
        census->lab_a100s > LAB_A100S)
        world_fail(world, "a limit is passed, with job %" PRId64 " running", job->id);
    if (job->spec.array_limit && tasks_running(world, job->array.id) > job->spec.array_limit)
        world_fail(world, "array %" PRId64 " is over its limit", job->array.id);
}

static bool is_near_a_limit(const struct census *census, const struct job *job, int64_t gpus)
{
    int64_t user = job->uid - FIRST_UID;

    return (!job->spec.qos && census->gpus[user] + gpus > GPUS_PER_USER) ||
           census->jobs[user] >= JOBS_PER_USER ||
           (is_in_lab(job) && census->lab_a100s + gpus > LAB_A100S);
}

static int64_t end_if_started(const struct world *world, const struct job *job)
{
    int64_t minutes = job->spec.time_min ?: job->spec.time_limit_min;

    return minutes ? world->now_ms + minutes * MINUTE_MS : INT64_MAX;
}

static bool has_room(const struct node_status *status, const struct load *load,
                     const struct job *job)
{
    const struct demand *demand = &job->spec.demand;
    AUTO(gpu_asks) asks = shape_total_gpus(demand);
    int64_t lacking = gpu_asks_total(&asks) / demand->nodes;

    vec_each (gpu, &status->node.inventory.gpus)
        lacking -= asks.count && !gpu->problem &&
                   (!asks.items->type || str_equal(asks.items->type, gpu->type)) &&
                   !bitmap_has(&load->gpus, (int)(gpu - status->node.inventory.gpus.items));
    return status->ready && !status->down_reason && lacking <= 0 &&
           bitmap_count(&load->cpus) + demand->cpus_per_task <= CPUS &&
           load->mem_mib + demand->mem_mib <= MEM_MIB;
}

bool is_reserved(const struct world *world, const char *node, int64_t until_ms)
{
    AUTO(reservation_list) list = core_list_reservations(world->core, ROOT);

    vec_each (reservation, &list.all)
        if (strv_contains(&reservation->nodes, node) && reservation->start_ms < until_ms)
            return true;
    return false;
}

static bool is_ahead(const struct job *a, const struct job *b)
{
    if (!a->spec.qos != !b->spec.qos)
        return a->spec.qos;
    return a->priority > b->priority || (a->priority == b->priority && a != b);
}

/* Whether a job ahead is to start there before this one would end. Of an array, anywhere. */
static bool is_promised(const struct world *world, const struct job *job, const char *node)
{
    vec_each (id, &world->live) {
        const struct job *other = job_of(world, *id);
        AUTO(strv) nodes = {0};

        if (!other->forecast.nodes || !is_ahead(other, job))
            continue;
        hostlist_expand(&nodes, other->forecast.nodes, NULL);
        if ((other->array.waiting.count || strv_contains(&nodes, node)) &&
            (other->forecast.start_ms ?: INT64_MAX - 1) < end_if_started(world, job))
            return true;
    }
    return false;
}

/* In a calm run, where that goes by id. */
static const struct job *first_in_line(const struct world *world)
{
    vec_each (id, &world->live)
        if (job_of(world, *id)->state == STATE_PENDING)
            return job_of(world, *id);
    return NULL;
}

static bool is_only_urgent(const struct world *world, const struct job *job)
{
    vec_each (id, &world->live)
        if (*id != job->id && job_of(world, *id)->spec.qos &&
            job_of(world, *id)->state == STATE_PENDING)
            return false;
    return true;
}

/* If the first in line is urgent and the jobs of one node's normal QOS hold what it lacks. */
static void check_preemption(struct world *world, const struct cluster_status *cluster,
                             const struct job *job)
{
    AUTO(census) without = {0};
    bool has_way = false, has_notice = false;

    vec_each (id, &world->live) {
        const struct job *other = job_of(world, *id);

        has_notice |= other->preempt_ms || other->state == STATE_COMPLETING;
        vec_each (grant, &other->grants)
            if (other->spec.qos)
                count_grant(world, &without, other, grant);
    }
    for (int i = 0; i < NODES; i++)
        has_way |= has_room(&cluster->nodes.items[i], &without.loads[i], job) &&
                   !is_reserved(world, cluster->nodes.items[i].node.name, INT64_MAX);
    if (has_way && !has_notice)
        world_fail(world, "job %" PRId64 " could preempt, and does not", job->id);
}

static void check_may_wait(struct world *world, const struct census *census,
                           const struct cluster_status *cluster, const struct job *job)
{
    int64_t nodes = 0;

    if (job->reason == REASON_LIMIT &&
        !is_near_a_limit(census, job, shape_totals(&job->spec.demand).gpus))
        world_fail(world, "job %" PRId64 " waits for %s, which it would not pass", job->id,
                   job_reason(job));
    if (job->reason == REASON_ARRAY_LIMIT &&
        tasks_running(world, job->array.id) < job->spec.array_limit)
        world_fail(world, "job %" PRId64 " waits, though its array is under its limit", job->id);
    if (job->reason == REASON_LIMIT || job->reason == REASON_ARRAY_LIMIT || !job->eligible_ms ||
        job->eligible_ms > world->now_ms)
        return;
    if (job->spec.qos && job->reason == REASON_RESOURCES && !is_in_lab(job) &&
        is_only_urgent(world, job))
        check_preemption(world, cluster, job);
    for (int i = 0; i < NODES; i++) {
        const struct node_status *status = &cluster->nodes.items[i];

        if (!has_room(status, &census->loads[i], job) ||
            is_reserved(world, status->node.name, end_if_started(world, job)))
            continue;
        if (world->no_backfill && job != first_in_line(world))
            return;
        core_forecast(world->core, world->now_ms);
        nodes += !is_promised(world, job, status->node.name);
    }
    if (nodes >= job->spec.demand.nodes)
        world_fail(world, "job %" PRId64 " could run, and waits for %s", job->id, job_reason(job));
}

/* Where nothing fails and priorities stand still, backfill may never delay the first in line. */
static void note_promise(struct world *world)
{
    const struct job *first = first_in_line(world);
    AUTO(explanation) explanation = {0};

    if (!first || world_fact(world, first->id)->promised_ms)
        return;
    core_explain(world->core, ROOT, &(struct job_ref){first->id}, world->now_ms, &explanation,
                 NULL);
    if (!(world_fact(world, first->id)->promised_ms = explanation.forecast.start_ms))
        world_fail(world, "job %" PRId64 " is first in line, and has no forecast", first->id);
}

void check_world(struct world *world)
{
    AUTO(node_page) page = core_list_nodes(world->core, &(struct node_query){0}, world->now_ms);
    AUTO(cluster_status) cluster = {0};
    AUTO(census) census = {0};

    if (page.last || node_page_read(&page, &cluster, NULL) < 0)
        world_fail(world, "the nodes are not on one good page");
    vec_each (id, &world->live) {
        const struct job *job = job_of(world, *id);

        census.jobs[job->uid - FIRST_UID] += job->grants.count > 0;
        vec_each (grant, &job->grants)
            count_grant(world, &census, job, grant);
    }
    vec_each (id, &world->live) {
        const struct job *job = job_of(world, *id);

        if (job->state == STATE_PENDING)
            check_may_wait(world, &census, &cluster, job);
        else if (world->is_stormy)
            check_limits(world, &census, job);
    }
    if (!world->is_stormy)
        note_promise(world);
}
