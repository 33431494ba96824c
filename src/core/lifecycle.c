/* A job's way from its start to its end: Prolog, lead step, the end of its other steps, Epilog. */
#include <inttypes.h>

#include "base/str.h"
#include "core/state.h"

/* A requeued job waits only once it keeps coming straight back. */
enum {
    SHORT_RUN_MS = 2000,
    SHORT_RUNS_FREE = 5,
    BACK_OFF_MAX_DOUBLINGS = 7,
};

static void move(struct core *core, struct live_job *live, enum state to)
{
    array_count(live, -1);
    state_move(&live->job.state, to);
    array_count(live, 1);
    namesakes_update(core, live);
    roster_touch(core, live);
}

bool job_is_unsettled(const struct job *job)
{
    return job->state == STATE_RUNNING || job->state == STATE_SUSPENDED;
}

static void start_work(struct core *core, struct live_job *live, int64_t now_ms)
{
    struct job *job = &live->job;

    job->reason = REASON_NONE;
    *vec_push(&core->effects) = (struct effect){EFFECT_JOB_STARTED, .job = job_copy(job)};
    if (job->spec.kind != JOB_ALLOCATION)
        step_start_own(core, live, job_is_batch(job) ? STEP_BATCH : 0, now_ms);
    step_fit_waiting(core, live, now_ms);
}

void job_start(struct core *core, struct live_job *live, const struct live_partition *partition,
               struct grants grants, int64_t now_ms)
{
    struct job *job = &live->job;

    move(core, live, STATE_RUNNING);
    core->counts.started++;
    job->start_ms = now_ms;
    job->grants = grants;
    job->mem_uncounted = core->config.settings.memory_policy == MEMORY_UNCOUNTED;
    job->steps_made = job->spec.kind == JOB_SRUN;
    job->needs_epilog = true;
    str_set(&job->partition, partition->config->name);
    free(TAKE(job->failure));
    vec_each (grant, &grants)
        node_add_job(node_find(core, grant->node), live);
    ledger_start(core, live, now_ms);
    if (core->config.settings.hooks.prolog.count) {
        job->reason = REASON_PROLOG;
        step_start_own(core, live, STEP_PROLOG, now_ms);
    } else {
        start_work(core, live, now_ms);
    }
    mail_started(core, live);
    dependencies_notify(core, live);
    review_job(core, live, now_ms);
    core_save_job(core, live);
}

static void retire(struct core *core, struct live_job *live, int64_t now_ms)
{
    job_retire(core, live, now_ms);
    *vec_push(&core->effects) = (struct effect){EFFECT_JOB_ENDED, .job = job_copy(&live->job)};
}

static void tell_array(struct array *whole, const struct job *task)
{
    if (task->state == STATE_COMPLETED)
        return;
    whole->least_code = whole->failures ? MIN(whole->least_code, task->exit.code) : task->exit.code;
    whole->failures += MAX(spans_count(&task->array.waiting), 1);
    whole->worst_exit = exit_status_higher(whole->worst_exit, task->exit);
}

static void finish(struct core *core, struct live_job *live, enum state state, int64_t now_ms)
{
    struct live_job *leader = live->array ? live->array->leader : NULL;

    move(core, live, state);
    live->job.outcome = state;
    counts_note_end(core, &live->job);
    ledger_count_submitted(core, live);
    if (leader && state != STATE_COMPLETED) {
        tell_array(&leader->job.array, &live->job);
        core_save_job(core, leader);
    }
    if (live != leader)
        retire(core, live, now_ms);
    if (leader && array_is_over(live->array))
        retire(core, leader, now_ms);
    mail_ended(core, live);
    dependencies_notify(core, live);
}

static void back_off(struct job *job, int64_t now_ms)
{
    job->short_runs = job_run_ms(job, now_ms) < SHORT_RUN_MS ? job->short_runs + 1 : 0;
    if (job->short_runs > SHORT_RUNS_FREE)
        job->spec.begin_ms = now_ms + (INT64_C(1000) << MIN(job->short_runs - SHORT_RUNS_FREE - 1,
                                                            BACK_OFF_MAX_DOUBLINGS));
}

