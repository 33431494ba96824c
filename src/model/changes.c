#include "model/changes.h"

// clang-format off
SCHEMA(saved_node,
    RECORD_FIELD(saved_node, node, node),
    RECORD_FIELD(saved_node, verdict, node_verdict));

SCHEMA(snapshot,
    FIELD(snapshot, last_job_id),
    LIST_FIELD(snapshot, nodes, saved_node),
    LIST_FIELD(snapshot, jobs, job),
    LIST_FIELD(snapshot, steps, step));

SCHEMA(new_job,
    FIELD(new_job, id),
    RECORD_FIELD(new_job, payload, payload));

SCHEMA(changes,
    FIELD(changes, dropped_nodes),
    LIST_FIELD(changes, nodes, saved_node),
    LIST_FIELD(changes, jobs, job),
    LIST_FIELD(changes, steps, step),
    LIST_FIELD(changes, new_jobs, new_job),
    FIELD(changes, forgotten_jobs));
// clang-format on

bool changes_are_empty(const struct changes *changes)
{
    return !changes->dropped_nodes.count && !changes->nodes.count && !changes->jobs.count &&
           !changes->steps.count && !changes->new_jobs.count && !changes->forgotten_jobs.count;
}
