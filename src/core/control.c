/* What owners and admins do to jobs: cancel, signal, hold, requeue, suspend and so on. */
#include <errno.h>
#include <inttypes.h>
#include <signal.h>

#include "core/state.h"

#define ALREADY_DONE "Job/step already completing or completed"
#define FINISHED "Job has already finished"
#define DISABLED "Requested operation is presently disabled\n"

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
    vec_each (node, &job->nodes)
        if (!(*node)->connected && !(*node)->given_up)
            return error_set(err, EHOSTUNREACH,
                             "Required node not available (down, drained or reserved)\n"
                             "the agent of %s is not running; `berth up` starts it",
                             (*node)->node.name);
    vec_each (step, &job->steps) {
        bool tasks_only = step->key.id != STEP_BATCH || !request->full;

        if (is_addressed(step, request))
            step_signal_all(core, step,
                            (struct step_signal){step->key, request->signal, tasks_only});
    }
    return 0;
}

static int signal_one(struct core *core, struct caller caller, struct live_job *job,
                      const void *how, int64_t now_ms, struct error *err)
{
    const struct signal_request *request = how;

    if (state_is_final(job->job.state))
        return error_set(err, EALREADY, ALREADY_DONE);

    struct step *step = request->one_step ? step_find(job, request->step_id) : NULL;
    if (request->one_step && (!step || step_is_hook(&step->key)))
        return error_set(err, ENOENT, "Invalid job id specified\nthe job has no such step now");
    if (!asks_to_end(request))
        return pass_signal(core, job, request, err);
    if (step && !step_is_lead(&job->job, step))
        step_stop(core, job, step, SIGKILL, now_ms); /* as in Slurm, with no KillWait */
    else
        job_cancel(core, job, caller.uid, request->signal, now_ms);
    return 0;
}

int core_signal(struct core *core, struct caller caller, const struct signal_request *request,
                int64_t now_ms, struct error *err)
{
    if (request->signal < 0 || request->signal >= NSIG)
        return error_set(err, EINVAL, "there is no signal %" PRId64, request->signal);
    return targets_each(core, caller, &request->job, signal_one, request, now_ms, err);
}

static int release(struct core *core, struct live_job *job, bool admin, int64_t now_ms,
                   struct error *err)
{
    if (job->job.reason == REASON_HELD_BY_ADMIN && !admin)
        return error_set(err, EPERM,
                         "Access/permission denied\nan admin held the job, so only an admin can "
                         "release it");
    if (job_is_held(&job->job)) {
        job->job.reason = REASON_NONE;
        review_job(core, job, now_ms);
        core_save_job(core, job);
    }
    return 0;
}

static int hold(struct core *core, struct live_job *job, bool admin, bool as_user, int64_t now_ms,
                struct error *err)
{
    if (job->job.state != STATE_PENDING)
        return error_set(
            err, EBUSY, "Job is no longer pending execution\nscancel stops a job that has started");
    /* Otherwise an owner could turn an admin's hold into one of their own, and release that. */
    if (!admin && job->job.reason == REASON_HELD_BY_ADMIN)
        return 0;
    queue_remove(core, job);
    job->job.reason = admin && !as_user ? REASON_HELD_BY_ADMIN : REASON_HELD_BY_USER;
    review_job(core, job, now_ms);
    core_save_job(core, job);
    return 0;
}

/* With a `caller`, a job that has ended is held to all that a new one would be. */
static int requeue(struct core *core, const struct caller *caller, struct live_job *job,
                   bool and_hold, int64_t now_ms, struct error *err)
{
    if (!job_is_batch(&job->job))
        return error_set(err, EINVAL, "Only batch jobs are accepted or processed");
    if (job->job.spec.no_requeue)
        return error_set(err, EPERM,
                         DISABLED "the job has --no-requeue, or the cluster JobRequeue=0; "
                                  "`scontrol update job ID Requeue=1` changes that");
    if (job->job.state == STATE_PENDING)
        return error_set(err, EBUSY, "Job is pending execution");

    AUTO(job_spec) spec = job_spec_copy(&job->job.spec);
    if (caller && state_is_final(job->job.state) && admit_again(core, caller, job, &spec, err) < 0)
        return -1;
    job_requeue(core, job, and_hold, now_ms);
    return 0;
}

static int suspend(struct core *core, struct live_job *job, bool wanted, int64_t now_ms,
                   struct error *err)
{
    if (job->job.state == STATE_PENDING)
        return error_set(err, EBUSY, "Job is pending execution");
    if (job->job.state != (wanted ? STATE_RUNNING : STATE_SUSPENDED))
        return error_set(err, EALREADY, wanted ? "Job is not running" : "Job is not suspended");
    if (step_find(job, STEP_PROLOG))
        return error_set(err, EAGAIN, DISABLED "the job's Prolog is still running");
    job_suspend(core, job, wanted, now_ms);
    return 0;
}

static int order_one(struct core *core, struct caller caller, struct live_job *job,
                     const void *order, int64_t now_ms, struct error *err)
{
    enum job_action action = ((const struct job_order *)order)->action;
    bool admin = core_check_operator(core, caller, NULL) == 0;

    if (action == JOB_REQUEUE || action == JOB_REQUEUE_AND_HOLD)
        return requeue(core, admin ? NULL : &caller, job, action == JOB_REQUEUE_AND_HOLD, now_ms,
                       err);
    if (state_is_final(job->job.state))
        return error_set(err, EALREADY, FINISHED);
    if (action == JOB_RELEASE)
        return release(core, job, admin, now_ms, err);
    if (action == JOB_HOLD || action == JOB_HOLD_AS_USER)
        return hold(core, job, admin, action == JOB_HOLD_AS_USER, now_ms, err);
    if (!admin)
        return error_set(err, EPERM,
                         "Access/permission denied\nonly an admin can suspend or resume a job");
    return suspend(core, job, action == JOB_SUSPEND, now_ms, err);
}

int core_order_job(struct core *core, struct caller caller, const struct job_order *order,
                   int64_t now_ms, struct error *err)
{
    bool of_hold = order->action == JOB_HOLD || order->action == JOB_HOLD_AS_USER ||
                   order->action == JOB_RELEASE;

    if (of_hold && targets_check_owner(core, caller, &order->job, err) < 0)
        return -1;
    return targets_each(core, caller, &order->job, order_one, order, now_ms, err);
}

int core_finish_job(struct core *core, struct caller caller, const struct job_finish *finish,
                    int64_t now_ms, struct error *err)
{
    struct live_job *job = core_find_own_job(core, caller, finish->job_id, err);

    if (!job)
        return -1;
    if (job->job.spec.kind != JOB_ALLOCATION)
        return error_set(err, EINVAL, "only salloc's jobs are released; scancel ends others");
    if (job->job.state == STATE_PENDING) {
        job_cancel(core, job, caller.uid, 0, now_ms);
        return 0;
    }
    if (!job_is_unsettled(&job->job))
        return error_set(err, EALREADY, ALREADY_DONE);
    if ((uint64_t)finish->exit.code > UINT8_MAX || (uint64_t)finish->exit.signal >= NSIG)
        return error_set(err, EINVAL, "no process could have ended with that status");
    job->job.exit = finish->exit;
    job_end(core, job, exit_status_for_shell(finish->exit) ? STATE_FAILED : STATE_COMPLETED,
            now_ms);
    return 0;
}
