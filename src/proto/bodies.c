#include "proto/bodies.h"

// clang-format off
SCHEMA(nothing,
    FIELD(nothing, unused));

SCHEMA(refusal,
    FIELD(refusal, code),
    FIELD(refusal, text));

SCHEMA(submission,
    RECORD_FIELD(submission, spec, job_spec),
    RECORD_FIELD(submission, payload, payload),
    FIELD(submission, hold),
    FIELD(submission, retry));

SCHEMA(wait_request,
    FIELD(wait_request, job_id),
    FIELD(wait_request, step_id),
    FIELD(wait_request, owner));

SCHEMA(step_request,
    FIELD(step_request, job_id),
    RECORD_FIELD(step_request, spec, step_spec));

SCHEMA(signal_request,
    FIELD(signal_request, job_id),
    FIELD(signal_request, one_step),
    FIELD(signal_request, step_id),
    FIELD(signal_request, signal),
    FIELD(signal_request, batch),
    FIELD(signal_request, full));

SCHEMA(hold_request,
    FIELD(hold_request, job_id),
    FIELD(hold_request, release),
    FIELD(hold_request, as_user));

SCHEMA(job_query,
    RECORD_FIELD(job_query, filter, job_filter),
    FIELD(job_query, with_steps),
    FIELD(job_query, after_id));

SCHEMA(step_report,
    RECORD_FIELD(step_report, key, step_key),
    RECORD_FIELD(step_report, end, step_end));

SCHEMA(hello,
    FIELD(hello, protocol),
    RECORD_FIELD(hello, node, node),
    LIST_FIELD(hello, steps, step_report));

SCHEMA(launch,
    RECORD_FIELD(launch, job, job),
    RECORD_FIELD(launch, step, step),
    RECORD_FIELD(launch, payload, payload),
    FIELD(launch, cluster),
    FIELD(launch, kill_wait_ms));

SCHEMA(step_signal,
    RECORD_FIELD(step_signal, key, step_key),
    FIELD(step_signal, signal),
    FIELD(step_signal, tasks_only),
    ENUM_FIELD(step_signal, cause, state_names));

SCHEMA(step_ready,
    RECORD_FIELD(step_ready, job, job),
    RECORD_FIELD(step_ready, step, step),
    FIELD(step_ready, user));

SCHEMA(run_request,
    RECORD_FIELD(run_request, payload, payload),
    FIELD(run_request, work_dir));

SCHEMA(task_report,
    FIELD(task_report, task),
    RECORD_FIELD(task_report, exit, exit_status));

SCHEMA(notice,
    FIELD(notice, text));
// clang-format on
