/*
 * The clock has been set. What measures a length of time moves with it: how long a job has run, a
 * node has been silent, or usage has decayed. What names a date stays: --begin, --deadline,
 * reservations, a token's expiry, and history.
 */
#include "core/accounts.h"

/* 0 is "never", whatever the clock says. */
static void shift(int64_t *at_ms, int64_t by_ms)
{
    if (*at_ms)
        *at_ms = MAX(*at_ms + by_ms, 1);
}

static void shift_started_job(struct core *core, struct live_job *live, int64_t by_ms)
{
    struct job *job = &live->job;
    int64_t *const times[] = {&job->submit_ms, &job->eligible_ms, &job->start_ms,
                              &job->end_ms,    &job->suspend_ms,  &job->preempt_ms};

    for (size_t i = 0; i < COUNT_OF(times); i++)
        shift(times[i], by_ms);
    vec_each (grant, &job->grants) {
        shift(&grant->gpu_state.stepped_ms, by_ms);
        shift(&grant->gpu_state.idle_since_ms, by_ms);
    }
    vec_each (step, &live->steps) {
        shift(&step->start_ms, by_ms);
        core_save_step(core, step);
    }
    core_save_job(core, live);
    review_soon(core, live);
}

void core_clock_jumped(struct core *core, int64_t by_ms)
{
    int64_t *const times[] = {&core->forgot_ms,     &core->health_check_ms, &core->ranked_ms,
                              &core->limits_due_ms, &core->silence_due_ms,  &core->restored_ms};

    for (size_t i = 0; i < COUNT_OF(times); i++)
        shift(times[i], by_ms);
    for (struct slot *slot = TAILQ_FIRST(&core->ended); slot; slot = TAILQ_NEXT(slot, link))
        shift(&slot->retired_ms, by_ms);
    vec_each (node, &core->nodes) {
        shift(&(*node)->silent_ms, by_ms);
        vec_each (job, &(*node)->jobs)
            if ((*job)->nodes.items[0] == *node)
                shift_started_job(core, *job, by_ms);
    }
    vec_each (ledger, &core->ledgers) {
        shift(&(*ledger)->saved.used_ms, by_ms);
        *vec_push(&core->changes.ledgers) = ledger_copy(&(*ledger)->saved);
    }
    /* Steps' starts are compared with it, after a restart too. */
    core->changes.restoration = (struct restoration){core->restored_ms, core->last_job_id};
    core->reservations_due_ms = 0;
    core->walk_is_stale = true;
}
