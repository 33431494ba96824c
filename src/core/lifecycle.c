/* A job's way from its start to its end: Prolog, lead step, the end of its other steps, Epilog. */
#include <inttypes.h>

#include "base/str.h"
#include "core/state.h"

static void start_lead(struct core *core, struct live_job *live, int64_t now_ms)
{
    live->job.reason = REASON_NONE;
    step_start_own(core, live, job_is_batch(&live->job) ? STEP_BATCH : 0, now_ms);
    step_start_waiting(core, live, now_ms);
}

void job_start(struct core *core, struct live_job *live, struct live_node *node, struct grant grant,
               int64_t now_ms)
{
    struct job *job = &live->job;

    state_move(&job->state, STATE_RUNNING);
    job->start_ms = now_ms;
    job->grant = grant;
    job->steps_made = job_is_batch(job) ? 0 : 1;
    job->needs_epilog = true;
    free(TAKE(job->failure));
    node_add_job(node, live);
    if (core->config.settings.hooks.prolog.count) {
        job->reason = REASON_PROLOG;
        step_start_own(core, live, STEP_PROLOG, now_ms);
    } else {
        start_lead(core, live, now_ms);
    }
    core_save_job(core, live);
}

static void finish(struct core *core, struct live_job *job, enum state state, int64_t now_ms)
{
    state_move(&job->job.state, state);
    job->job.outcome = state;
    job_retire(core, job, now_ms);
    *vec_push(&core->effects) = (struct effect){EFFECT_JOB_ENDED, .job = job_copy(&job->job)};
}

/* Its `failure` stays until it starts again, to say why it is back. */
static void requeue(struct core *core, struct live_job *live, int64_t now_ms)
{
    struct job *job = &live->job;

    core_note(core, "job %" PRId64 " is requeued: %s", job->id,
              job->failure ?: "its node is shutting down");
    state_move(&job->state, STATE_PENDING);
    job->attempt++;
    job->eligible_ms = job_is_held(job) ? 0 : now_ms;
    job->start_ms = job->end_ms = job->steps_made = 0;
    job->exit = (struct exit_status){0};
    grant_done(&job->grant);
    if (!job_is_held(job))
        queue_add(core, live);
}

/* Gives the grant back once a completing job has no step left. */
static void release_if_empty(struct core *core, struct live_job *job, int64_t now_ms)
{
    if (job->job.state != STATE_COMPLETING || job->steps.count)
        return;
    if (TAKE(job->job.needs_epilog) && core->config.settings.hooks.epilog.count) {
        step_start_own(core, job, STEP_EPILOG, now_ms);
        return;
    }
    node_remove_job(job->node, job);
    core->walk_is_stale = true;
    if (job->job.outcome == STATE_PENDING)
        requeue(core, job, now_ms);
    else
        finish(core, job, job->job.outcome, now_ms);
}

static void stop_steps(struct core *core, struct live_job *job, int64_t signal, int64_t now_ms)
{
    /* Backwards, because a step that has not started is removed at once. */
    for (size_t i = job->steps.count; i > 0; i--)
        if (job->steps.items[i - 1].key.id != STEP_EPILOG)
            step_stop(core, job, &job->steps.items[i - 1], signal, now_ms);
}

static enum reason reason_for(enum state outcome, const char *failure)
{
    switch (outcome) {
    case STATE_FAILED:
        return failure ? REASON_LAUNCH_FAILURE : REASON_NON_ZERO_EXIT;
    case STATE_TIMEOUT:
        return REASON_TIME_LIMIT;
    case STATE_OUT_OF_MEMORY:
        return REASON_OUT_OF_MEMORY;
    case STATE_NODE_FAIL:
        return REASON_NODE_DOWN;
    default:
        return REASON_NONE;
    }
}

/* An outcome of PENDING requeues the job. */
static void settle(struct job *job, enum state outcome, int64_t end_ms)
{
    state_move(&job->state, STATE_COMPLETING);
    job->outcome = outcome;
    job->reason = reason_for(outcome, job->failure);
    job->end_ms = MAX(end_ms, job->start_ms);
}

