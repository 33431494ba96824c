/* New jobs. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "base/str.h"
#include "core/state.h"

/*
 * The longest that a name, path or other text in a spec may be. Every user's squeue is sent them.
 */
enum {
    TEXT_MAX_BYTES = 8192
};

static int check_texts(const struct schema *schema, const void *record, struct error *err)
{
    schema_each (field, schema) {
        void *value = field_in(field, record);

        if (field->type == FIELD_RECORD && check_texts(field->schema, value, err) < 0)
            return -1;
        if (field->type == FIELD_STRING && strlen(*(char **)value ?: "") > TEXT_MAX_BYTES)
            return error_set(err, E2BIG,
                             "Pathname of a file, directory or other parameter too long\n"
                             "the job's %s is over the limit of %d bytes",
                             field->name, TEXT_MAX_BYTES);
    }
    return 0;
}

static int check_spec(const struct core *core, const struct submission *submission,
                      struct error *err)
{
    const struct job_spec *spec = &submission->spec;
    const char *script = submission->payload.script;
    int64_t max_jobs = core->config.settings.max_jobs;

    if (check_texts(&job_spec_schema, spec, err) < 0)
        return -1;
    if (!spec->name || !spec->work_dir || *spec->work_dir != '/' || !script == !spec->srun)
        return error_set(err, EINVAL, "a job needs a name, a directory, and a script or an srun");
    if (script && strlen(script) > SCRIPT_MAX_BYTES)
        return error_set(err, E2BIG, "the script is larger than %d MiB", SCRIPT_MAX_BYTES >> 20);
    if (record_size(&payload_schema, &submission->payload) > PAYLOAD_MAX_BYTES)
        return error_set(err, E2BIG,
                         "the script, its arguments and the environment are over %d MiB together",
                         PAYLOAD_MAX_BYTES >> 20);
    if (spec->time_limit_min < TIME_LIMIT_NONE || spec->time_limit_min > TIME_LIMIT_MAX_MIN)
        return error_set(err, EINVAL,
                         "Requested time limit is invalid (missing or exceeds some limit)");
    if (max_jobs && (int64_t)core->jobs.count >= max_jobs)
        return error_set(err, ENOSPC,
                         "Unable to create job record, try again\n"
                         "the cluster holds %" PRId64 " jobs, which is its MaxJobCount",
                         max_jobs);
    return 0;
}

/* Retries are rare, and their jobs recent. */
static const struct job *find_first_try(const struct core *core, struct caller caller,
                                        const char *token)
{
    for (size_t i = core->jobs.count; token && i > 0; i--) {
        const struct job *job = &core->jobs.items[i - 1]->job;

        if (job->uid == caller.uid && str_equal(job->spec.token, token))
            return job;
    }
    return NULL;
}

static int64_t add_job(struct core *core, struct caller caller, struct submission *submission,
                       struct need need, int64_t now_ms)
{
    struct live_job *job = mem_zeroed(sizeof *job);

    job->need = need;
    job->job = (struct job){
        .id = ++core->last_job_id,
        .uid = caller.uid,
        .gid = caller.gid,
        .spec = TAKE(submission->spec),
        .reason = submission->hold ? REASON_HELD_BY_USER : REASON_NONE,
        .submit_ms = now_ms,
        .eligible_ms = submission->hold ? 0 : now_ms,
    };
    job->partition = partition_find(core, job->job.spec.partition);
    *vec_push(&core->jobs) = job;
    if (!submission->hold)
        queue_add(core, job);
    core_save_job(core, job);
    *vec_push(&core->changes.new_jobs) = (struct new_job){job->job.id, TAKE(submission->payload)};
    return job->job.id;
}

int core_submit(struct core *core, struct caller caller, struct submission *submission,
                int64_t now_ms, int64_t *job_id, struct error *err)
{
    const struct job *first_try =
        submission->retry ? find_first_try(core, caller, submission->spec.token) : NULL;
    AUTO(need) need = {0};

    if (first_try) {
        *job_id = first_try->id;
        return 0;
    }
    if (check_spec(core, submission, err) < 0 ||
        admit_job(core, caller, &submission->spec, &need, err) < 0)
        return -1;
    *job_id = add_job(core, caller, submission, TAKE(need), now_ms);
    return 0;
}
