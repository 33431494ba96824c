/* All that the core does because time has passed. */
#include "base/str.h"
#include "core/state.h"

/* Forgetting goes through every job, so it is done for many at a time. */
enum {
    FORGET_INTERVAL_MS = 1000
};

/* Counts from when the controller learns of the end, so that it can be seen after an outage. */
void job_retire(struct core *core, struct live_job *job, int64_t now_ms)
{
    job->retired_ms = now_ms;
    TAILQ_INSERT_TAIL(&core->ended, job, link);
}

/* 0 for never. */
static int64_t forget_time(const struct core *core, const struct live_job *job)
{
    int64_t age_ms = core->config.settings.min_job_age_ms;

    return job && job->retired_ms && age_ms ? job->retired_ms + age_ms : 0;
}

static bool is_due(int64_t due_ms, int64_t now_ms)
{
    return due_ms && due_ms <= now_ms;
}

static void forget_due(struct core *core, int64_t now_ms)
{
    size_t kept = 0;

    vec_each (each, &core->jobs) {
        struct live_job *job = *each;

        if (!is_due(forget_time(core, job), now_ms)) {
            core->jobs.items[kept++] = job;
            continue;
        }
        *vec_push(&core->changes.forgotten_jobs) = job->job.id;
        TAILQ_REMOVE(&core->ended, job, link);
        live_job_free(job);
    }
    core->jobs.count = kept;
    core->forgot_ms = now_ms;
}

static int64_t forget_old_jobs(struct core *core, int64_t now_ms)
{
    int64_t not_before_ms = MIN(core->forgot_ms, now_ms) + FORGET_INTERVAL_MS;

    if (is_due(forget_time(core, TAILQ_FIRST(&core->ended)), now_ms) && not_before_ms <= now_ms)
        forget_due(core, now_ms);

    int64_t due_ms = forget_time(core, TAILQ_FIRST(&core->ended));
    return due_ms ? MAX(due_ms, MIN(core->forgot_ms, now_ms) + FORGET_INTERVAL_MS) : 0;
}

void node_check_health(struct core *core, const struct live_node *node)
{
    if (core->config.settings.hooks.health_check && node->connected)
        *vec_push(&core->effects) = (struct effect){EFFECT_CHECK_HEALTH, str_copy(node->node.name)};
}

static bool is_in_state(const struct live_node *node, const struct strv *states)
{
    int used = bitmap_count(&node->used.cpus);
    const char *load = !used ? "IDLE" : used < node->node.inventory.cpus ? "MIXED" : "ALLOC";

    return !states->count || strv_contains(states, load) ||
           (!used && !node->verdict.drained && strv_contains(states, "NONDRAINED_IDLE"));
}

static int64_t check_health(struct core *core, int64_t now_ms)
{
    const struct hooks *hooks = &core->config.settings.hooks;

    if (!hooks->health_check || !hooks->health_interval_ms)
        return 0;
    if (core->health_check_ms <= now_ms) {
        core->health_check_ms = now_ms + hooks->health_interval_ms;
        vec_each (node, &core->nodes)
            if (is_in_state(*node, &hooks->health_check_states))
                node_check_health(core, *node);
    }
    return core->health_check_ms;
}

static int64_t sooner(int64_t a_ms, int64_t b_ms)
{
    return a_ms && b_ms ? MIN(a_ms, b_ms) : a_ms ?: b_ms;
}

int64_t core_tick(struct core *core, int64_t now_ms)
{
    int64_t next_ms = sooner(forget_old_jobs(core, now_ms), check_health(core, now_ms));

    vec_each (node, &core->nodes)
        next_ms = sooner(next_ms, verdict_on_silence(core, *node, now_ms));
    return next_ms;
}