static void record_attempt(struct core *core, const struct job *job)
{
    if (!job->start_ms)
        return;

    struct job *attempt = vec_push(&core->changes.attempts);
    *attempt = job_copy(job);
    if (job->state == STATE_COMPLETING)
        attempt->state = job_stop_cause(job);
}

/* Its `failure` stays until it starts again, to say why it is back. */
static void requeue(struct core *core, struct live_job *live, int64_t now_ms)
{
    struct job *job = &live->job;

    core_note(core, "job %" PRId64 " is requeued: %s", job->id,
              job->failure
                  ?: job->reason == REASON_NODE_DOWN ? "its node is shutting down"
                                                     : "on request");
    mail_send(core, job, MAIL_REQUEUE);
    record_attempt(core, job);
    back_off(job, now_ms);
    move(core, live, STATE_PENDING);
    job->outcome = STATE_PENDING;
    job->attempt++;
    job->eligible_ms = job->start_ms = job->end_ms = job->suspend_ms = job->paused_ms = 0;
    job->steps_made = job->mailed_percent = job->preempt_ms = 0;
    job->exit = job->worst_step_exit = (struct exit_status){0};
    free(TAKE(job->partition));
    grants_done(&job->grants);
    ledger_count_submitted(core, live);
    review_job(core, live, now_ms);
}

/* Gives the grants back once a completing job has no step left. */
static void release_if_empty(struct core *core, struct live_job *job, int64_t now_ms)
{
    if (job->job.state != STATE_COMPLETING || job->steps.count)
        return;
    if (TAKE(job->job.needs_epilog) && core->config.settings.hooks.epilog.count)
        step_start_own(core, job, STEP_EPILOG, now_ms);
    if (job->steps.count)
        return;
    vec_each (node, &job->nodes)
        node_remove_job(*node, job);
    vec_free(&job->nodes);
    ledger_stop(core, job, now_ms);
    core->walk_is_stale = true;
    if (job->job.outcome == STATE_PENDING)
        requeue(core, job, now_ms);
    else
        finish(core, job, job->job.outcome, now_ms);
}

/* For a job whose outcome is settled. */
static void wind_up(struct core *core, struct live_job *job, int64_t signal, int64_t now_ms)
{
    /* Backwards, because a step that has not started is removed at once. */
    for (size_t i = job->steps.count; i > 0; i--)
        if (job->steps.items[i - 1].key.id != STEP_EPILOG)
            step_stop(core, job, &job->steps.items[i - 1], signal, now_ms);
    release_if_empty(core, job, now_ms);
    core_save_job(core, job);
}

void job_suspend(struct core *core, struct live_job *live, bool suspend, int64_t now_ms)
{
    struct job *job = &live->job;

    move(core, live, suspend ? STATE_SUSPENDED : STATE_RUNNING);
    job->paused_ms += suspend ? 0 : MAX(now_ms - job->suspend_ms, 0);
    job->suspend_ms = now_ms;
    vec_each (node, &live->nodes)
        node_recount_use(*node);
    core->walk_is_stale = true;
    step_send_terms(core, live, NULL, now_ms);
    review_soon(core, live);
    core_save_job(core, live);
}

static enum reason reason_for(enum state outcome, const struct job *job)
{
    switch (outcome) {
    case STATE_FAILED:
        if (job->failure)
            return REASON_LAUNCH_FAILURE;
        return job->exit.signal ? REASON_RAISED_SIGNAL : REASON_NON_ZERO_EXIT;
    case STATE_TIMEOUT:
        return REASON_TIME_LIMIT;
    case STATE_OUT_OF_MEMORY:
        return REASON_OUT_OF_MEMORY;
    case STATE_DEADLINE:
        return REASON_DEADLINE;
    case STATE_NODE_FAIL:
        return REASON_NODE_DOWN;
    default:
        return REASON_NONE;
    }
}

