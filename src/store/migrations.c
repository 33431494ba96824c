#include "store/migrations.h"

#include <errno.h>
#include <inttypes.h>

#include "base/str.h"

enum {
    APPLICATION_ID = 0x42525448, /* "BRTH" */
};

/*
 * Entry N takes the schema from version N to N + 1. A released entry never changes: add one, and a
 * state of the new version to tests/states.
 *
 * Column names follow from the records' tables (rows.h).
 */
static const char *const migrations[] = {
    "CREATE TABLE job ("
    "  id INTEGER PRIMARY KEY, uid INTEGER, gid INTEGER, gid_is_hearsay INTEGER,"
    "  spec_kind TEXT, spec_name TEXT, spec_partition TEXT, spec_comment TEXT, spec_account TEXT,"
    "  spec_qos TEXT, spec_wckey TEXT, spec_reservation TEXT, spec_demand TEXT,"
    "  spec_time_limit_min INTEGER, spec_time_min INTEGER, spec_deadline_ms INTEGER,"
    "  spec_begin_ms INTEGER, spec_nice INTEGER,"
    "  spec_priority INTEGER, spec_dependency TEXT, spec_kill_if_unmet INTEGER,"
    "  spec_keep_if_unmet INTEGER, spec_array_limit INTEGER, spec_warning TEXT, spec_mail TEXT,"
    "  spec_no_requeue INTEGER, spec_requeue INTEGER, spec_no_kill INTEGER, spec_command TEXT,"
    "  spec_work_dir TEXT, spec_submit_dir TEXT, spec_submit_host TEXT, spec_submit_line TEXT,"
    "  spec_stdin_pattern TEXT, spec_stdout_pattern TEXT, spec_stderr_pattern TEXT,"
    "  spec_append INTEGER, spec_srun TEXT, spec_token TEXT,"
    "  array_id INTEGER, array_waiting TEXT, array_task INTEGER, array_count INTEGER,"
    "  array_min INTEGER, array_max INTEGER, array_step INTEGER, array_worst_exit TEXT,"
    "  array_failures INTEGER, array_least_code INTEGER,"
    "  dependencies_unmet TEXT, dependencies_any INTEGER,"
    "  state TEXT, outcome TEXT, reason TEXT, priority INTEGER, attempt INTEGER,"
    "  node_failures INTEGER, short_runs INTEGER, steps_made INTEGER, needs_epilog INTEGER,"
    "  cancelled_by INTEGER, submit_ms INTEGER, eligible_ms INTEGER, start_ms INTEGER,"
    "  end_ms INTEGER, suspend_ms INTEGER, paused_ms INTEGER, mailed_percent INTEGER,"
    "  least_nodes INTEGER, mem_uncounted INTEGER,"
    "  preempt_ms INTEGER, preempt_requeues INTEGER, billing INTEGER, limit_code TEXT,"
    "  forecast_start_ms INTEGER, forecast_nodes TEXT, forecast_partition TEXT,"
    "  forecast_cpus INTEGER, forecast_job_id INTEGER,"
    "  partition TEXT, grants TEXT, exit_code INTEGER, exit_signal INTEGER,"
    "  worst_step_exit_code INTEGER, worst_step_exit_signal INTEGER, failure TEXT);"
    /* See history.h. */
    "CREATE INDEX job_by_end ON job ("
    "  (id >> 13), (CASE end_ms WHEN 0 THEN 9223372036854775807 ELSE end_ms END), submit_ms);"
    "CREATE INDEX job_by_user ON job ("
    "  uid, (id >> 13), (CASE end_ms WHEN 0 THEN 9223372036854775807 ELSE end_ms END), submit_ms);"
    "CREATE INDEX job_by_array ON job (array_id) WHERE array_id > 0;"

    /* A job as it was before each time that it was requeued. Its columns have to stay the job's. */
    "CREATE TABLE attempt AS SELECT * FROM job;"
    "CREATE UNIQUE INDEX attempt_by_job ON attempt (id, attempt);"

    "CREATE TABLE ledger ("
    "  uid INTEGER, account TEXT, qos TEXT, partition_qos TEXT, used TEXT, used_ms INTEGER,"
    "  PRIMARY KEY (uid, account, qos, partition_qos)) WITHOUT ROWID;"
    /* The book and the reservations, which are small and change seldom. */
    "CREATE TABLE document (name TEXT PRIMARY KEY, json TEXT);"

    "CREATE TABLE step ("
    "  key_job_id INTEGER, key_attempt INTEGER, key_id INTEGER, spec_name TEXT, spec_demand TEXT,"
    "  spec_time_limit_min INTEGER, spec_exact INTEGER, spec_overlap INTEGER, spec_srun TEXT,"
    "  state TEXT, grants TEXT, live_on TEXT, start_ms INTEGER,"
    "  end_state TEXT, end_at_ms INTEGER, end_exit TEXT, end_failure TEXT, end_drains INTEGER,"
    "  end_usage TEXT,"
    "  PRIMARY KEY (key_job_id, key_attempt, key_id)) WITHOUT ROWID;"

    /* A job has a row here until it is forgotten. `script` and `env` are ids in `content`. */
    "CREATE TABLE live_job ("
    "  job_id INTEGER PRIMARY KEY, script INTEGER, env INTEGER,"
    "  args BLOB, umask INTEGER, limits TEXT, propagate TEXT, login TEXT);"
    "CREATE TABLE content (id INTEGER PRIMARY KEY, hash INTEGER, bytes BLOB);"
    "CREATE INDEX content_by_hash ON content (hash);"
    "CREATE INDEX live_job_by_script ON live_job (script);"
    "CREATE INDEX live_job_by_env ON live_job (env);"

    "CREATE TABLE node ("
    "  node_name TEXT PRIMARY KEY, node_host TEXT, node_address TEXT,"
    "  node_spool_id TEXT, node_boot_id TEXT,"
    "  node_version TEXT, node_arch TEXT, node_os TEXT, node_boot_ms INTEGER,"
    "  node_agent_start_ms INTEGER, node_generation INTEGER,"
    "  node_inventory TEXT, node_surveying INTEGER, node_no_gpus TEXT, node_tmp_mib INTEGER,"
    "  node_own_features BLOB, node_own_weight INTEGER, node_confinement TEXT,"
    "  verdict_drained INTEGER, verdict_down INTEGER, verdict_reason TEXT,"
    "  verdict_reason_ms INTEGER, verdict_reason_uid INTEGER, verdict_self_imposed INTEGER,"
    "  verdict_drained_gpus TEXT, arrears TEXT);"

    /* A row replaces any with its name, and any with its key. */
    "CREATE TABLE member ("
    "  name TEXT PRIMARY KEY, former_name TEXT, key TEXT UNIQUE, role TEXT,"
    "  joined_ms INTEGER, revoked_ms INTEGER);"
    "CREATE TABLE token ("
    "  key TEXT PRIMARY KEY, role TEXT, names TEXT, made_ms INTEGER, expires_ms INTEGER,"
    "  max_uses INTEGER, uses INTEGER, ended_ms INTEGER);",
};

