#include "backup/caution.h"

#include "base/str.h"

enum {
    SKIPPED_JOB_IDS = 1000 * 1000,
    SKIPPED_STEP_IDS = 100 * 1000,
};

static void hold(struct job *job)
{
    if (!job_is_held(job))
        job->reason = REASON_HELD_BY_USER;
    job->eligible_ms = 0;
    str_set(&job->failure, "the state was restored from a backup, and the job may have run or been "
                           "cancelled since that was made");
}

/* It may well be running still, and then goes on. */
static void keep_from_rerunning(struct job *job)
{
    job->spec.no_requeue = true;
    job->steps_made += SKIPPED_STEP_IDS;
    if (job->state == STATE_COMPLETING && job->outcome == STATE_PENDING)
        job->reason = REASON_REQUEUED_HELD;
}

struct changes caution_changes(struct snapshot *snapshot, int64_t last_job_id, int64_t now_ms)
{
    struct changes changes = {
        .restoration = {now_ms, MAX(last_job_id, snapshot->last_job_id) + SKIPPED_JOB_IDS}};

    vec_each (parcel, &snapshot->jobs) {
        AUTO(job) job = {0};

        parcel_unpack(TAKE(*parcel), &job);
        if (state_is_final(job.state))
            continue;
        (job.state == STATE_PENDING ? hold : keep_from_rerunning)(&job);
        *vec_push(&changes.jobs) = TAKE(job);
    }
    vec_each (token, &snapshot->registry.tokens) {
        token->ended_ms = token->ended_ms ?: now_ms;
        *vec_push(&changes.registry.tokens) = TAKE(*token);
    }
    return changes;
}