/* An outcome of PENDING requeues the job, and so may NODE_FAIL. */
static void settle(struct core *core, struct live_job *live, enum state outcome, int64_t end_ms)
{
    struct job *job = &live->job;

    if (job->state == STATE_SUSPENDED)
        job_suspend(core, live, false, end_ms);
    /* A script that fails after one of its steps ran out of memory most likely failed for that. */
    if (outcome == STATE_FAILED && job->reason == REASON_OUT_OF_MEMORY)
        outcome = STATE_OUT_OF_MEMORY;
    move(core, live, STATE_COMPLETING);
    job->outcome = outcome;
    job->reason = reason_for(outcome, job);
    job->end_ms = MAX(end_ms, job->start_ms);
    if (outcome == STATE_NODE_FAIL && job_is_batch(job) && !job->spec.no_requeue &&
        job->node_failures++ < core->config.settings.max_requeues)
        job->outcome = STATE_PENDING;
}

void job_end(struct core *core, struct live_job *live, enum state outcome, int64_t now_ms)
{
    if (live->job.state == STATE_PENDING) {
        queue_remove(core, live);
        live->job.reason = reason_for(outcome, NULL);
        live->job.end_ms = now_ms;
        finish(core, live, outcome, now_ms);
    } else {
        settle(core, live, outcome, now_ms);
    }
    wind_up(core, live, 0, now_ms);
}

static enum state preemption_outcome(struct job *job)
{
    bool requeues = job->preempt_requeues && job_is_batch(job) && !job->spec.no_requeue;

    str_set(&job->failure, "it was preempted");
    return requeues ? STATE_PENDING : STATE_PREEMPTED;
}

void job_preempt(struct core *core, struct live_job *live, int64_t now_ms)
{
    job_end(core, live, preemption_outcome(&live->job), now_ms);
}

void job_cancel(struct core *core, struct live_job *live, int64_t by_uid, int64_t signal,
                int64_t now_ms)
{
    struct job *job = &live->job;

    if (job->state != STATE_COMPLETING || job->outcome == STATE_PENDING) {
        job->cancelled_by = by_uid;
        job->outcome = STATE_CANCELLED;
        job->reason = REASON_NONE;
    }
    if (job->state == STATE_PENDING) {
        job_end(core, live, STATE_CANCELLED, now_ms);
        return;
    }
    if (job_is_unsettled(job))
        settle(core, live, STATE_CANCELLED, now_ms);
    wind_up(core, live, signal, now_ms);
}

/* Without this task, which is to run again. */
static void recount_failures(struct core *core, const struct live_job *task)
{
    struct live_job *leader = task->array->leader;

    if (!leader->job.array.failures)
        return;
    leader->job.array.failures = 0;
    leader->job.array.worst_exit = (struct exit_status){0};
    for (const struct live_job *record = leader; record; record = TAILQ_NEXT(record, array_link))
        if (record != task && state_is_final(record->job.state))
            tell_array(&leader->job.array, &record->job);
    core_save_job(core, leader);
}

static void revive(struct core *core, struct live_job *live, int64_t now_ms)
{
    job_unretire(core, live);
    if (live->array) {
        job_unretire(core, live->array->leader);
        recount_failures(core, live);
    }
    free(TAKE(live->job.failure));
    requeue(core, live, now_ms);
    dependencies_watch(core, live);
}

void job_requeue(struct core *core, struct live_job *live, bool hold, int64_t now_ms)
{
    struct job *job = &live->job;

    if (job_is_unsettled(job))
        settle(core, live, STATE_PENDING, now_ms);
    job->outcome = STATE_PENDING;
    job->reason = hold ? REASON_REQUEUED_HELD : REASON_NONE;
    if (state_is_final(job->state))
        revive(core, live, now_ms);
    wind_up(core, live, 0, now_ms);
}

void job_evict(struct core *core, struct live_job *live, const char *why, int64_t now_ms)
{
    if (!job_is_unsettled(&live->job))
        return;
    str_set(&live->job.failure, why);
    job_end(core, live, STATE_NODE_FAIL, now_ms);
}

static struct step *step_running_on(const struct live_job *live, const struct live_node *node)
{
    vec_each (step, &live->steps)
        if (step_index_on(step, node) >= 0)
            return step;
    return NULL;
}