void job_cancel(struct core *core, struct live_job *live, int64_t by_uid, int64_t signal,
                int64_t now_ms)
{
    struct job *job = &live->job;

    if (job->state != STATE_COMPLETING || job->outcome == STATE_PENDING) {
        job->cancelled_by = by_uid;
        job->outcome = STATE_CANCELLED;
        job->reason = job->state == STATE_COMPLETING ? REASON_NONE : job->reason;
    }
    if (job->state == STATE_PENDING) {
        if (!job_is_held(job))
            queue_remove(core, live);
        job->reason = REASON_NONE;
        job->end_ms = now_ms;
        finish(core, live, STATE_CANCELLED, now_ms);
    } else {
        if (job->state == STATE_RUNNING)
            settle(job, STATE_CANCELLED, now_ms);
        stop_steps(core, live, signal, now_ms);
    }
    core_save_job(core, live);
}

static enum state outcome_of_lead(const struct core *core, const struct job *job, enum state state)
{
    if (state == STATE_NODE_FAIL && job_is_batch(job) && !job->spec.no_requeue &&
        job->attempt < core->config.settings.max_requeues)
        return STATE_PENDING;
    /* A script that fails after one of its steps ran out of memory most likely failed for that. */
    if (state == STATE_FAILED && job->reason == REASON_OUT_OF_MEMORY)
        return STATE_OUT_OF_MEMORY;
    return state;
}

void job_evict(struct core *core, struct live_job *live, const char *why, int64_t now_ms)
{
    struct job *job = &live->job;

    if (job->state != STATE_RUNNING)
        return;
    str_set(&job->failure, why);
    settle(job, outcome_of_lead(core, job, STATE_NODE_FAIL), now_ms);
    stop_steps(core, live, 0, now_ms);
    core_save_job(core, live);
}

/* As in Slurm, a hook that fails drains its node, and a Prolog's job is requeued and held. */
static void hook_ended(struct core *core, struct live_job *live, int64_t id,
                       const struct step_end *end, int64_t now_ms)
{
    struct job *job = &live->job;
    bool failed = end->state == STATE_FAILED;
    AUTO_FREE char *why =
        str_format("%s error in job %" PRId64 ": %s", id == STEP_PROLOG ? "Prolog" : "Epilog",
                   job->id, end->failure ?: "it was cut short");

    if (failed)
        verdict_close(core, live->node, NODE_DRAIN, why, 0, now_ms);
    if (job->state != STATE_RUNNING)
        return;
    if (end->state == STATE_COMPLETED) {
        start_lead(core, live, now_ms);
        return;
    }
    job_evict(core, live, why, now_ms);
    if (failed && job->outcome == STATE_PENDING)
        job->reason = REASON_HELD_BY_USER;
}

static void work_ended(struct core *core, struct live_job *live, bool lead, bool timed_out,
                       const struct step_end *end, int64_t now_ms)
{
    struct job *job = &live->job;

    if (lead) {
        job->exit = end->exit;
        job->failure = job->failure ?: str_copy(end->failure);
    }
    if (job->state != STATE_RUNNING)
        return;
    if (lead || timed_out) {
        settle(job, outcome_of_lead(core, job, end->state), end->at_ms);
        job->cancelled_by = job->uid; /* if it was, then through its own srun */
        stop_steps(core, live, 0, now_ms);
        return;
    }
    if (end->state == STATE_OUT_OF_MEMORY)
        job->reason = REASON_OUT_OF_MEMORY;
    step_start_waiting(core, live, now_ms);
}

void job_step_ended(struct core *core, struct live_job *live, struct step *step,
                    const struct step_end *end, int64_t now_ms)
{
    struct step_key key = step->key;
    bool lead = step_is_lead(&live->job, step);
    /* The lead step may yet end by itself, before its supervisor sees that time is up. */
    bool timed_out = end->state == STATE_TIMEOUT && !step->spec.time_limit_min;
    AUTO_FREE char *why =
        end->drains ? str_format("Cannot start job %" PRId64 ": %s", key.job_id, end->failure ?: "")
                    : NULL;

    if (why)
        verdict_close(core, live->node, NODE_DRAIN, why, 0, now_ms);
    step_finish(core, live, step, end);
    if (step_is_hook(&key))
        hook_ended(core, live, key.id, end, now_ms);
    else
        work_ended(core, live, lead, timed_out, end, now_ms);
    release_if_empty(core, live, now_ms);
    core_save_job(core, live);
}
