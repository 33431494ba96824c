/* A job's steps, and what their nodes are told about them. */
#include <errno.h>
#include <inttypes.h>

#include "base/str.h"
#include "core/state.h"
#include "model/outline.h"

enum {
    ROWS_SEARCHED = 1000
};

struct step *step_find(const struct live_job *job, int64_t step_id)
{
    vec_each (step, &job->steps)
        if (step->key.id == step_id)
            return step;
    return NULL;
}

bool step_is_lead(const struct job *job, const struct step *step)
{
    return job->spec.kind != JOB_ALLOCATION && step->key.id == (job_is_batch(job) ? STEP_BATCH : 0);
}

int step_index_on(const struct step *step, const struct live_node *node)
{
    const struct grant *grant = grants_find(&step->grants, node->node.name);
    int index = grant ? (int)(grant - step->grants.items) : -1;

    return grant && bitmap_has(&step->live_on, index) ? index : -1;
}

static struct grants grants_for(const struct grants *grants, const char *node)
{
    struct grants seen = {0};

    vec_each (grant, grants) {
        struct grant outline = {grant->node, grant->tasks, grant->cpus, .mem_mib = grant->mem_mib};

        *vec_push(&seen) = grant_copy(str_equal(grant->node, node) ? grant : &outline);
    }
    return seen;
}

struct job job_as_seen_on(const struct job *job, const char *node)
{
    struct job bare = *job;

    bare.grants = (struct grants){0};

    struct job seen = job_copy(&bare);
    seen.grants = grants_for(&job->grants, node);
    return seen;
}

void step_launch(struct core *core, const struct job *job, const struct step *step,
                 const char *node)
{
    AUTO(grants) of_job = outline_fold(&job->grants), of_step = outline_fold(&step->grants);
    struct job bare_job = *job;
    struct step bare_step = *step;

    bare_job.grants = bare_step.grants = (struct grants){0};
    vec_each (own, &step->grants) {
        if (node && !str_equal(own->node, node))
            continue;

        struct effect *effect = vec_push(&core->effects);
        *effect = (struct effect){EFFECT_LAUNCH, str_copy(own->node), job_copy(&bare_job),
                                  step_copy(&bare_step)};
        effect->job.grants = outline_with(&of_job, grants_find(&job->grants, own->node));
        effect->step.grants = outline_with(&of_step, own);
    }
}

void step_send(struct core *core, const char *node, struct step_signal signal)
{
    *vec_push(&core->effects) = (struct effect){EFFECT_SIGNAL, str_copy(node), .signal = signal};
}

void step_signal_all(struct core *core, const struct step *step, struct step_signal signal)
{
    bitmap_each (index, &step->live_on)
        step_send(core, step->grants.items[index].node, signal);
}

void step_send_terms(struct core *core, const struct live_job *job, const char *node,
                     int64_t now_ms)
{
    int64_t deadline_ms = job_deadline_ms(&job->job);

    vec_each (step, &job->steps) {
        struct step_terms terms = {step->key, deadline_ms ? MAX(deadline_ms - now_ms, 1) : 0,
                                   job->job.state == STATE_SUSPENDED};

        bitmap_each (index, &step->live_on) {
            const char *own = step->grants.items[index].node;

            if (!step_is_hook(&step->key) && (!node || str_equal(node, own)))
                *vec_push(&core->effects) =
                    (struct effect){EFFECT_ADJUST, str_copy(own), .terms = terms};
        }
    }
}

void step_start(struct core *core, struct live_job *job, struct step *step, struct grants grants,
                int64_t now_ms)
{
    state_move(&step->state, STATE_RUNNING);
    step->grants = grants;
    step->start_ms = now_ms;
    for (size_t index = 0; index < grants.count; index++)
        bitmap_set(&step->live_on, (int)index);
    core_save_step(core, step);
    step_launch(core, &job->job, step, NULL);
}

static struct step own_step(const struct job *job, int64_t id)
{
    bool by_srun = id == 0;

    return (struct step){
        .key = {job->id, job->attempt, id},
        .spec = {.name = by_srun ? str_copy(job->spec.name) : step_id_format(id),
                 .demand = by_srun ? demand_copy(&job->spec.demand) : (struct demand){0},
                 .overlap = !by_srun,
                 .srun = by_srun ? str_copy(job->spec.srun) : NULL},
    };
}

static struct grant own_grant(const struct grant *of_job, int64_t id)
{
    struct grant grant = grant_copy(of_job);

    grant.tasks = id == 0 ? grant.tasks : 1;
    if (grant_share(&grant))
        grant.gpus.items->share.parts = GPU_PARTS; /* of its job's share */
    return grant;
}

void step_start_own(struct core *core, struct live_job *live, int64_t id, int64_t now_ms)
{
    const struct job *job = &live->job;
    struct grants grants = {0};

    for (size_t i = 0; i < (id == STEP_BATCH ? 1 : job->grants.count); i++) {
        struct live_node *node = live->nodes.items[i];

        if (id == STEP_EPILOG && (node->given_up || node->strays.count))
            arrears_add(core, node, job);
        else
            *vec_push(&grants) = own_grant(&job->grants.items[i], id);
    }
    if (!grants.count)
        return;

    struct step *step = vec_push(&live->steps);
    *step = own_step(job, id);
    step_start(core, live, step, grants, now_ms);
}