void job_lose_node(struct core *core, struct live_job *live, struct live_node *node,
                   const char *why, int64_t now_ms)
{
    struct step_end lost = {STATE_NODE_FAIL, now_ms, .failure = (char *)why};

    if (!live->job.spec.no_kill || node == live->nodes.items[0])
        job_evict(core, live, why, now_ms);
    for (struct step *step; node->given_up && (step = step_running_on(live, node));) {
        if (step->key.id == STEP_EPILOG)
            arrears_add(core, node, &live->job); /* it may never have arrived */
        job_step_ended_on(core, live, step, node, &lost, now_ms);
    }
}

static void prolog_ended(struct core *core, struct live_job *live, const struct step_end *end,
                         int64_t now_ms)
{
    struct job *job = &live->job;

    if (end->state == STATE_COMPLETED) {
        start_work(core, live, now_ms);
        return;
    }
    str_move(&job->failure, str_format("Prolog error in job %" PRId64 ": %s", job->id,
                                       end->failure ?: "it was cut short"));
    settle(core, live, STATE_NODE_FAIL, now_ms);
    if (end->state == STATE_FAILED && job->outcome == STATE_PENDING)
        job->reason = REASON_HELD_BY_USER; /* as in Slurm */
}

static void step_ended(struct core *core, struct live_job *live, struct step *step, int64_t now_ms)
{
    struct job *job = &live->job;
    struct step_key key = step->key;
    AUTO(step_end) end = step_end_copy(&step->end);
    bool lead = step_is_lead(job, step), was_unsettled = job_is_unsettled(job);
    /* The lead step may yet end by itself, before its supervisor sees that time is up. */
    bool timed_out = end.state == STATE_TIMEOUT && !step->spec.time_limit_min;

    step_finish(core, live, step);
    if (key.id >= 0)
        job->worst_step_exit = exit_status_higher(job->worst_step_exit, end.exit);
    if (lead) {
        job->exit = end.exit;
        job->failure = job->failure ?: str_copy(end.failure);
    }
    if (!was_unsettled) {
        release_if_empty(core, live, now_ms);
        return;
    }
    if (key.id == STEP_PROLOG) {
        prolog_ended(core, live, &end, now_ms);
    } else if (lead || timed_out) {
        /* It may have given in to the TERM at the start of its grace time. */
        bool gave_in = job->preempt_ms && end.state != STATE_COMPLETED;

        settle(core, live, gave_in ? preemption_outcome(job) : end.state, end.at_ms);
        job->cancelled_by = job->uid; /* if it was, then through its own srun */
    } else if (end.state == STATE_OUT_OF_MEMORY) {
        job->reason = REASON_OUT_OF_MEMORY;
    }
    if (job_is_unsettled(job))
        step_fit_waiting(core, live, now_ms);
    else
        wind_up(core, live, 0, now_ms);
}

/* The first failure is the cause, and what the other nodes report is its effect. */
static void merge_end(struct step_end *all, const struct step_end *end)
{
    if (!all->failure) {
        all->state = end->failure ? end->state : MAX(all->state, end->state);
        all->failure = str_copy(end->failure);
        all->exit = exit_status_worse(all->exit, end->exit);
    }
    all->at_ms = MAX(all->at_ms, end->at_ms);
    usage_add(&all->usage, &end->usage);
}

void job_step_ended_on(struct core *core, struct live_job *live, struct step *step,
                       struct live_node *node, const struct step_end *end, int64_t now_ms)
{
    bool is_broken = end->failure || end->state == STATE_NODE_FAIL;

    verdict_on_step_end(core, node, &step->key, end, now_ms);
    bitmap_clear(&step->live_on, step_index_on(step, node));
    merge_end(&step->end, end);
    if (!bitmap_count(&step->live_on)) {
        step_ended(core, live, step, now_ms);
        core_save_job(core, live);
        return;
    }
    if (is_broken && step->state == STATE_RUNNING && step->key.id != STEP_EPILOG)
        step_stop(core, live, step, 0, now_ms);
    else
        step_save_progress(core, step);
}
