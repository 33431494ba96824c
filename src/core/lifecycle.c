/* A job's way from its start to its end, and on to being forgotten. */

#include "base/str.h"
#include "core/state.h"

/* Forgetting goes through every job, so it is done for many at a time. */
enum {
    FORGET_INTERVAL_MS = 10 * 1000
};

void job_start(struct core *core, struct live_job *job, struct live_node *node,
               const struct pool *taken, int64_t now_ms)
{
    state_move(&job->job.state, STATE_RUNNING);
    job->job.reason = REASON_NONE;
    job->job.start_ms = now_ms;
    job->job.grant = pool_to_grant(taken, &node->node.survey.gpus, node->node.name);
    node_add_job(node, job);
    step_start_lead(core, job, now_ms);
    core_save_job(core, job);
}

/* Counts from when the controller learns of the end, so that it can be seen after an outage. */
void job_retire(struct core *core, struct live_job *job, int64_t now_ms)
{
    job->forget_ms = now_ms + core->config->settings.min_job_age_ms;
    TAILQ_INSERT_TAIL(&core->ended, job, link);
}

static void finish(struct core *core, struct live_job *job, enum state state, int64_t now_ms)
{
    state_move(&job->job.state, state);
    job->job.outcome = state;
    job_retire(core, job, now_ms);
    *vec_push(&core->effects) = (struct effect){EFFECT_JOB_ENDED, .job = job_copy(&job->job)};
}

static void requeue(struct core *core, struct live_job *live, int64_t now_ms)
{
    struct job *job = &live->job;

    state_move(&job->state, STATE_PENDING);
    job->attempt++;
    job->eligible_ms = now_ms;
    job->start_ms = job->end_ms = job->steps_made = 0;
    job->exit = (struct exit_status){0};
    free(TAKE(job->failure));
    grant_done(&job->grant);
    queue_add(core, live);
}

/* Gives the grant back once a completing job has no step left. */
static void release_if_empty(struct core *core, struct live_job *job, int64_t now_ms)
{
    if (job->job.state != STATE_COMPLETING || job->steps.count)
        return;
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
        job->attempt < core->config->settings.max_requeues)
        return STATE_PENDING;
    /* A script that fails after one of its steps ran out of memory most likely failed for that. */
    if (state == STATE_FAILED && job->reason == REASON_OUT_OF_MEMORY)
        return STATE_OUT_OF_MEMORY;
    return state;
}

void job_step_ended(struct core *core, struct live_job *live, struct step *step,
                    const struct step_end *end, int64_t now_ms)
{
    struct job *job = &live->job;
    bool lead = step_is_lead(job, step);
    /* The lead step may yet end by itself, before its supervisor sees that time is up. */
    bool timed_out = end->state == STATE_TIMEOUT && !step->spec.time_limit_min;

    step_finish(core, live, step, end);
    if (lead) {
        job->exit = end->exit;
        str_set(&job->failure, end->failure);
    }
    if (job->state == STATE_RUNNING && (lead || timed_out)) {
        settle(job, outcome_of_lead(core, job, end->state), end->at_ms);
        job->cancelled_by = job->uid; /* if it was, then through its own srun */
        stop_steps(core, live, 0, now_ms);
    } else if (job->state == STATE_RUNNING) {
        if (end->state == STATE_OUT_OF_MEMORY)
            job->reason = REASON_OUT_OF_MEMORY;
        step_start_waiting(core, live, now_ms);
    }
    release_if_empty(core, live, now_ms);
    core_save_job(core, live);
}

static bool is_due(const struct live_job *job, int64_t now_ms)
{
    return job && job->forget_ms && job->forget_ms <= now_ms;
}

static void forget_due(struct core *core, int64_t now_ms)
{
    size_t kept = 0;

    vec_each (each, &core->jobs) {
        struct live_job *job = *each;

        if (!is_due(job, now_ms)) {
            core->jobs.items[kept++] = job;
            continue;
        }
        *vec_push(&core->changes.forgotten_jobs) = job->job.id;
        TAILQ_REMOVE(&core->ended, job, link);
        live_job_free(job);
    }
    core->jobs.count = kept;
}

int64_t core_forget(struct core *core, int64_t now_ms)
{
    if (is_due(TAILQ_FIRST(&core->ended), now_ms))
        forget_due(core, now_ms);

    const struct live_job *next = TAILQ_FIRST(&core->ended);
    return next ? MAX(next->forget_ms, now_ms + FORGET_INTERVAL_MS) : 0;
}
