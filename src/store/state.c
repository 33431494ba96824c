/* Committing changes, and loading the state that they add up to. */
#include "store/payloads.h"
#include "store/rows.h"

static int drop_node(struct store *store, const char *name, struct error *err)
{
    AUTO(query) query = query_new(store, "DELETE FROM node WHERE node_name = ?");

    query_text(&query, name);
    return query_run(&query, err);
}

static int write_changes(struct store *store, const struct changes *changes, struct error *err)
{
    int result = 0;

    vec_each (name, &changes->dropped_nodes)
        result = result ?: drop_node(store, *name, err);
    vec_each (node, &changes->nodes)
        result = result ?: row_put(store, "node", &saved_node_schema, node, err);
    vec_each (job, &changes->jobs)
        result = result ?: row_put(store, "job", &job_schema, job, err);
    vec_each (step, &changes->steps)
        result = result ?: row_put(store, "step", &step_schema, step, err);
    vec_each (job, &changes->new_jobs)
        result = result ?: payloads_add(store, job, err);
    vec_each (id, &changes->forgotten_jobs)
        result = result ?: payloads_remove(store, *id, err);
    return result;
}

int store_commit(struct store *store, const struct changes *changes, struct error *err)
{
    if (sql_run(store, "BEGIN IMMEDIATE", err) < 0)
        return -1;
    return sql_end_transaction(store, write_changes(store, changes, err), err);
}

int store_load(struct store *store, struct snapshot *snapshot, struct error *err)
{
    AUTO(snapshot) loaded = {0};
    AUTO(query) nodes = row_select(store, &saved_node_schema, "node ORDER BY node_name");
    AUTO(query)
    jobs =
        row_select(store, &job_schema, "job WHERE id IN (SELECT job_id FROM live_job) ORDER BY id");
    AUTO(query)
    steps = row_select(store, &step_schema,
                       "step WHERE key_job_id IN (SELECT job_id FROM live_job)"
                       " AND state IN ('PENDING', 'RUNNING', 'COMPLETING')"
                       " ORDER BY key_job_id, key_attempt, key_id");

    if (sql_number(store, "SELECT max(id) FROM job", &loaded.last_job_id, err) < 0 ||
        row_read_all(&nodes, &saved_node_schema, &loaded.nodes, err) < 0 ||
        row_read_all(&jobs, &job_schema, &loaded.jobs, err) < 0 ||
        row_read_all(&steps, &step_schema, &loaded.steps, err) < 0)
        return -1;
    *snapshot = TAKE(loaded);
    return 0;
}
