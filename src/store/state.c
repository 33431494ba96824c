/* Committing changes, and loading the state that they add up to. */
#include "proto/codec.h"
#include "store/payloads.h"
#include "store/purge.h"
#include "store/registry.h"
#include "store/rows.h"

static int drop_node(struct store *store, const char *name, struct error *err)
{
    AUTO(query) query = query_new(store, "DELETE FROM node WHERE node_name = ?");

    query_text(&query, name);
    return query_run(&query, err);
}

static int put_document(struct store *store, const char *name, const struct schema *schema,
                        const void *record, struct error *err)
{
    AUTO(query) query = query_new(store, "REPLACE INTO document (name, json) VALUES (?, ?)");
    char *json = codec_to_text(schema, record);

    query_text(&query, name);
    query_owned(&query, json, strlen(json), true);
    return query_run(&query, err);
}

static int get_document(struct store *store, const char *name, const struct schema *schema,
                        void *record, struct error *err)
{
    AUTO(query) query = query_new(store, "SELECT json FROM document WHERE name = ?");

    query_text(&query, name);
    if (query_next(&query) &&
        codec_from_text(schema, (const char *)sqlite3_column_text(query.statement, 0) ?: "", record,
                        err) < 0)
        return error_wrap(err, "cannot read the %s in %s", name, store->path);
    return query_check(&query, err);
}

static int write_changes(struct store *store, const struct changes *changes, struct error *err)
{
    int result = registry_write(store, changes, err);

    vec_each (name, &changes->dropped_nodes)
        result = result ?: drop_node(store, *name, err);
    vec_each (node, &changes->nodes)
        result = result ?: row_put(store, "node", &saved_node_schema, node, err);
    vec_each (job, &changes->jobs)
        result = result ?: row_put(store, "job", &job_schema, job, err);
    vec_each (job, &changes->attempts)
        result = result ?: row_put(store, "attempt", &job_schema, job, err);
    vec_each (ledger, &changes->ledgers)
        result = result ?: row_put(store, "ledger", &ledger_schema, ledger, err);
    if (changes->book.version)
        result = result ?: put_document(store, "book", &book_schema, &changes->book, err);
    if (changes->has_reservations)
        result = result
                     ?: put_document(store, "reservations", &reservation_list_schema,
                                     &changes->reservations, err);
    if (changes->restoration.at_ms)
        result = result
                     ?: put_document(store, "restoration", &restoration_schema,
                                     &changes->restoration, err);
    vec_each (step, &changes->steps)
        result = result ?: row_put(store, "step", &step_schema, step, err);
    vec_each (job, &changes->new_jobs)
        result = result ?: payloads_add(store, job, err);
    vec_each (id, &changes->forgotten_jobs)
        result = result ?: payloads_remove(store, *id, err);
    vec_each (id, &changes->purged_jobs)
        result = result ?: purge_job(store, *id, err);
    return result;
}

int store_commit(struct store *store, const struct changes *changes, struct error *err)
{
    if (sql_run(store, "BEGIN IMMEDIATE", err) < 0)
        return -1;
    return sql_end_transaction(store, write_changes(store, changes, err), err);
}

static int load_jobs(struct store *store, struct job_parcels *jobs, struct error *err)
{
    AUTO(query)
    query =
        row_select(store, &job_schema, "job WHERE id IN (SELECT job_id FROM live_job) ORDER BY id");

    while (query_next(&query)) {
        struct job job = {0};

        row_read(&query, &job_schema, &job);
        *vec_push(jobs) = parcel_pack(&job_schema, &job);
    }
    return query_check(&query, err);
}

int store_last_job_id(struct store *store, int64_t *id, struct error *err)
{
    struct restoration restoration = {0};

    if (sql_number(store, "SELECT max(id) FROM job", id, err) < 0 ||
        get_document(store, "restoration", &restoration_schema, &restoration, err) < 0)
        return -1;
    *id = MAX(*id, restoration.last_job_id);
    return 0;
}

int store_load(struct store *store, struct snapshot *snapshot, struct error *err)
{
    AUTO(snapshot) loaded = {0};
    AUTO(query) ledgers = row_select(store, &ledger_schema, "ledger");
    AUTO(query) nodes = row_select(store, &saved_node_schema, "node ORDER BY node_name");
    AUTO(query)
    steps = row_select(store, &step_schema,
                       "step WHERE key_job_id IN (SELECT job_id FROM live_job)"
                       " AND state IN ('PENDING', 'RUNNING', 'COMPLETING')"
                       " ORDER BY key_job_id, key_attempt, key_id");

    if (store_last_job_id(store, &loaded.last_job_id, err) < 0 ||
        registry_load(store, &loaded.registry, err) < 0 ||
        row_read_all(&nodes, &saved_node_schema, &loaded.nodes, err) < 0 ||
        row_read_all(&ledgers, &ledger_schema, &loaded.ledgers, err) < 0 ||
        get_document(store, "book", &book_schema, &loaded.book, err) < 0 ||
        get_document(store, "reservations", &reservation_list_schema, &loaded.reservations, err) <
            0 ||
        load_jobs(store, &loaded.jobs, err) < 0 ||
        get_document(store, "restoration", &restoration_schema, &loaded.restoration, err) < 0 ||
        row_read_all(&steps, &step_schema, &loaded.steps, err) < 0)
        return -1;
    *snapshot = TAKE(loaded);
    return 0;
}
