#include "supervisor/timers.h"

enum {
    MINUTE_MS = 60 * 1000,
    SET_UP_MS = 30 * 1000, /* for a program to install its handler */
    JITTER_MS = 5 * 1000,  /* between two tellings of the same limit */
};

int64_t timers_sooner(int64_t a_ms, int64_t b_ms)
{
    return a_ms && b_ms ? MIN(a_ms, b_ms) : a_ms ?: b_ms;
}

static int64_t steady_of(int64_t at_ms, int64_t now_ms, int64_t wall_ms)
{
    return at_ms ? now_ms + MAX(at_ms - wall_ms, 1) : 0;
}

struct timers timers_start(const struct launch *launch, int64_t now_ms, int64_t wall_ms)
{
    const struct job *job = &launch->job;
    const struct step *step = &launch->step;
    const struct warning *warning = &job->spec.warning;
    bool is_batch = step->key.id == STEP_BATCH;
    bool leads = is_batch || (job->spec.kind == JOB_SRUN && step->key.id == 0);
    struct timers timers = {
        .job_end_ms = steady_of(job_deadline_ms(job), now_ms, wall_ms),
        .suspended_ms = job->state == STATE_SUSPENDED ? now_ms : 0,
        .warns = warning->signal && warning->batch == is_batch,
        .notice_ms = warning->before_s * 1000,
    };

    if (step->spec.time_limit_min)
        timers.own_end_ms =
            steady_of(step->start_ms + step->spec.time_limit_min * MINUTE_MS, now_ms, wall_ms);
    if (timers.job_end_ms && timers.notice_ms >= job->spec.time_limit_min * MINUTE_MS)
        timers.not_before_ms = now_ms + job->start_ms + SET_UP_MS - wall_ms;
    /* A job is warned once, so a step that starts afterwards is left to do its clearing up. */
    timers.has_warned =
        !leads && timers_warning_ms(&timers) && timers_warning_ms(&timers) <= now_ms;
    return timers;
}

void timers_adjust(struct timers *timers, const struct step_terms *terms, int64_t now_ms)
{
    if (timers->suspended_ms && timers->own_end_ms)
        timers->own_end_ms += now_ms - timers->suspended_ms;
    timers->suspended_ms = terms->suspended ? now_ms : 0;
    timers->job_end_ms = terms->left_ms ? now_ms + terms->left_ms : 0;
    if (!terms->suspended && (!terms->left_ms || terms->left_ms > timers->notice_ms + JITTER_MS))
        timers->has_warned = false;
}

int64_t timers_limit_ms(const struct timers *timers)
{
    return timers->suspended_ms ? 0 : timers_sooner(timers->job_end_ms, timers->own_end_ms);
}

int64_t timers_warning_ms(const struct timers *timers)
{
    if (!timers->warns || timers->has_warned || timers->suspended_ms || !timers->job_end_ms)
        return 0;
    return MAX(MAX(timers->job_end_ms - timers->notice_ms, timers->not_before_ms), 1);
}
