#include "store/migrations.h"

#include <errno.h>
#include <inttypes.h>

#include "base/str.h"

enum {
    APPLICATION_ID = 0x42525448, /* "BRTH" */
};

/*
 * Entry N takes the schema from version N to N + 1, in one transaction. A released entry never
 * changes: add one, and a state of the version before it to tests/states.
 *
 * Column names follow from the records' tables (rows.h).
 */
static const char *const migrations[] = {
    "CREATE TABLE job ("
    "  id INTEGER PRIMARY KEY, uid INTEGER, gid INTEGER,"
    "  spec_name TEXT, spec_partition TEXT, spec_comment TEXT,"
    "  spec_demand_nodes INTEGER, spec_demand_ntasks INTEGER, spec_demand_ntasks_per_node INTEGER,"
    "  spec_demand_cpus_per_task INTEGER, spec_demand_mem_mib INTEGER,"
    "  spec_demand_mem_per_cpu_mib INTEGER, spec_demand_gres TEXT, spec_demand_gpus TEXT,"
    "  spec_demand_gpus_per_node TEXT, spec_demand_cpus_per_gpu INTEGER,"
    "  spec_demand_mem_per_gpu_mib INTEGER, spec_demand_tmp_mib INTEGER,"
    "  spec_demand_constraint TEXT, spec_demand_oversubscribe INTEGER,"
    "  spec_time_limit_min INTEGER, spec_no_requeue INTEGER, spec_requeue INTEGER,"
    "  spec_command TEXT,"
    "  spec_work_dir TEXT, spec_submit_dir TEXT, spec_submit_host TEXT,"
    "  spec_stdin_pattern TEXT, spec_stdout_pattern TEXT, spec_stderr_pattern TEXT,"
    "  spec_append INTEGER, spec_srun TEXT, spec_token TEXT,"
    "  state TEXT, outcome TEXT, reason TEXT, attempt INTEGER, steps_made INTEGER,"
    "  needs_epilog INTEGER, cancelled_by INTEGER,"
    "  submit_ms INTEGER, eligible_ms INTEGER, start_ms INTEGER, end_ms INTEGER,"
    "  grant_node TEXT, grant_cpus TEXT, grant_shares_cpus INTEGER, grant_mem_mib INTEGER,"
    "  grant_gpus TEXT, grant_gres TEXT,"
    "  exit_code INTEGER, exit_signal INTEGER, failure TEXT);"
    "CREATE INDEX job_by_end ON job (end_ms);"

    "CREATE TABLE step ("
    "  key_job_id INTEGER, key_attempt INTEGER, key_id INTEGER, spec_name TEXT,"
    "  spec_demand_nodes INTEGER, spec_demand_ntasks INTEGER, spec_demand_ntasks_per_node INTEGER,"
    "  spec_demand_cpus_per_task INTEGER, spec_demand_mem_mib INTEGER,"
    "  spec_demand_mem_per_cpu_mib INTEGER, spec_demand_gres TEXT, spec_demand_gpus TEXT,"
    "  spec_demand_gpus_per_node TEXT, spec_demand_cpus_per_gpu INTEGER,"
    "  spec_demand_mem_per_gpu_mib INTEGER, spec_demand_tmp_mib INTEGER,"
    "  spec_demand_constraint TEXT, spec_demand_oversubscribe INTEGER,"
    "  spec_time_limit_min INTEGER,"
    "  spec_exact INTEGER, spec_overlap INTEGER, spec_srun TEXT, state TEXT, ntasks INTEGER,"
    "  grant_node TEXT, grant_cpus TEXT, grant_shares_cpus INTEGER, grant_mem_mib INTEGER,"
    "  grant_gpus TEXT, grant_gres TEXT,"
    "  start_ms INTEGER, end_state TEXT, end_at_ms INTEGER,"
    "  end_exit_code INTEGER, end_exit_signal INTEGER, end_failure TEXT, end_drains INTEGER,"
    "  end_user_cpu_ms INTEGER, end_system_cpu_ms INTEGER, end_max_rss_kib INTEGER,"
    "  PRIMARY KEY (key_job_id, key_attempt, key_id)) WITHOUT ROWID;"

    /* A job has a row here until it is forgotten. `script` and `env` are ids in `content`. */
    "CREATE TABLE live_job ("
    "  job_id INTEGER PRIMARY KEY, script INTEGER, env INTEGER,"
    "  args BLOB, umask INTEGER, limits TEXT);"
    "CREATE TABLE content (id INTEGER PRIMARY KEY, hash INTEGER, bytes BLOB);"
    "CREATE INDEX content_by_hash ON content (hash);"
    "CREATE INDEX live_job_by_script ON live_job (script);"
    "CREATE INDEX live_job_by_env ON live_job (env);"

    "CREATE TABLE node ("
    "  node_name TEXT PRIMARY KEY, node_host TEXT, node_spool_id TEXT, node_boot_id TEXT,"
    "  node_version TEXT, node_arch TEXT, node_os TEXT, node_boot_ms INTEGER,"
    "  node_agent_start_ms INTEGER, node_generation INTEGER,"
    "  node_inventory_cpus INTEGER, node_inventory_sockets INTEGER,"
    "  node_inventory_cpus_per_core INTEGER, node_inventory_mem_mib INTEGER,"
    "  node_inventory_gpus TEXT, node_inventory_left_out TEXT, node_inventory_gres TEXT,"
    "  node_inventory_notes BLOB, node_surveying INTEGER, node_no_gpus TEXT, node_tmp_mib INTEGER,"
    "  node_confinement_fence_by TEXT, node_confinement_no_fence TEXT,"
    "  node_confinement_cpus_by TEXT, node_confinement_no_cpus TEXT,"
    "  node_confinement_memory_by TEXT, node_confinement_no_memory TEXT,"
    "  verdict_drained INTEGER, verdict_down INTEGER, verdict_reason TEXT,"
    "  verdict_reason_ms INTEGER, verdict_reason_uid INTEGER, verdict_drained_gpus TEXT);",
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

int migrations_apply(struct store *store, int64_t version, struct error *err)
{
    for (size_t from = (size_t)version; from < COUNT_OF(migrations); from++) {
        AUTO_FREE char *script =
            str_format("BEGIN IMMEDIATE; %s; PRAGMA application_id = %d; PRAGMA user_version = %zu",
                       migrations[from], APPLICATION_ID, from + 1);

        if (sql_end_transaction(store, sql_run_script(store, script, err), err) < 0)
            return error_wrap(err, "cannot bring the schema to version %zu", from + 1);
    }
    return 0;
}
