/* A core with one node, a fake clock, and a node that does as it is told. */
#pragma once

#include "unit.h"

#include "base/str.h"
#include "core/core.h"

#define ROOT ((struct caller){0, 0})
#define ALICE ((struct caller){1000, 1000})
#define BOB ((struct caller){1001, 1001})

struct cluster {
    struct core *core;
    int64_t now_ms;
    struct node node;
    struct step_reports spool; /* the steps that the node has been told to launch */
    int launches;
    int signals;
};

static inline void cluster_done(struct cluster *cluster)
{
    core_free(cluster->core);
    node_done(&cluster->node);
    vec_free(&cluster->spool);
}

/* What the controller does after each event. */
static inline void settle(struct cluster *cluster)
{
    while (core_schedule(cluster->core, cluster->now_ms))
        continue;
    core_tick(cluster->core, cluster->now_ms);

    AUTO(effects) effects = core_take_effects(cluster->core);
    vec_each (effect, &effects) {
        if (effect->kind == EFFECT_LAUNCH)
            vec_push(&cluster->spool)->key = effect->step.key;
        cluster->launches += effect->kind == EFFECT_LAUNCH;
        cluster->signals += effect->kind == EFFECT_SIGNAL;
    }
}

static inline void say_hello(struct cluster *cluster)
{
    AUTO(node) node = node_copy(&cluster->node);

    node.generation = core_generation(cluster->core);
    assert_int_equal(core_node_hello(cluster->core, &node, &cluster->spool, cluster->now_ms, NULL),
                     0);
    settle(cluster);
}

/* The first half of the GPUs is near the first half of the CPUs. */
static inline struct cluster cluster_of(int cpus, int gpus)
{
    struct config config = config_default();
    struct cluster cluster = {
        .core = core_new(&config, 0, &(struct snapshot){0}, 1000),
        .now_ms = 1000,
        .node = {str_copy("n1"), .spool_id = str_copy("spool"), .boot_id = str_copy("boot"),
                 .inventory = {cpus, 2, 1, 1000}},
    };

    for (int index = 0; index < gpus; index++) {
        struct gpu *gpu = vec_push(&cluster.node.inventory.gpus);

        *gpu = (struct gpu){str_format("GPU-%d", index), .type = str_copy("t4")};
        for (int cpu = 0; cpu < cpus / 2; cpu++)
            bitmap_set(&gpu->cpus, cpu + (index < gpus / 2 ? 0 : cpus / 2));
    }
    say_hello(&cluster);
    return cluster;
}

static inline struct submission submission_of(struct demand demand)
{
    struct submission borrowed = {
        .spec = {.name = "job", .work_dir = "/", .demand = demand, .token = "token"},
        .payload.script = "#!/bin/sh\n",
    };

    return submission_copy(&borrowed);
}

static inline int64_t submit(struct cluster *cluster, struct demand demand)
{
    AUTO(submission) submission = submission_of(demand);
    int64_t id = 0;

    assert_int_equal(core_submit(cluster->core, ALICE, &submission, cluster->now_ms, &id, NULL), 0);
    settle(cluster);
    return id;
}

static inline const struct job *job_of(const struct cluster *cluster, int64_t id)
{
    return core_job(cluster->core, id, NULL);
}

/* The node reports the end of the step at this place in its spool. */
static inline void end_step(struct cluster *cluster, size_t place, enum state state)
{
    struct step_report report = {cluster->spool.items[place].key, {state, cluster->now_ms}};

    vec_remove(&cluster->spool, place);
    core_step_ended(cluster->core, "n1", &report, cluster->now_ms);
    settle(cluster);
}

static inline void end_job(struct cluster *cluster, int64_t id, enum state state)
{
    for (size_t place = cluster->spool.count; place > 0; place--)
        if (cluster->spool.items[place - 1].key.job_id == id)
            end_step(cluster, place - 1, state);
}

static inline int cancel(struct cluster *cluster, struct caller caller, int64_t id)
{
    int result =
        core_signal(cluster->core, caller, &(struct signal_request){{id}}, cluster->now_ms, NULL);

    settle(cluster);
    return result;
}

static inline void pass_time(struct cluster *cluster, int64_t seconds)
{
    cluster->now_ms += seconds * 1000;
    settle(cluster);
    settle(cluster); /* for what the tick has made possible */
}

#define assert_state(cluster, id, expected) \
    assert_string_equal(state_names[job_of(cluster, id)->state], #expected)
#define assert_reason(cluster, id, expected) \
    assert_string_equal(reason_names[job_of(cluster, id)->reason], #expected)