void step_launch_epilog(struct core *core, const struct job *job, const char *node)
{
    AUTO(step) step = own_step(job, STEP_EPILOG);

    *vec_push(&step.grants) = own_grant(grants_find(&job->grants, node), STEP_EPILOG);
    step_launch(core, job, &step, node);
}

static int check_request(const struct live_job *live, struct caller caller,
                         const struct step_spec *spec, struct error *err)
{
    const struct job *job = &live->job;

    if (caller.uid != job->uid)
        return error_set(err, EPERM,
                         "Access/permission denied\nonly a job's owner can run a step in it");
    if (job->state == STATE_PENDING)
        return error_set(err, EBUSY, "Job is pending execution\nwait until it runs");
    if (job->state == STATE_SUSPENDED)
        return error_set(err, EBUSY,
                         "Requested operation is presently disabled\nthe job is suspended");
    if (job->state != STATE_RUNNING)
        return error_set(err, EALREADY,
                         "Slurm job %" PRId64 " has expired\n"
                         "to run in a new job, unset SLURM_JOB_ID and leave out --jobid",
                         job->id);
    if (!spec->name || !spec->srun || record_size(&step_spec_schema, spec) > STEP_SPEC_MAX_BYTES)
        return error_set(
            err, EINVAL,
            "a step needs an srun and a name, and its options must be under %d bytes together",
            STEP_SPEC_MAX_BYTES);
    if (spec->time_limit_min < 0 || spec->time_limit_min > TIME_LIMIT_MAX_MIN)
        return error_set(err, EINVAL,
                         "Requested time limit is invalid (missing or exceeds some limit)");
    if (live->steps.count >= LIVE_STEPS_MAX)
        return error_set(err, ENOSPC,
                         "Step limit reached for this job\nat most %d can run or wait at once",
                         LIVE_STEPS_MAX);
    return 0;
}

int core_add_step(struct core *core, struct caller caller, const struct step_request *request,
                  int64_t now_ms, struct step_key *key, struct error *err)
{
    struct live_job *job = core_find_own_job(core, caller, request->job_id, err);

    if (!job || check_request(job, caller, &request->spec, err) < 0)
        return -1;
    vec_each (step, &job->steps) {
        if (str_equal(step->spec.srun, request->spec.srun)) { /* a retry */
            *key = step->key;
            return 0;
        }
    }
    if (step_fit_check(job, &request->spec, err) < 0)
        return -1;

    *key = (struct step_key){job->job.id, job->job.attempt, job->job.steps_made++};
    struct step *step = vec_push(&job->steps);
    *step = (struct step){.key = *key, .spec = step_spec_copy(&request->spec)};
    step_fit_waiting(core, job, now_ms);
    if (step->state == STATE_PENDING)
        core_save_step(core, step);
    core_save_job(core, job);
    return 0;
}

void step_save_progress(struct core *core, const struct step *step)
{
    struct step_list *rows = &core->changes.steps;

    for (size_t i = rows->count; i > 0 && rows->count - i < ROWS_SEARCHED; i--) {
        struct step *row = &rows->items[i - 1];

        if (step_key_equal(&row->key, &step->key)) {
            record_copy_member(&step_schema, row, step, "live_on");
            record_copy_member(&step_schema, row, step, "end");
            return;
        }
    }
    core_save_step(core, step);
}

void step_finish(struct core *core, struct live_job *job, struct step *step)
{
    state_move(&step->state, step->end.state);
    core_save_step(core, step);
    *vec_push(&core->effects) = (struct effect){EFFECT_STEP_ENDED, .step = TAKE(*step)};
    vec_remove(&job->steps, (size_t)(step - job->steps.items));
}

enum state job_stop_cause(const struct job *job)
{
    if (job->state != STATE_COMPLETING)
        return STATE_CANCELLED;
    if (job->reason == REASON_NODE_DOWN)
        return STATE_NODE_FAIL;
    if (job->preempt_ms && (job->outcome == STATE_PENDING || job->outcome == STATE_PREEMPTED))
        return STATE_PREEMPTED;
    if (job->outcome == STATE_PENDING)
        return STATE_REQUEUED;
    return job->outcome == STATE_TIMEOUT ? STATE_TIMEOUT : STATE_CANCELLED;
}

struct step_signal step_stop_signal(const struct job *job, const struct step *step, int64_t signal)
{
    return (struct step_signal){step->key, signal, .cause = job_stop_cause(job)};
}

void step_stop(struct core *core, struct live_job *job, struct step *step, int64_t signal,
               int64_t now_ms)
{
    if (step->state == STATE_PENDING) {
        step->end = (struct step_end){STATE_CANCELLED, now_ms};
        step_finish(core, job, step);
        return;
    }
    if (step->state == STATE_RUNNING) {
        state_move(&step->state, STATE_COMPLETING);
        core_save_step(core, step);
    }
    step_signal_all(core, step, step_stop_signal(&job->job, step, signal));
}
