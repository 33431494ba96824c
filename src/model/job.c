#include "model/job.h"

// clang-format off
SCHEMA(job_spec,
    FIELD(job_spec, name),
    FIELD(job_spec, partition),
    FIELD(job_spec, comment),
    RECORD_FIELD(job_spec, demand, demand),
    FIELD(job_spec, time_limit_min),
    FIELD(job_spec, no_requeue),
    FIELD(job_spec, requeue),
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
    FIELD(job, steps_made),
    FIELD(job, needs_epilog),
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
// clang-format on

static int compare_ids(const void *a, const void *b)
{
    int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;

    return (first > second) - (first < second);
}

void job_filter_prepare(struct job_filter *filter)
{
    if (filter->ids.count)
        qsort(filter->ids.items, filter->ids.count, sizeof(int64_t), compare_ids);
}

bool job_filter_next_id(const struct job_filter *filter, int64_t *id)
{
    size_t low = 0, high = filter->ids.count;

    if (!filter->ids.count)
        return !__builtin_add_overflow(*id, 1, id);
    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (filter->ids.items[middle] <= *id)
            low = middle + 1;
        else
            high = middle;
    }
    if (low < filter->ids.count)
        *id = filter->ids.items[low];
    return low < filter->ids.count;
}

bool job_filter_matches(const struct job_filter *filter, const struct job *job)
{
    int64_t next_id = job->id - 1;

    return job_filter_next_id(filter, &next_id) && next_id == job->id &&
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
    return job->state == STATE_PENDING &&
           (job->reason == REASON_HELD_BY_USER || job->reason == REASON_HELD_BY_ADMIN);
}

int64_t job_deadline_ms(const struct job *job)
{
    if (!job->start_ms || !job->spec.time_limit_min)
        return 0;
    return job->start_ms + job->spec.time_limit_min * 60 * 1000;
}
