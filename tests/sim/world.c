#include "world.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/str.h"

#define START_MS INT64_C(1800000000000)

enum {
    EVENTS_PER_COMMIT = 2000
};

int64_t chance_below(struct world *world, int64_t bound)
{
    world->seed = world->seed * 6364136223846793005U + 1442695040888963407U;
    return (int64_t)((world->seed >> 16) % (uint64_t)bound);
}

static void print_job(const struct world *world, const struct job *job)
{
    AUTO_FREE char *id = job_format_id(job), *nodes = grants_nodelist(&job->grants);
    int64_t at_ms = job_deadline_ms(job) ?: job->forecast.start_ms;

    fprintf(stderr,
            "%" PRId64 " (%s) user %" PRId64 " %s %s priority %" PRId64 " %s, %" PRId64
            " x %s GPUs for %" PRId64 "-%" PRId64 " min; %s in %" PRId64 " s\n",
            job->id, id, job->uid, state_code(job->state), job_reason(job), job->priority,
            job->spec.qos ?: NORMAL_QOS, job->spec.demand.nodes, job->spec.demand.gpus_per_node ?: "0",
            job->spec.time_min, job->spec.time_limit_min, nodes ?: job->forecast.nodes ?: "-",
            at_ms ? (at_ms - world->now_ms) / 1000 : 0);
}

void world_fail(const struct world *world, const char *format, ...)
{
    AUTO_FREE char *text = STR_FORMAT_ARGS(format);

    vec_each (id, &world->live)
        if (core_job(world->core, *id, NULL))
            print_job(world, core_job(world->core, *id, NULL));
    fprintf(stderr, "berth-sim: event %" PRId64 ": %s\n", world->events, text);
    _Exit(1);
}

static struct config config_of(const struct world *world)
{
    struct config config = config_default();
    struct policy *policy = &config.settings.policy;

    policy->no_backfill = world->no_backfill;
    policy->priorities.multifactor = world->is_stormy;
    if (world->is_stormy) {
        policy->priorities.age = 20000;
        policy->preempt_type = PREEMPT_BY_QOS;
        policy->preempt_mode = PREEMPT_REQUEUE;
        strv_add(&config.settings.hooks.epilog, "/epilog");
    }
    return config;
}

static void commit(struct world *world)
{
    AUTO(changes) changes = core_take_changes(world->core);
    AUTO(error) err = {0};

    if (store_commit(world->store, &changes, &err) < 0)
        world_fail(world, "%s", err.text);
}

static void load(struct world *world)
{
    AUTO(snapshot) snapshot = {0};
    AUTO(error) err = {0};
    struct config config = config_of(world);

    if (store_load(world->store, &snapshot, &err) < 0)
        world_fail(world, "%s", err.text);
    world->core = core_new(&config, 0, &snapshot, world->now_ms);
    for (struct host *host = world->hosts; host < world->hosts + NODES; host++)
        if (!host->back_ms)
            host_say_hello(world, host);
}

void world_start(struct world *world, const char *dir)
{
    AUTO(error) err = {0};

    world->now_ms = START_MS;
    world->trace = MEM_HASH_SEED;
    if (!(world->store = store_open(dir, &err)))
        world_fail(world, "%s", err.text);
    for (int index = 0; index < NODES; index++)
        world->hosts[index] = host_new(index);
    world_fact(world, 0);
    load(world);
}

void world_restart_controller(struct world *world)
{
    commit(world);
    core_free(world->core);
    load(world);
}

struct fact *world_fact(struct world *world, int64_t id)
{
    while (world->facts.count <= (size_t)id) {
        if (world->facts.count)
            *vec_push(&world->live) = (int64_t)world->facts.count;
        vec_push(&world->facts);
    }
    return &world->facts.items[id];
}

/* Arrays' tasks get their ids from the core. */
static void follow_jobs(struct world *world)
{
    size_t kept = 0;

    while (core_job(world->core, (int64_t)world->facts.count, NULL))
        world_fact(world, (int64_t)world->facts.count);
    vec_each (id, &world->live) {
        const struct job *job = core_job(world->core, *id, NULL);

        if (!job)
            world_fail(world, "job %" PRId64 " is lost", *id);
        if (!state_is_final(job->state))
            world->live.items[kept++] = *id;
        world->seen[job->state] += state_is_final(job->state);
        world->seen[STATE_REQUEUED] += state_is_final(job->state) ? job->attempt : 0;
    }
    world->live.count = kept;
}

void world_settle(struct world *world)
{
    do {
        while (core_schedule(world->core, world->now_ms))
            continue;
        world->tick_ms = core_tick(world->core, world->now_ms);
    } while (world->tick_ms && world->tick_ms <= world->now_ms);

    AUTO(effects) effects = core_take_effects(world->core);
    vec_each (effect, &effects)
        if (effect->node)
            host_obey(world, effect);
    follow_jobs(world);
    check_world(world);
    if (++world->events % EVENTS_PER_COMMIT == 0)
        commit(world);
}

static int64_t gpus_in_use(const struct world *world)
{
    int64_t count = 0;

    vec_each (id, &world->live)
        vec_each (grant, &core_job(world->core, *id, NULL)->grants)
            count += (int64_t)grant->gpus.count;
    return count;
}

void world_advance(struct world *world, int64_t until_ms)
{
    int64_t next_ms = MIN(until_ms, world->tick_ms ?: INT64_MAX);

    for (const struct host *host = world->hosts; host < world->hosts + NODES; host++)
        next_ms = MIN(next_ms, host_next_ms(host));
    if (next_ms == INT64_MAX)
        world_fail(world, "job %" PRId64 " waits, and nothing is left to happen",
                   world->live.items[0]);
    next_ms = MAX(next_ms, world->now_ms);
    world->gpu_ms += (double)(gpus_in_use(world) * (next_ms - world->now_ms));
    world->now_ms = next_ms;
    for (struct host *host = world->hosts; host < world->hosts + NODES; host++)
        host_run(world, host);
    world_settle(world);
}

void world_done(struct world *world)
{
    core_free(world->core);
    store_close(world->store);
    for (struct host *host = world->hosts; host < world->hosts + NODES; host++)
        host_done(host);
    vec_free(&world->facts);
    ints_done(&world->live);
    ints_done(&world->waits_ms[0]);
    ints_done(&world->waits_ms[1]);
}
