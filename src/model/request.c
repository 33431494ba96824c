#include "model/request.h"

// clang-format off
SCHEMA(submission,
    RECORD_FIELD(submission, spec, job_spec),
    RECORD_FIELD(submission, payload, payload),
    FIELD(submission, hold),
    FIELD(submission, retry));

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
// clang-format on
