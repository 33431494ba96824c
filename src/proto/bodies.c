#include "proto/bodies.h"

// clang-format off
SCHEMA(nothing,
    FIELD(nothing, unused));

SCHEMA(refusal,
    FIELD(refusal, code),
    FIELD(refusal, text));

SCHEMA(wait_request,
    FIELD(wait_request, job_id),
    FIELD(wait_request, step_id),
    FIELD(wait_request, owner));

SCHEMA(config_report,
    FIELD(config_report, listing),
    FIELD(config_report, warnings));

SCHEMA(join,
    FIELD(join, protocol),
    FIELD(join, name));

SCHEMA(hello,
    RECORD_FIELD(hello, node, node),
    LIST_FIELD(hello, steps, step_report));

SCHEMA(launch,
    RECORD_FIELD(launch, job, job),
    RECORD_FIELD(launch, step, step),
    RECORD_FIELD(launch, payload, payload));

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
