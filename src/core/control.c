/* What owners and admins do to jobs: cancel, signal, hold and release. */
#include <errno.h>
#include <inttypes.h>
#include <signal.h>

#include "core/state.h"

#define ALREADY_DONE "Job/step already completing or completed"

static bool asks_to_end(const struct signal_request *request)
{
    return request->signal == 0 ||
           (request->signal == SIGKILL && !request->batch && !request->full);
}

/* As in Slurm: a signal goes to every step but the batch shell, unless the request says so. */
static bool is_addressed(const struct step *step, const struct signal_request *request)
{
    if (step->state == STATE_PENDING || step_is_hook(&step->key))
        return false;
    if (request->one_step)
        return step->key.id == request->step_id;
    return request->full || request->batch == (step->key.id == STEP_BATCH);
}

static int pass_signal(struct core *core, const struct live_job *job,
                       const struct signal_request *request, struct error *err)
{
    if (job->job.state == STATE_PENDING)
        return error_set(err, EBUSY, "Job is pending execution\nit has no process to signal yet");
    if (!job->node->connected)
        return error_set(err, EHOSTUNREACH,
                         "Required node not available (down, drained or reserved)\n"
                         "the agent of %s is not running; `berth up` starts it",
                         job->node->node.name);
    vec_each (step, &job->steps) {
        bool tasks_only = step->key.id != STEP_BATCH || !request->full;

        if (is_addressed(step, request))
            step_send(core, job->node,
                      (struct step_signal){step->key, request->signal, tasks_only});
    }
    return 0;
}

int core_signal(struct core *core, struct caller caller, const struct signal_request *request,
                int64_t now_ms, struct error *err)
{
    struct live_job *job = core_find_own_job(core, caller, request->job_id, err);

    if (!job)
        return -1;
    if (request->signal < 0 || request->signal >= NSIG)
        return error_set(err, EINVAL, "there is no signal %" PRId64, request->signal);
    if (state_is_final(job->job.state))
        return error_set(err, EALREADY, ALREADY_DONE);

    struct step *step = request->one_step ? step_find(job, request->step_id) : NULL;
    if (request->one_step && (!step || step_is_hook(&step->key)))
        return error_set(err, ENOENT, "Invalid job id specified\nthe job has no such step now");
    if (!asks_to_end(request))
        return pass_signal(core, job, request, err);
    if (step && !step_is_lead(&job->job, step))
        step_stop(core, job, step, request->signal, now_ms);
    else
        job_cancel(core, job, caller.uid, request->signal, now_ms);
    return 0;
}

static int release(struct core *core, struct caller caller, struct live_job *job, int64_t now_ms,
                   struct error *err)
{
    if (job->job.reason == REASON_HELD_BY_ADMIN && core_check_admin(core, caller, NULL) < 0)
        return error_set(err, EPERM,
                         "Access/permission denied\nan admin held the job, so only an admin can "
                         "release it");
    if (job_is_held(&job->job)) {
        job->job.eligible_ms = now_ms;
        queue_add(core, job);
        core_save_job(core, job);
    }
    return 0;
}

static void hold(struct core *core, struct live_job *job, bool by_admin)
{
    if (!job_is_held(&job->job))
        queue_remove(core, job);
    job->job.reason = by_admin ? REASON_HELD_BY_ADMIN : REASON_HELD_BY_USER;
    job->job.eligible_ms = 0;
    core_save_job(core, job);
}

int core_hold(struct core *core, struct caller caller, const struct hold_request *request,
              int64_t now_ms, struct error *err)
{
    struct live_job *job = core_find_own_job(core, caller, request->job_id, err);
    bool admin = core_check_admin(core, caller, NULL) == 0;

    if (!job)
        return -1;
    if (state_is_final(job->job.state))
        return error_set(err, EALREADY, "Job has already finished");
    if (request->release)
        return release(core, caller, job, now_ms, err);
    if (job->job.state != STATE_PENDING)
        return error_set(
            err, EBUSY, "Job is no longer pending execution\nscancel stops a job that has started");
    /* Otherwise an owner could turn an admin's hold into one of their own, and release that. */
    if (admin || job->job.reason != REASON_HELD_BY_ADMIN)
        hold(core, job, admin && !request->as_user);
    return 0;
}
