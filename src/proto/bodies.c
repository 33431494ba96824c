#include "proto/bodies.h"

// clang-format off
SCHEMA(nothing,
    FIELD(nothing, unused));

SCHEMA(refusal,
    FIELD(refusal, code),
    FIELD(refusal, text));

SCHEMA(wrapping,
    BULK_FIELD(wrapping, request));

SCHEMA(wait_request,
    FIELD(wait_request, job_id),
    FIELD(wait_request, step_id),
    FIELD(wait_request, for_start),
    FIELD(wait_request, owner));

SCHEMA(node_usage,
    RECORD_FIELD(node_usage, key, step_key),
    FIELD(node_usage, node),
    RECORD_FIELD(node_usage, usage, usage),
    FIELD(node_usage, pids));

SCHEMA(step_usage,
    LIST_FIELD(step_usage, nodes, node_usage),
    FIELD(step_usage, silent));

SCHEMA(config_report,
    FIELD(config_report, listing),
    FIELD(config_report, warnings));

SCHEMA(join,
    FIELD(join, protocol),
    FIELD(join, name),
    FIELD(join, born_ms),
    FIELD(join, key));

SCHEMA(host_files,
    FIELD(host_files, conf),
    FIELD(host_files, address));

SCHEMA(visitor,
    FIELD(visitor, connection),
    FIELD(visitor, uid),
    FIELD(visitor, gid),
    FIELD(visitor, groups));

SCHEMA(token_request,
    ENUM_FIELD(token_request, role, role_names),
    FIELD(token_request, names),
    FIELD(token_request, life_ms),
    FIELD(token_request, max_uses),
    FIELD(token_request, host));

SCHEMA(name_list,
    FIELD(name_list, names));

SCHEMA(hello,
    RECORD_FIELD(hello, node, node),
    LIST_FIELD(hello, steps, step_report));

SCHEMA(launch,
    FIELD(launch, node),
    RECORD_FIELD(launch, job, job),
    RECORD_FIELD(launch, step, step),
    RECORD_FIELD(launch, payload, payload),
    FIELD(launch, sent_ms));
// clang-format on

const struct grant *launch_job_grant(const struct launch *launch)
{
    return grants_find(&launch->job.grants, launch->node);
}

const struct grant *launch_step_grant(const struct launch *launch)
{
    return grants_find(&launch->step.grants, launch->node);
}
