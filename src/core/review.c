/* Looking at a job again, because another job has changed or a time has come. */
#include <inttypes.h>

#include "base/heap.h"
#include "base/str.h"
#include "core/state.h"

enum {
    REVIEWS_PER_SLICE = 2000
};

static bool gives_up(const struct core *core, const struct job_spec *spec)
{
    return spec->kill_if_unmet || (core->config.settings.kill_unmet_jobs && !spec->keep_if_unmet);
}

static void review_pending(struct core *core, struct live_job *live, int64_t now_ms)
{
    struct job *job = &live->job;
    enum reason unmet = dependencies_review(core, live, now_ms), before = job->reason;
    bool is_early = job->spec.begin_ms > now_ms, held = job_is_held(job);
    enum reason obstacle = held ? before : unmet ?: is_early ? REASON_BEGIN_TIME : REASON_NONE;
    int64_t eligible_ms = job->eligible_ms, last_start_ms = admit_last_start_ms(&job->spec);

    if (last_start_ms && last_start_ms < now_ms) {
        job_end(core, live, STATE_DEADLINE, now_ms);
        return;
    }
    if (obstacle)
        queue_remove(core, live);
    if (obstacle == REASON_BEGIN_TIME || last_start_ms)
        review_at(core, live,
                  sooner(is_early ? job->spec.begin_ms : 0, last_start_ms ? last_start_ms + 1 : 0));
    if (held || unmet)
        job->eligible_ms = 0;
    else if (is_early)
        job->eligible_ms = job->spec.begin_ms;
    else if (!eligible_ms || eligible_ms > now_ms)
        job->eligible_ms = now_ms;
    if (obstacle)
        job->reason = obstacle;
    else if (!live->class)
        queue_add(core, live, now_ms);
    if (job->eligible_ms != eligible_ms || (obstacle && obstacle != before))
        core_save_job(core, live);

    if (obstacle == REASON_DEPENDENCY_NEVER && before != obstacle)
        mail_send(core, job, MAIL_INVALID_DEPEND);
    if (obstacle == REASON_DEPENDENCY_NEVER && gives_up(core, &job->spec)) {
        str_set(&job->failure, "its dependency can never be met");
        job_cancel(core, live, 0, 0, now_ms);
    }
}

/* Supervisors keep the limit of other jobs, but an allocation may have none at work. */
static void review_running(struct core *core, struct live_job *live, int64_t now_ms)
{
    const struct job *job = &live->job;
    int64_t deadline_ms = job->spec.kind == JOB_ALLOCATION ? job_deadline_ms(job) : 0;
    int64_t exempt_ms = core->config.settings.policy.preempt_exempt_ms;
    int64_t next_ms =
        sooner(sooner(deadline_ms, job->preempt_ms), mail_time_passed(core, live, now_ms));

    if (exempt_ms && job->start_ms + exempt_ms > now_ms)
        next_ms = sooner(next_ms, job->start_ms + exempt_ms);
    else if (exempt_ms)
        core->walk_is_stale = true;
    if (job->preempt_ms && job->preempt_ms <= now_ms)
        job_preempt(core, live, now_ms);
    else if (deadline_ms && deadline_ms <= now_ms)
        job_end(core, live, STATE_TIMEOUT, now_ms);
    else if (next_ms)
        review_at(core, live, next_ms);
}

void review_job(struct core *core, struct live_job *job, int64_t now_ms)
{
    if (job->job.state == STATE_PENDING)
        review_pending(core, job, now_ms);
    else if (job_is_unsettled(&job->job))
        review_running(core, job, now_ms);
}

void review_soon(struct core *core, const struct live_job *job)
{
    review_soon_id(core, job->job.id);
}

void review_soon_id(struct core *core, int64_t id)
{
    *vec_push(&core->to_review) = id;
}

static int compare_alarms(const void *first, const void *second)
{
    const struct alarm *a = first, *b = second;

    return COMPARE(a->due_ms, b->due_ms) ?: COMPARE(a->job_id, b->job_id);
}

static const struct heap_rules by_time = {sizeof(struct alarm), compare_alarms};

void review_at(struct core *core, struct live_job *job, int64_t due_ms)
{
    if (job->alarm_ms != due_ms)
        heap_add(&core->alarms, &by_time, &(struct alarm){due_ms, job->job.id});
    job->alarm_ms = due_ms;
}

static bool is_alarm_due(const struct core *core, int64_t now_ms)
{
    return core->alarms.count && core->alarms.items->due_ms <= now_ms;
}

/* Should the clock be set back, the same time may need an alarm again. */
static void ring_first_alarm(struct core *core)
{
    struct alarm alarm = *core->alarms.items;
    struct live_job *job = core_find_job(core, alarm.job_id, NULL);

    heap_remove(&core->alarms, &by_time, 0);
    if (job && job->alarm_ms == alarm.due_ms)
        job->alarm_ms = 0;
    review_soon_id(core, alarm.job_id);
}

bool review_due(struct core *core, int64_t now_ms)
{
    struct ints *ids = &core->to_review;

    if (core->is_halted) {
        ints_done(ids);
        return false;
    }
    while (ids->count - core->reviewed < REVIEWS_PER_SLICE && is_alarm_due(core, now_ms))
        ring_first_alarm(core);
    for (int done = 0; core->reviewed < ids->count && done < REVIEWS_PER_SLICE; done++) {
        struct live_job *job = core_find_job(core, ids->items[core->reviewed++], NULL);

        if (job)
            review_job(core, job, now_ms); /* which may add more */
    }
    if (core->reviewed == ids->count) {
        ints_done(ids);
        core->reviewed = 0;
    }
    return ids->count || is_alarm_due(core, now_ms);
}
