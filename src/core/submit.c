/* New jobs. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "base/str.h"
#include "core/accounts.h"
#include "core/scheduler.h"

static int check_submission(const struct core *core, const struct submission *submission,
                            struct error *err)
{
    const struct job_spec *spec = &submission->spec;
    const char *script = submission->payload.script;
    int64_t max_jobs = core->config.settings.max_jobs;

    if (!script != (spec->kind != JOB_BATCH) || !spec->srun != (spec->kind != JOB_SRUN))
        return error_set(err, EINVAL, "a batch job needs a script, and srun's job its address");
    if (script && strlen(script) > SCRIPT_MAX_BYTES)
        return error_set(err, E2BIG, "the script is larger than %d MiB", SCRIPT_MAX_BYTES >> 20);
    if (record_size(&payload_schema, &submission->payload) > PAYLOAD_MAX_BYTES)
        return error_set(err, E2BIG,
                         "the script, its arguments and the environment are over %d MiB together",
                         PAYLOAD_MAX_BYTES >> 20);
    if (max_jobs &&
        (int64_t)roster_count(core) + MAX(spans_count(&submission->array), 1) > max_jobs)
        return error_set(err, ENOSPC,
                         "Unable to create job record, try again\n"
                         "the cluster would hold more than %" PRId64
                         " jobs, which is its MaxJobCount",
                         max_jobs);
    return 0;
}

/* Retries are rare, and only a job whose token has the same hash is looked at. */
static const struct job *find_first_try(const struct core *core, struct caller caller,
                                        const char *token)
{
    uint32_t hash = roster_hash_token(token);

    roster_each (slot, core) {
        const struct job *job =
            token && slot->token_hash == hash ? &roster_wake(core, slot)->job : NULL;

        if (job && job->uid == caller.uid && str_equal(job->spec.token, token))
            return core_job(core, job_family_id(job), NULL);
    }
    return NULL;
}

static int check_array(const struct core *core, const struct submission *submission,
                       struct error *err)
{
    const struct spans *tasks = &submission->array;
    int64_t size = core->config.settings.max_array_size;

    if (!spans_are_valid(tasks) || (tasks->count && submission->spec.kind != JOB_BATCH))
        return error_set(err, EINVAL, "Invalid job array specification");
    if (spans_next(tasks, size) >= 0)
        return error_set(err, EINVAL,
                         "Invalid job array specification\n"
                         "its indexes have to be below %" PRId64 ", which is MaxArraySize",
                         size);
    return 0;
}

static int check_rank(const struct core *core, struct caller caller, const struct job_spec *spec,
                      struct error *err)
{
    if (core_check_operator(core, caller, NULL) == 0)
        return 0;
    if (spec->nice < 0)
        return error_set(err, EPERM, "Invalid --nice value\nonly an admin can give one below 0");
    if (spec->priority)
        return error_set(err, EPERM, "Access/permission denied\nonly an admin can set a priority");
    return 0;
}

static struct array array_of(int64_t id, struct spans tasks)
{
    const struct span *first = tasks.items, *last = &tasks.items[tasks.count - 1];

    return (struct array){id,
                          tasks,
                          .count = spans_count(&tasks),
                          .min = first->first,
                          .max = last->last,
                          .step = first == last ? first->step : 1};
}

static int64_t add_job(struct core *core, struct job job, struct submission *submission,
                       int64_t now_ms)
{
    core->counts.submitted += MAX(spans_count(&submission->array), 1);
    job.id = ++core->last_job_id;
    job.spec = TAKE(submission->spec);
    if (submission->array.count)
        job.array = array_of(job.id, TAKE(submission->array));
    job.reason = submission->hold ? REASON_HELD_BY_USER : REASON_NONE;
    *vec_push(&core->changes.new_jobs) = (struct new_job){job.id, TAKE(submission->payload)};

    struct live_job *live = core_add_job(core, job);
    priority_set(core, live);
    dependencies_watch(core, live);
    review_job(core, live, now_ms);
    core_save_job(core, live);
    return job.id;
}

/* Leaves in `job` what it is to wait for. */
static int admit(struct core *core, struct caller caller, struct submission *submission,
                 struct job *job, struct error *err)
{
    struct job_spec *spec = &submission->spec;

    if (admit_check_spec(spec, err) < 0 || check_rank(core, caller, spec, err) < 0 ||
        admit_job(core, caller.uid, &caller, spec, err) < 0 ||
        limits_admit(core, caller.uid, spec, MAX(spans_count(&submission->array), 1), NULL, err) <
            0)
        return -1;
    if (spec->deadline_ms && admit_last_start_ms(spec) < MAX(job->submit_ms, spec->begin_ms))
        return error_set(err, EINVAL,
                         "Requested time limit is invalid (missing or exceeds some limit)\n"
                         "the job could not end by its --deadline, even if it started at once");
    return dependencies_admit(core, job, spec->dependency, &job->dependencies, err);
}

int core_submit(struct core *core, struct caller caller, struct submission *submission,
                int64_t now_ms, int64_t *job_id, struct error *err)
{
    const struct job *first_try =
        submission->retry ? find_first_try(core, caller, submission->spec.token) : NULL;
    struct job job = {
        .uid = caller.uid, .gid = caller.gid, .gid_is_hearsay = caller.host, .submit_ms = now_ms};

    if (first_try) {
        *job_id = first_try->id;
        return 0;
    }
    if (check_array(core, submission, err) < 0 || check_submission(core, submission, err) < 0 ||
        admit(core, caller, submission, &job, err) < 0)
        return -1;
    *job_id = add_job(core, job, submission, now_ms);
    return 0;
}

int core_test_submit(struct core *core, struct caller caller, struct submission *submission,
                     int64_t now_ms, struct forecast *forecast, struct error *err)
{
    struct live_job *job = mem_zeroed(sizeof *job);

    job->job = (struct job){.uid = caller.uid, .gid = caller.gid, .submit_ms = now_ms};

    int result =
        check_array(core, submission, err) ?: admit(core, caller, submission, &job->job, err);
    if (result == 0) {
        job->job.spec = TAKE(submission->spec);
        live_job_work_out(core, job);
        job->job.id = core->last_job_id + 1;
        job->ledger = ledger_of(core, caller.uid, &job->job.spec, job->partitions.items[0]);
        priority_refresh(core, now_ms);
        priority_set(core, job);
        plan_up_to(core, job, now_ms);
        *forecast = plan_forecast(core, job, now_ms);
        forecast->job_id = job->job.id;
    }
    live_job_free(job);
    return result;
}
