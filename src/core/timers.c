/* All that the core does because time has passed. */
#include <assert.h>

#include "base/str.h"
#include "core/state.h"

/* Each forgetting is a commit, so it is done for many at a time. */
enum {
    FORGET_INTERVAL_MS = 1000,
    FORGETS_PER_SLICE = 2000,
};

/* Counts from when the controller learns of the end, so that it can be seen after an outage. */
void job_retire(struct core *core, struct live_job *job, int64_t now_ms)
{
    const struct slot *last = TAILQ_LAST(&core->ended, slot_chain);
    struct slot *slot = job->slot;

    assert(!slot->retired_ms);
    slot->retired_ms = MAX(now_ms, last ? last->retired_ms : 1); /* even if the clock goes back */
    TAILQ_INSERT_TAIL(&core->ended, slot, link);
}

void job_unretire(struct core *core, struct live_job *job)
{
    if (TAKE(job->slot->retired_ms))
        TAILQ_REMOVE(&core->ended, job->slot, link);
}

/* Of the job that is next, or 0 for never. */
static int64_t forget_time(const struct core *core)
{
    const struct slot *slot = TAILQ_FIRST(&core->ended);
    int64_t age_ms = core->config.settings.min_job_age_ms;

    return slot && age_ms ? slot->retired_ms + age_ms : 0;
}

static bool is_due(int64_t due_ms, int64_t now_ms)
{
    return due_ms && due_ms <= now_ms;
}

static void forget_first(struct core *core)
{
    struct slot *slot = TAILQ_FIRST(&core->ended);

    *vec_push(&core->changes.forgotten_jobs) = slot->id;
    TAILQ_REMOVE(&core->ended, slot, link);
    if (slot->awake)
        array_leave(slot->awake);
    roster_remove(core, slot);
}

static int64_t forget_old_jobs(struct core *core, int64_t now_ms)
{
    int64_t not_before_ms = MIN(core->forgot_ms, now_ms) + FORGET_INTERVAL_MS;

    if (!is_due(forget_time(core), now_ms) || not_before_ms > now_ms)
        return forget_time(core) ? MAX(forget_time(core), not_before_ms) : 0;
    for (int done = 0; is_due(forget_time(core), now_ms); done++) {
        if (done == FORGETS_PER_SLICE)
            return now_ms;
        forget_first(core);
    }
    core->forgot_ms = now_ms;
    return forget_time(core) ? MAX(forget_time(core), now_ms + FORGET_INTERVAL_MS) : 0;
}

void core_purge_history(struct core *core, const struct ints *ids)
{
    vec_each (id, ids)
        *vec_push(&core->changes.purged_jobs) = *id;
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

int64_t core_tick(struct core *core, int64_t now_ms)
{
    if (core->is_halted)
        return 0;

    int64_t next_ms = sooner(forget_old_jobs(core, now_ms), check_health(core, now_ms));

    next_ms = sooner(next_ms, reservations_tick(core, now_ms));
    next_ms = sooner(next_ms, limits_tick(core, now_ms));
    next_ms = sooner(next_ms, priority_tick(core, now_ms));
    next_ms = sooner(next_ms, verdicts_tick(core, now_ms));
    if (core->alarms.count)
        next_ms = sooner(next_ms, core->alarms.items->due_ms);
    return roster_tick(core) || core->walk_is_stale || core->to_review.count ? now_ms : next_ms;
}
