/* The values of a job that several commands show. */
#pragma once

#include "cli/output/row.h"

/* In a step's row, these are the step's own. */
char *cell_id(const struct row *row); /* "12" or "12.batch" */
char *cell_name(const struct row *row);
char *cell_node(const struct row *row);
char *cell_exit_code(const struct row *row); /* "CODE:SIGNAL" */
char *cell_failure(const struct row *row);
char *cell_tres_per_node(const struct row *row);
char *cell_tres_per_job(const struct row *row);
int64_t cell_cpus(const struct row *row); /* those it has, or until it starts those it asks for */
int64_t cell_tasks(const struct row *row);
int64_t cell_start_ms(const struct row *row);
int64_t cell_end_ms(const struct row *row);
int64_t cell_elapsed_s(const struct row *row);
int64_t cell_time_limit_s(const struct row *row);

/* These are always the job's. */
char *cell_state(const struct row *row);
char *cell_reason(const struct row *row);
char *cell_derived_exit_code(const struct row *row); /* the worst of its srun steps' */
char *cell_partition(const struct row *row);
char *cell_user(const struct row *row);
char *cell_group(const struct row *row);
char *cell_comment(const struct row *row);
char *cell_command(const struct row *row);
char *cell_work_dir(const struct row *row);
char *cell_submit_host(const struct row *row);
char *cell_batch_host(const struct row *row);
char *cell_cluster(const struct row *row);
char *cell_stdin(const struct row *row); /* only a batch job has these three files */
char *cell_stdout(const struct row *row);
char *cell_stderr(const struct row *row);
char *cell_features(const struct row *row);
char *cell_oversubscribe(const struct row *row);
char *cell_cpus_per_tres(const struct row *row);
char *cell_mem_per_tres(const struct row *row);
int64_t cell_job_id(const struct row *row);
int64_t cell_uid(const struct row *row);
int64_t cell_gid(const struct row *row);
int64_t cell_priority(const struct row *row);
int64_t cell_restarts(const struct row *row);
int64_t cell_requeue(const struct row *row);
int64_t cell_batch_flag(const struct row *row);
int64_t cell_nodes(const struct row *row);
int64_t cell_cpus_per_task(const struct row *row);
int64_t cell_tasks_per_node(const struct row *row); /* 0 if not given */
int64_t cell_min_cpus(const struct row *row);
int64_t cell_min_mem_mib(const struct row *row); /* per node or per CPU, as it was asked for */
int64_t cell_min_tmp_mib(const struct row *row);
int64_t cell_submit_ms(const struct row *row);
int64_t cell_eligible_ms(const struct row *row);
int64_t cell_expected_end_ms(const struct row *row); /* while it runs, the end of its time limit */
