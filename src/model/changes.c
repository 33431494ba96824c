#include "model/changes.h"

// clang-format off
SCHEMA(saved_node,
    RECORD_FIELD(saved_node, node, node),
    RECORD_FIELD(saved_node, verdict, node_verdict),
    LIST_FIELD(saved_node, arrears, job));

SCHEMA(restoration,
    FIELD(restoration, at_ms),
    FIELD(restoration, last_job_id));

SCHEMA(new_job,
    FIELD(new_job, id),
    RECORD_FIELD(new_job, payload, payload));

SCHEMA(changes,
    RECORD_FIELD(changes, registry, registry),
    FIELD(changes, dropped_tokens),
    FIELD(changes, dropped_nodes),
    LIST_FIELD(changes, nodes, saved_node),
    LIST_FIELD(changes, jobs, job),
    LIST_FIELD(changes, steps, step),
    LIST_FIELD(changes, new_jobs, new_job),
    FIELD(changes, forgotten_jobs),
    FIELD(changes, purged_jobs),
    LIST_FIELD(changes, attempts, job),
    RECORD_FIELD(changes, book, book),
    LIST_FIELD(changes, ledgers, ledger),
    FIELD(changes, has_reservations),
    RECORD_FIELD(changes, reservations, reservation_list),
    RECORD_FIELD(changes, restoration, restoration));
// clang-format on

void snapshot_done(struct snapshot *snapshot)
{
    vec_each (parcel, &snapshot->jobs) {
        AUTO(job) job = {0};

        if (*parcel)
            parcel_unpack(*parcel, &job);
    }
    vec_free(&snapshot->jobs);
    vec_each (node, &snapshot->nodes)
        saved_node_done(node);
    vec_free(&snapshot->nodes);
    vec_each (step, &snapshot->steps)
        step_done(step);
    vec_free(&snapshot->steps);
    vec_each (ledger, &snapshot->ledgers)
        ledger_done(ledger);
    vec_free(&snapshot->ledgers);
    registry_done(&snapshot->registry);
    book_done(&snapshot->book);
    reservation_list_done(&snapshot->reservations);
}

bool changes_are_empty(const struct changes *changes)
{
    if (changes->registry.members.count || changes->registry.tokens.count)
        return false; /* tokens are dropped only as one is added */
    return !changes->dropped_nodes.count && !changes->nodes.count && !changes->jobs.count &&
           !changes->steps.count && !changes->new_jobs.count && !changes->forgotten_jobs.count &&
           !changes->purged_jobs.count && !changes->book.version && !changes->ledgers.count &&
           !changes->has_reservations;
}

struct ints changes_job_ids(const struct changes *changes)
{
    struct ints ids = {0};

    vec_each (job, &changes->jobs) {
        *vec_push(&ids) = job->id;
        if (job->array.id)
            *vec_push(&ids) = job->array.id;
    }
    return ids;
}

bool changes_touch_nodes(const struct changes *changes)
{
    return changes->nodes.count || changes->dropped_nodes.count || changes->has_reservations;
}
