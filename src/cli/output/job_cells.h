/* The values of a job that several commands show. */
#pragma once

#include "cli/output/row.h"
#include "cli/output/tres.h"

const struct grants *row_grants(const struct row *row);
struct tres row_granted_tres(const struct row *row);
/* "gpu:a100:2(IDX:0-1)", or NULL. The indexes need the view's nodes. */
char *row_format_gres(const struct row *row, const struct grant *grant);

/* In a step's row, these are the step's own. */
char *cell_id(const struct row *row);     /* "12", "12_[4-9%2]" or "12_3.batch" */
char *cell_raw_id(const struct row *row); /* "15" or "15.batch" */
char *cell_name(const struct row *row);
char *cell_state(const struct row *row);
char *cell_node_list(const struct row *row);
char *cell_exit_code(const struct row *row); /* "CODE:SIGNAL" */
char *cell_failure(const struct row *row);
char *cell_distribution(const struct row *row); /* "Block" */
char *cell_tres_per_job(const struct row *row); /* "gres/gpu:2", as are the next five */
char *cell_tres_per_node(const struct row *row);
char *cell_tres_per_socket(const struct row *row);
char *cell_tres_per_task(const struct row *row);
char *cell_cpus_per_tres(const struct row *row);
char *cell_mem_per_tres(const struct row *row);
int64_t cell_nodes(const struct row *row); /* those it has, or until it starts those it asks for */
int64_t cell_cpus(const struct row *row);  /* likewise */
int64_t cell_tasks(const struct row *row); /* likewise */
int64_t cell_start_ms(const struct row *row);
int64_t cell_end_ms(const struct row *row);
int64_t cell_suspended_s(const struct row *row);
int64_t cell_elapsed_s(const struct row *row);
int64_t cell_time_limit_s(const struct row *row);

/* These are always the job's. */
char *cell_array_tasks(const struct row *row);   /* "3" or "4-9%2" */
char *cell_waiting_tasks(const struct row *row); /* only the second, and never cut short */
char *cell_reason(const struct row *row);
char *cell_dependency(const struct row *row);
char *cell_derived_exit_code(const struct row *row); /* the worst of its srun steps' */
char *cell_partition(const struct row *row);
char *cell_user(const struct row *row);
char *cell_group(const struct row *row);
char *cell_account(const struct row *row);
char *cell_qos(const struct row *row);
char *cell_wckey(const struct row *row);
char *cell_reservation(const struct row *row);
char *cell_planned_nodes(const struct row *row);
int64_t cell_deadline_ms(const struct row *row);
int64_t cell_preempt_ms(const struct row *row);
int64_t cell_time_min(const struct row *row);
char *cell_comment(const struct row *row);
char *cell_command(const struct row *row);
char *cell_work_dir(const struct row *row);
char *cell_submit_host(const struct row *row);
char *cell_submit_line(const struct row *row);
char *cell_batch_host(const struct row *row);
char *cell_cluster(const struct row *row);
char *cell_stdin(const struct row *row); /* only a batch job has these three files */
char *cell_stdout(const struct row *row);
char *cell_stderr(const struct row *row);
char *cell_features(const struct row *row);
char *cell_prefer(const struct row *row);
char *cell_required_nodes(const struct row *row);
char *cell_excluded_nodes(const struct row *row);
char *cell_oversubscribe(const struct row *row);
char *cell_mail_user(const struct row *row); /* NULL if it sends no mail */
char *cell_mail_events(const struct row *row);
char *cell_requested_tres(const struct row *row);
char *cell_alloc_tres(const struct row *row); /* NULL until it starts */
int64_t cell_job_id(const struct row *row);
int64_t cell_array_id(const struct row *row); /* 0 if it is in none */
int64_t cell_id_rank(const struct row *row);  /* puts an array's tasks together, and in order */
int64_t cell_uid(const struct row *row);
int64_t cell_gid(const struct row *row);
int64_t cell_priority(const struct row *row);
int64_t cell_nice(const struct row *row);
int64_t cell_restarts(const struct row *row);
int64_t cell_contiguous(const struct row *row);
int64_t cell_requeue(const struct row *row);
int64_t cell_batch_flag(const struct row *row);
int64_t cell_max_nodes(const struct row *row);
int64_t cell_cpus_per_task(const struct row *row);
int64_t cell_min_cpus(const struct row *row);
int64_t cell_min_mem_mib(const struct row *row); /* per node or per CPU, as it was asked for */
int64_t cell_min_tmp_mib(const struct row *row);
int64_t cell_submit_ms(const struct row *row);
int64_t cell_eligible_ms(const struct row *row);
int64_t cell_expected_start_ms(const struct row *row);  /* while it waits, that of --begin */
int64_t cell_expected_end_ms(const struct row *row);    /* the end of its time limit, until then */
int64_t cell_last_considered_ms(const struct row *row); /* by the scheduler, as far as is known */
int64_t cell_suspend_ms(const struct row *row);
int64_t cell_s_before_suspend(const struct row *row);

/* What it asked for, or 0. */
int64_t cell_array_limit(const struct row *row);
int64_t cell_tasks_per_node(const struct row *row);
int64_t cell_tasks_per_socket(const struct row *row);
int64_t cell_tasks_per_core(const struct row *row);
int64_t cell_tasks_per_gpu(const struct row *row);
int64_t cell_asked_sockets(const struct row *row);
int64_t cell_asked_cores(const struct row *row);
int64_t cell_asked_threads(const struct row *row);
int64_t cell_mem_per_cpu_mib(const struct row *row);
int64_t cell_mem_per_node_mib(const struct row *row);
int64_t cell_time_limit_min(const struct row *row);
