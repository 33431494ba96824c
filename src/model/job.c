#include "model/job.h"

// clang-format off
SCHEMA(job_spec,
    FIELD(job_spec, name),
    FIELD(job_spec, partition),
    FIELD(job_spec, comment),
    RECORD_FIELD(job_spec, demand, demand),
    FIELD(job_spec, time_limit_min),
    FIELD(job_spec, no_requeue),
    FIELD(job_spec, command),
    FIELD(job_spec, work_dir),
    FIELD(job_spec, submit_dir),
    FIELD(job_spec, submit_host),
    FIELD(job_spec, stdin_pattern),
    FIELD(job_spec, stdout_pattern),
    FIELD(job_spec, stderr_pattern),
    FIELD(job_spec, append),
    FIELD(job_spec, srun),
    FIELD(job_spec, token));

SCHEMA(payload,
    FIELD(payload, script),
    FIELD(payload, args),
    FIELD(payload, env),
    FIELD(payload, umask),
    FIELD(payload, limits));

SCHEMA(job,
    FIELD(job, id),
    FIELD(job, uid),
    FIELD(job, gid),
    RECORD_FIELD(job, spec, job_spec),
    ENUM_FIELD(job, state, state_names),
    ENUM_FIELD(job, outcome, state_names),
    ENUM_FIELD(job, reason, reason_names),
    FIELD(job, attempt),
    FIELD(job, cancelled_by),
    FIELD(job, submit_ms),
    FIELD(job, eligible_ms),
    FIELD(job, start_ms),
    FIELD(job, end_ms),
    RECORD_FIELD(job, grant, grant),
    RECORD_FIELD(job, exit, exit_status),
    FIELD(job, failure));

SCHEMA(job_filter,
    FIELD(job_filter, ids),
    FIELD(job_filter, uids),
    FIELD(job_filter, names),
    FIELD(job_filter, partitions),
    FIELD(job_filter, states),
    FIELD(job_filter, since_ms),
    FIELD(job_filter, until_ms));

SCHEMA(job_page,
    LIST_FIELD(job_page, jobs, job),
    LIST_FIELD(job_page, steps, step),
    FIELD(job_page, next_after));
// clang-format on

bool job_filter_matches(const struct job_filter *filter, const struct job *job)
{
    return (!filter->ids.count || ints_contain(&filter->ids, job->id)) &&
           (!filter->uids.count || ints_contain(&filter->uids, job->uid)) &&
           (!filter->names.count || strv_contains(&filter->names, job->spec.name)) &&
           (!filter->partitions.count || strv_contains(&filter->partitions, job->spec.partition)) &&
           (!filter->states.count || bitmap_has(&filter->states, job->state)) &&
           (!job->end_ms || job->end_ms >= filter->since_ms) &&
           (!filter->until_ms || job->submit_ms <= filter->until_ms);
}

bool job_is_batch(const struct job *job)
{
    return !job->spec.srun;
}

bool job_is_held(const struct job *job)
{
    return job->reason == REASON_HELD_BY_USER || job->reason == REASON_HELD_BY_ADMIN;
}

int64_t job_deadline_ms(const struct job *job)
{
    if (!job->start_ms || !job->spec.time_limit_min)
        return 0;
    return job->start_ms + job->spec.time_limit_min * 60 * 1000;
}
