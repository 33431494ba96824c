/* When --mail-type calls for a message. */
#include "core/state.h"

static bool wants(const struct job *job, enum mail_event event)
{
    return bitmap_has(&job->spec.mail.events, event);
}

static bool speaks_for_array(const struct live_job *job)
{
    return job->array && !wants(&job->job, MAIL_ARRAY_TASKS);
}

void mail_send(struct core *core, const struct job *job, enum mail_event event)
{
    if (wants(job, event))
        *vec_push(&core->effects) =
            (struct effect){EFFECT_MAIL, .job = job_copy(job), .event = event};
}

void mail_started(struct core *core, const struct live_job *job)
{
    const struct array *array = &job->job.array;

    if (!speaks_for_array(job) || (array->task == array->min && !job->job.attempt))
        mail_send(core, &job->job, MAIL_BEGIN);
}

void mail_ended(struct core *core, const struct live_job *live)
{
    bool for_array = speaks_for_array(live);
    const struct job *job = for_array ? &live->array->leader->job : &live->job;
    bool failed = for_array ? job->array.failures
                            : job->state != STATE_COMPLETED && job->state != STATE_CANCELLED;

    if (job->state == STATE_TIMEOUT)
        mail_send(core, job, MAIL_TIME_LIMIT);
    if (!for_array || array_is_over(live->array))
        mail_send(core, job, failed && wants(job, MAIL_FAIL) ? MAIL_FAIL : MAIL_END);
}

int64_t mail_time_passed(struct core *core, struct live_job *live, int64_t now_ms)
{
    static const struct {
        enum mail_event event;
        int64_t percent;
    } marks[] = {{MAIL_TIME_LIMIT_50, 50}, {MAIL_TIME_LIMIT_80, 80}, {MAIL_TIME_LIMIT_90, 90}};
    struct job *job = &live->job;

    for (size_t i = 0; job_deadline_ms(job) && i < COUNT_OF(marks); i++) {
        int64_t left_ms = job->spec.time_limit_min * 60 * 1000 / 100 * (100 - marks[i].percent);

        if (!wants(job, marks[i].event) || marks[i].percent <= job->mailed_percent)
            continue;
        if (job_deadline_ms(job) - left_ms > now_ms)
            return job_deadline_ms(job) - left_ms;
        job->mailed_percent = marks[i].percent;
        mail_send(core, job, marks[i].event);
        core_save_job(core, live);
    }
    return 0;
}