int migrations_check(struct store *store, int64_t *version, struct error *err)
{
    int64_t application, tables;

    if (sql_number(store, "PRAGMA application_id", &application, err) < 0 ||
        sql_number(store, "PRAGMA user_version", version, err) < 0 ||
        sql_number(store, "SELECT count(*) FROM sqlite_master", &tables, err) < 0)
        return -1;
    if ((tables && application != APPLICATION_ID) || *version < 0)
        return error_set(err, EINVAL,
                         "%s is not one of Berth's databases\nMove it away, or use another --dir.",
                         store->path);
    if (*version > (int64_t)COUNT_OF(migrations))
        return error_set(err, ENOTSUP,
                         "%s has schema version %" PRId64 ", and this Berth knows only up to %zu\n"
                         "Run the newer Berth that wrote it. Nothing was changed.",
                         store->path, *version, COUNT_OF(migrations));
    return 0;
}

static int migrate(struct store *store, int64_t version, struct error *err)
{
    for (size_t from = (size_t)version; from < COUNT_OF(migrations); from++) {
        AUTO_FREE char *script =
            str_format("%s; PRAGMA application_id = %d; PRAGMA user_version = %zu",
                       migrations[from], APPLICATION_ID, from + 1);

        if (sql_run_script(store, script, err) < 0)
            return -1;
    }
    return 0;
}

/* In one transaction, so that after a failure the Berth that wrote it can still open it. */
int migrations_apply(struct store *store, int64_t version, struct error *err)
{
    if (version == COUNT_OF(migrations))
        return 0;
    if (sql_run(store, "BEGIN IMMEDIATE", err) < 0 ||
        sql_end_transaction(store, migrate(store, version, err), err) < 0)
        return error_wrap(err, "cannot bring the schema to version %zu, so it stays at %" PRId64,
                          COUNT_OF(migrations), version);
    return 0;
}
