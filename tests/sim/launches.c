/* What has to hold when a step is launched, by what the users asked for and the nodes really have.
 */
#include <inttypes.h>

#include "base/str.h"
#include "model/shape.h"
#include "world.h"

static bool has_namesake_running(const struct world *world, const struct job *job)
{
    vec_each (id, &world->live) {
        const struct job *other = core_job(world->core, *id, NULL);

        if (other->id < (job->array.id ?: job->id) && !other->array.id && !other->attempt &&
            !state_is_final(other->state) && other->uid == job->uid &&
            str_equal(other->spec.name, job->spec.name))
            return true;
    }
    return false;
}

/* Of a job that was requeued since, or is an array, nothing can be said. */
static bool is_met(const struct world *world, const struct job *job,
                   const struct dependency *dependency)
{
    const struct job *other = core_job(world->core, dependency->job_id, NULL);

    if (dependency->kind == DEPENDENCY_SINGLETON)
        return !has_namesake_running(world, job);
    if (!other || other->attempt || other->array.id)
        return true;
    if (dependency->kind == DEPENDENCY_AFTER)
        return other->state != STATE_PENDING;
    return state_is_final(other->state) &&
           (dependency->kind == DEPENDENCY_AFTERANY ||
            (dependency->kind == DEPENDENCY_AFTERNOTOK) == (other->state != STATE_COMPLETED));
}

static void check_terms(struct world *world, const struct job *job)
{
    AUTO(dependencies) dependencies = {0};

    dependencies_parse(&dependencies, job->spec.dependency, NULL);
    vec_each (dependency, &dependencies.unmet)
        if (!is_met(world, job, dependency))
            world_fail(world, "job %" PRId64 " started before %s", job->id, job->spec.dependency);
    if (job->start_ms < job->spec.begin_ms ||
        (job->spec.deadline_ms && job_deadline_ms(job) > job->spec.deadline_ms))
        world_fail(world, "job %" PRId64 " is outside its --begin and --deadline", job->id);
    if (world_fact(world, job->array.id ?: job->id)->is_held)
        world_fail(world, "job %" PRId64 " started while it was held", job->id);
}

static void check_grant(struct world *world, const struct job *job, const struct grant *grant)
{
    const struct host *host = host_named(world, grant->node);
    AUTO(gpu_asks) asks = {0};
    int64_t fitting = 0;

    gpu_asks_parse(&asks, job->spec.demand.gpus_per_node, NULL);
    vec_each (given, &grant->gpus)
        vec_each (gpu, &host->node.inventory.gpus)
            fitting += str_equal(gpu->uuid, given->uuid) && !gpu->failed &&
                       (!asks.items->type || str_equal(asks.items->type, gpu->type));
    if (fitting != gpu_asks_total(&asks) ||
        bitmap_count(&grant->cpus) != job->spec.demand.cpus_per_task)
        world_fail(world, "job %" PRId64 " did not get what it asked for on %s", job->id,
                   grant->node);
    if (host->is_closed || is_reserved(world, grant->node, job_deadline_ms(job) ?: INT64_MAX))
        world_fail(world, "job %" PRId64 " started on %s, which is closed to it", job->id,
                   grant->node);
}

/* By what is really running on the node, whatever the controller believes. */
void check_launch(struct world *world, const struct host *host, const struct effect *launch)
{
    const struct job *job = &launch->job;
    struct fact *fact = world_fact(world, job->id);

    vec_each (process, &host->spool)
        vec_each (held, &process->grant.gpus)
            vec_each (given, &grants_find(&job->grants, launch->node)->gpus)
                if (!process->report.end.state && str_equal(held->uuid, given->uuid) &&
                    (process->report.key.job_id != job->id ||
                     process->report.key.attempt != job->attempt))
                    world_fail(world,
                               "%s is given to job %" PRId64 " while job %" PRId64 " runs on it",
                               held->uuid, job->id, process->report.key.job_id);
    if (launch->step.key.id != STEP_BATCH)
        return;
    if (fact->attempts_run > job->attempt)
        world_fail(world, "attempt %" PRId64 " of job %" PRId64 " runs twice", job->attempt,
                   job->id);
    if (fact->promised_ms && job->start_ms > fact->promised_ms)
        world_fail(world, "job %" PRId64 " was first in line, and was delayed", job->id);
    fact->attempts_run = job->attempt + 1;
    if (job->start_ms == world->now_ms) { /* and not a launch that is sent again */
        check_terms(world, job);
        vec_each (grant, &core_job(world->core, job->id, NULL)->grants)
            check_grant(world, job, grant);
    }
    *vec_push(&world->waits_ms[shape_totals(&job->spec.demand).gpus >= GPUS]) =
        job->start_ms - job->eligible_ms;
}
