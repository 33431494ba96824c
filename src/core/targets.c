/* The records that a request names: a job, a whole array, or some of its tasks. */
#include <errno.h>
#include <inttypes.h>

#include "core/state.h"

static struct live_jobs find_targets(struct core *core, struct live_job *job,
                                     const struct spans *tasks)
{
    struct live_jobs targets = {0};

    if (!job->array || job->array->leader != job) {
        if (!tasks->count)
            *vec_push(&targets) = job;
        return targets;
    }

    int64_t last_id = core->last_job_id; /* records are added on the way */
    for (struct live_job *record = job; record && record->job.id <= last_id;
         record = TAILQ_NEXT(record, array_link)) {
        struct live_job *target = tasks->count ? array_split(core, record, tasks) : record;

        if (target)
            *vec_push(&targets) = target;
        if (target && target != record) {
            dependencies_watch(core, target);
            review_soon(core, target);
        }
    }
    return targets;
}

int targets_check_owner(const struct core *core, struct caller caller, const struct job_ref *ref,
                        struct error *err)
{
    AUTO(error) refusal = {0};

    if (!core_find_own_job(core, caller, ref->id, &refusal) && refusal.code == EPERM)
        return error_set(err, EPERM, "Invalid user id%s", strchrnul(refusal.text, '\n'));
    return 0;
}

int targets_each(struct core *core, struct caller caller, const struct job_ref *ref, target_fn *act,
                 const void *request, int64_t now_ms, struct error *err)
{
    struct live_job *job = core_find_own_job(core, caller, ref->id, err);
    AUTO(error) refusal = {0};
    bool worked = false;

    if (!job)
        return -1;
    if (!spans_are_valid(&ref->tasks))
        return error_set(err, EINVAL, "Invalid job array specification");

    struct live_jobs targets = find_targets(core, job, &ref->tasks);
    vec_each (target, &targets) {
        /* That a task has ended is the least telling reason. */
        bool is_known = refusal.text && refusal.code != EALREADY;

        worked |= act(core, caller, *target, request, now_ms, is_known ? NULL : &refusal) == 0;
    }
    vec_free(&targets);
    if (worked)
        return 0;
    if (refusal.text)
        return error_set(err, refusal.code, "%s", refusal.text);
    return error_set(err, ENOENT, "Invalid job id specified\njob %" PRId64 " has no such task now",
                     ref->id);
}
