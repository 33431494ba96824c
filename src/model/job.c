#include "model/job.h"

#include <inttypes.h>

#include "base/str.h"

static const char *const job_kinds[] = {"batch", "srun", "allocation", NULL};

// clang-format off
SCHEMA(warning,
    FIELD(warning, signal),
    FIELD(warning, before_s),
    FIELD(warning, batch));

SCHEMA(mail,
    FIELD(mail, user),
    FIELD(mail, events));

SCHEMA(job_spec,
    ENUM_FIELD(job_spec, kind, job_kinds),
    FIELD(job_spec, name),
    FIELD(job_spec, partition),
    FIELD(job_spec, comment),
    FIELD(job_spec, account),
    FIELD(job_spec, qos),
    FIELD(job_spec, wckey),
    FIELD(job_spec, reservation),
    RECORD_FIELD(job_spec, demand, demand),
    FIELD(job_spec, time_limit_min),
    FIELD(job_spec, time_min),
    FIELD(job_spec, deadline_ms),
    FIELD(job_spec, begin_ms),
    FIELD(job_spec, nice),
    FIELD(job_spec, priority),
    FIELD(job_spec, dependency),
    FIELD(job_spec, kill_if_unmet),
    FIELD(job_spec, keep_if_unmet),
    FIELD(job_spec, array_limit),
    RECORD_FIELD(job_spec, warning, warning),
    RECORD_FIELD(job_spec, mail, mail),
    FIELD(job_spec, no_requeue),
    FIELD(job_spec, requeue),
    FIELD(job_spec, no_kill),
    FIELD(job_spec, command),
    FIELD(job_spec, work_dir),
    FIELD(job_spec, submit_dir),
    FIELD(job_spec, submit_host),
    FIELD(job_spec, submit_line),
    FIELD(job_spec, stdin_pattern),
    FIELD(job_spec, stdout_pattern),
    FIELD(job_spec, stderr_pattern),
    FIELD(job_spec, append),
    SECRET_FIELD(job_spec, srun),
    SECRET_FIELD(job_spec, token));

SCHEMA(task_rules,
    FIELD(task_rules, cpu_bind),
    FIELD(task_rules, gpu_bind),
    FIELD(task_rules, mem_bind),
    FIELD(task_rules, distribution),
    FIELD(task_rules, preserve_env));

SCHEMA(payload,
    FIELD(payload, script),
    FIELD(payload, args),
    FIELD(payload, env),
    FIELD(payload, umask),
    FIELD(payload, limits),
    FIELD(payload, propagate),
    FIELD(payload, login),
    RECORD_FIELD(payload, rules, task_rules));

SCHEMA(array,
    FIELD(array, id),
    LIST_FIELD(array, waiting, span),
    FIELD(array, task),
    FIELD(array, count),
    FIELD(array, min),
    FIELD(array, max),
    FIELD(array, step),
    RECORD_FIELD(array, worst_exit, exit_status),
    FIELD(array, failures),
    FIELD(array, least_code));

SCHEMA(job,
    FIELD(job, id),
    FIELD(job, uid),
    FIELD(job, gid),
    FIELD(job, gid_is_hearsay),
    RECORD_FIELD(job, spec, job_spec),
    RECORD_FIELD(job, array, array),
    RECORD_FIELD(job, dependencies, dependencies),
    ENUM_FIELD(job, state, state_names),
    ENUM_FIELD(job, outcome, state_names),
    ENUM_FIELD(job, reason, reason_names),
    FIELD(job, priority),
    FIELD(job, least_nodes),
    FIELD(job, attempt),
    FIELD(job, node_failures),
    FIELD(job, short_runs),
    FIELD(job, steps_made),
    FIELD(job, needs_epilog),
    FIELD(job, cancelled_by),
    FIELD(job, submit_ms),
    FIELD(job, eligible_ms),
    FIELD(job, start_ms),
    FIELD(job, end_ms),
    FIELD(job, suspend_ms),
    FIELD(job, paused_ms),
    FIELD(job, mailed_percent),
    FIELD(job, partition),
    FIELD(job, preempt_ms),
    FIELD(job, preempt_requeues),
    FIELD(job, billing),
    FIELD(job, limit_code),
    RECORD_FIELD(job, forecast, forecast),
    LIST_FIELD(job, grants, grant),
    FIELD(job, mem_uncounted),
    RECORD_FIELD(job, exit, exit_status),
    RECORD_FIELD(job, worst_step_exit, exit_status),
    FIELD(job, failure));

