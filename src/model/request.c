#include "model/request.h"

static const char *const node_changes[] = {"as_is", "drain", "down", "undrain", "resume", NULL};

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
    RECORD_FIELD(job_query, from, page_mark));

SCHEMA(node_update,
    FIELD(node_update, nodes),
    FIELD(node_update, gpu),
    ENUM_FIELD(node_update, change, node_changes),
    FIELD(node_update, reason),
    FIELD(node_update, sets_features),
    FIELD(node_update, features),
    FIELD(node_update, sets_weight),
    FIELD(node_update, weight),
    FIELD(node_update, sets_gres),
    LIST_FIELD(node_update, gres, gres_spec));
// clang-format on
