/* A node's agent and supervisors. While it is cut off, its steps go on and its orders are lost. */
#include <inttypes.h>

#include "base/str.h"
#include "world.h"

enum {
    STOPPING_MS = 200, /* for a step that is told to end, and for an Epilog */
};

struct host host_new(int index)
{
    struct host host = {{str_format("n%d", index), .spool_id = str_format("spool%d", index),
                         .boot_id = str_copy("0"), .inventory = {CPUS, 2, 1, MEM_MIB}}};

    for (int gpu = 0; gpu < GPUS; gpu++)
        *vec_push(&host.node.inventory.gpus) = (struct gpu){
            str_format("GPU-%d-%d", index, gpu),
            .type = str_copy(index * GPUS + gpu < NODES * GPUS * 5 / 8 ? "a100" : "t4")};
    return host;
}

struct host *host_named(struct world *world, const char *name)
{
    return &world->hosts[name[1] - '0'];
}

static void forget(struct host *host, size_t index)
{
    grant_done(&host->spool.items[index].grant);
    vec_remove(&host->spool, index);
}

void host_say_hello(struct world *world, struct host *host)
{
    AUTO(node) node = node_copy(&host->node);
    struct step_reports reports = {0};
    AUTO(error) err = {0};

    host->back_ms = 0;
    node.generation = core_generation(world->core);
    vec_each (process, &host->spool)
        *vec_push(&reports) = process->report;
    if (core_node_hello(world->core, &node, &reports, world->now_ms, &err) < 0)
        world_fail(world, "%s", err.text);
    vec_free(&reports);
    for (size_t i = host->spool.count; i > 0; i--)
        if (host->spool.items[i - 1].report.end.state)
            forget(host, i - 1);
}

static struct process *find(const struct host *host, const struct step_key *key)
{
    vec_each (process, &host->spool)
        if (step_key_equal(&process->report.key, key))
            return process;
    return NULL;
}

static void launch(struct world *world, struct host *host, const struct effect *effect)
{
    const struct job *job = &effect->job;
    struct fact fact = *world_fact(world, job->array.id ?: job->id);
    int64_t entry[] = {job->id, effect->step.key.id, host - world->hosts, world->now_ms};
    struct process process = {{effect->step.key},
                              grant_copy(grants_find(&job->grants, effect->node)),
                              world->now_ms + STOPPING_MS,
                              STATE_COMPLETED};

    check_launch(world, host, effect);
    world->trace = mem_hash(entry, sizeof entry, world->trace);
    if (!step_is_hook(&effect->step.key)) {
        process.due_ms = MIN(job->start_ms + fact.run_ms, job_deadline_ms(job) ?: INT64_MAX);
        process.outcome = process.due_ms == job_deadline_ms(job) ? STATE_TIMEOUT
                          : fact.fails                           ? STATE_FAILED
                                                                 : STATE_COMPLETED;
    }
    *vec_push(&host->spool) = process;
}

void host_obey(struct world *world, const struct effect *effect)
{
    struct host *host = host_named(world, effect->node);
    struct process *target = find(host, &effect->signal.key);

    if (host->back_ms)
        return;
    if (effect->kind == EFFECT_LAUNCH && !find(host, &effect->step.key))
        launch(world, host, effect);
    if (effect->kind == EFFECT_SIGNAL && effect->signal.cause && target) {
        target->due_ms = MIN(target->due_ms, world->now_ms + STOPPING_MS);
        target->outcome = effect->signal.cause;
    }
}

void host_reboot(struct host *host)
{
    while (host->spool.count)
        forget(host, 0);
    str_move(&host->node.boot_id, str_format("%" PRId64, ++host->node.agent_start_ms));
}

void host_run(struct world *world, struct host *host)
{
    for (size_t i = host->spool.count; i > 0; i--) {
        struct process *process = &host->spool.items[i - 1];

        if (process->report.end.state || process->due_ms > world->now_ms)
            continue;
        process->report.end = (struct step_end){process->outcome, process->due_ms};
        if (host->back_ms)
            continue;
        core_step_ended(world->core, host->node.name, &process->report, world->now_ms);
        forget(host, i - 1);
    }
    if (host->back_ms && host->back_ms <= world->now_ms)
        host_say_hello(world, host);
}

int64_t host_next_ms(const struct host *host)
{
    int64_t next_ms = host->back_ms ?: INT64_MAX;

    vec_each (process, &host->spool)
        if (!process->report.end.state)
            next_ms = MIN(next_ms, process->due_ms);
    return next_ms;
}

void host_done(struct host *host)
{
    host_reboot(host);
    vec_free(&host->spool);
    node_done(&host->node);
}