SCHEMA(job_filter,
    FIELD(job_filter, ids),
    FIELD(job_filter, uids),
    FIELD(job_filter, names),
    FIELD(job_filter, any_case),
    FIELD(job_filter, partitions),
    FIELD(job_filter, states),
    FIELD(job_filter, since_ms),
    FIELD(job_filter, until_ms));
// clang-format on

void job_filter_prepare(struct job_filter *filter)
{
    ints_sort_unique(&filter->ids);
}

bool job_filter_next_id(const struct job_filter *filter, int64_t *id)
{
    if (!filter->ids.count)
        return !__builtin_add_overflow(*id, 1, id);

    size_t index = vec_search(each, &filter->ids, *each > *id);
    if (index < filter->ids.count)
        *id = filter->ids.items[index];
    return index < filter->ids.count;
}

static bool names_id(const struct job_filter *filter, int64_t id)
{
    int64_t next = id - 1;

    return id && job_filter_next_id(filter, &next) && next == id;
}

static bool names_partition(const struct job_filter *filter, const struct job *job)
{
    AUTO(strv) names = {0};

    strv_split(&names, job_partition(job) ?: "", ",");
    vec_each (name, &names)
        if (strv_contains(&filter->partitions, *name))
            return true;
    return false;
}

bool job_filter_matches(const struct job_filter *filter, const struct job *job)
{
    return (names_id(filter, job->id) || names_id(filter, job->array.id)) &&
           (!filter->uids.count || ints_contain(&filter->uids, job->uid)) &&
           (!filter->names.count || (filter->any_case ? strv_contains_any_case : strv_contains)(
                                        &filter->names, job->spec.name)) &&
           (!filter->partitions.count || names_partition(filter, job)) &&
           (!filter->states.count || bitmap_has(&filter->states, job->state)) &&
           (!job->end_ms || job->end_ms >= filter->since_ms) &&
           (!filter->until_ms || job->submit_ms <= filter->until_ms);
}

bool job_is_batch(const struct job *job)
{
    return job->spec.kind == JOB_BATCH;
}

bool job_is_held(const struct job *job)
{
    return job->state == STATE_PENDING &&
           (job->reason == REASON_HELD_BY_USER || job->reason == REASON_HELD_BY_ADMIN ||
            job->reason == REASON_REQUEUED_HELD);
}

const char *job_partition(const struct job *job)
{
    return job->partition ?: job->spec.partition;
}

const char *job_reason(const struct job *job)
{
    return job->limit_code ?: reason_names[job->reason];
}

int64_t job_first_task(const struct job *job)
{
    return job->array.waiting.count ? job->array.waiting.items[0].first : job->array.task;
}

int64_t job_priority(const struct job *job)
{
    return job_is_held(job) ? 0 : job->priority;
}

int64_t job_deadline_ms(const struct job *job)
{
    if (!job->start_ms || !job->spec.time_limit_min || job->state == STATE_SUSPENDED)
        return 0;
    return job->start_ms + job->paused_ms + job->spec.time_limit_min * 60 * 1000;
}

int64_t job_run_ms(const struct job *job, int64_t now_ms)
{
    int64_t until_ms = job->state == STATE_SUSPENDED ? job->suspend_ms : job->end_ms ?: now_ms;

    return job->start_ms ? MAX(until_ms - job->start_ms - job->paused_ms, 0) : 0;
}

char *job_format_id(const struct job *job)
{
    const struct array *array = &job->array;

    if (!array->id)
        return str_format("%" PRId64, job->id);
    if (!array->waiting.count)
        return str_format("%" PRId64 "_%" PRId64, array->id, array->task);

    AUTO_FREE char *tasks = spans_format(&array->waiting);
    if (!job->spec.array_limit)
        return str_format("%" PRId64 "_[%s]", array->id, tasks);
    return str_format("%" PRId64 "_[%s%%%" PRId64 "]", array->id, tasks, job->spec.array_limit);
}

struct spans job_array_tasks(const struct job *job)
{
    const struct array *array = &job->array;

    return array->id && !array->waiting.count ? spans_of(array->task) : spans_copy(&array->waiting);
}

void job_hide_secrets(struct job *job)
{
    free(TAKE(job->spec.srun));
    free(TAKE(job->spec.token));
}
