#include "cli/output/job_cells.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/str.h"
#include "cli/output/column.h"
#include "cli/output/times.h"
#include "cli/output/tres.h"
#include "model/pattern.h"

static const struct grant *grant_of(const struct row *row)
{
    return row->step ? &row->step->grant : &row->job->grant;
}

static const struct demand *demand_of(const struct row *row)
{
    return row->step ? &row->step->spec.demand : &row->job->spec.demand;
}

char *cell_id(const struct row *row)
{
    return row->step ? step_key_format(&row->step->key) : str_format("%" PRId64, row->job->id);
}

char *cell_name(const struct row *row)
{
    return str_copy(row->step ? row->step->spec.name : row->job->spec.name);
}

char *cell_node(const struct row *row)
{
    return str_copy(grant_of(row)->node);
}

static char *format_exit(struct exit_status exit)
{
    return str_format("%" PRId64 ":%" PRId64, exit.code, exit.signal);
}

char *cell_exit_code(const struct row *row)
{
    return format_exit(row->step ? row->step->end.exit : row->job->exit);
}

char *cell_failure(const struct row *row)
{
    return column_join_lines(row->step ? row->step->end.failure : row->job->failure);
}

char *cell_tres_per_node(const struct row *row)
{
    return tres_per_node(demand_of(row));
}

char *cell_tres_per_job(const struct row *row)
{
    return tres_per_job(demand_of(row));
}

int64_t cell_cpus(const struct row *row)
{
    return grant_of(row)->node ? bitmap_count(&grant_of(row)->cpus) : demand_cpus(demand_of(row));
}

int64_t cell_tasks(const struct row *row)
{
    return row->step ? row->step->ntasks : demand_tasks(&row->job->spec.demand);
}

int64_t cell_start_ms(const struct row *row)
{
    /* In Slurm, a job that is cancelled while it waits starts as it ends. */
    return row->step ? row->step->start_ms : row->job->start_ms ?: row->job->end_ms;
}

int64_t cell_end_ms(const struct row *row)
{
    return row->step ? row->step->end.at_ms : row->job->end_ms;
}

int64_t cell_elapsed_s(const struct row *row)
{
    int64_t start_ms = cell_start_ms(row), end_ms = cell_end_ms(row) ?: row->view->now_ms;

    /* Rounded as the two times are, so that the three columns agree. */
    return start_ms ? MAX(end_ms / 1000 - start_ms / 1000, 0) : 0;
}

char *cell_state(const struct row *row)
{
    return str_copy(state_names[row->job->state]);
}

char *cell_reason(const struct row *row)
{
    return str_copy(reason_names[row->job->reason]);
}

char *cell_derived_exit_code(const struct row *row)
{
    AUTO(rows) steps = rows_of_steps(row);
    struct exit_status worst = {0};

    vec_each (step_row, &steps) {
        struct exit_status exit = step_row->step->end.exit;
        bool worse = exit.code != worst.code ? exit.code > worst.code : exit.signal > worst.signal;

        if (worse && step_row->step->key.id != STEP_BATCH)
            worst = exit;
    }
    return format_exit(worst);
}

char *cell_partition(const struct row *row)
{
    return str_copy(row->job->spec.partition);
}

char *cell_user(const struct row *row)
{
    return str_copy(names_user(&row->view->names, row->job->uid));
}

char *cell_group(const struct row *row)
{
    return str_copy(names_group(&row->view->names, row->job->gid));
}

char *cell_comment(const struct row *row)
{
    return str_copy(row->job->spec.comment);
}

char *cell_command(const struct row *row)
{
    return str_copy(row->job->spec.command);
}

char *cell_work_dir(const struct row *row)
{
    return str_copy(row->job->spec.work_dir);
}

char *cell_submit_host(const struct row *row)
{
    return str_copy(row->job->spec.submit_host);
}

char *cell_batch_host(const struct row *row)
{
    const struct job *job = row->job;

    return str_copy(job->grant.node && !job_is_batch(job) ? job->spec.submit_host
                                                          : job->grant.node);
}

char *cell_cluster(const struct row *row)
{
    return str_copy(row->view->cluster.name);
}

static char *batch_path(const struct row *row, int fd)
{
    if (!job_is_batch(row->job))
        return NULL;
    return pattern_batch_path(row->job, names_user(&row->view->names, row->job->uid), fd);
}

char *cell_stdin(const struct row *row)
{
    return batch_path(row, STDIN_FILENO);
}

char *cell_stdout(const struct row *row)
{
    return batch_path(row, STDOUT_FILENO);
}

char *cell_stderr(const struct row *row)
{
    return batch_path(row, STDERR_FILENO);
}

int64_t cell_job_id(const struct row *row)
{
    return row->job->id;
}

int64_t cell_uid(const struct row *row)
{
    return row->job->uid;
}

int64_t cell_gid(const struct row *row)
{
    return row->job->gid;
}

int64_t cell_priority(const struct row *row)
{
    /* As in a Slurm with no priority weights: all jobs are equal, and 0 marks a hold. */
    return !job_is_held(row->job);
}

int64_t cell_restarts(const struct row *row)
{
    return row->job->attempt;
}

int64_t cell_requeue(const struct row *row)
{
    return !row->job->spec.no_requeue;
}

int64_t cell_batch_flag(const struct row *row)
{
    return job_is_batch(row->job);
}

int64_t cell_nodes(const struct row *row)
{
    return MAX(row->job->spec.demand.nodes, 1);
}

int64_t cell_cpus_per_task(const struct row *row)
{
    return MAX(row->job->spec.demand.cpus_per_task, 1);
}

int64_t cell_tasks_per_node(const struct row *row)
{
    return row->job->spec.demand.ntasks_per_node;
}

int64_t cell_min_cpus(const struct row *row)
{
    return MAX(cell_tasks_per_node(row), 1) * cell_cpus_per_task(row);
}

int64_t cell_min_mem_mib(const struct row *row)
{
    return row->job->spec.demand.mem_per_cpu_mib ?: MAX(row->job->spec.demand.mem_mib, 0);
}

int64_t cell_min_tmp_mib(const struct row *row)
{
    return row->job->spec.demand.tmp_mib;
}

char *cell_features(const struct row *row)
{
    return str_copy(row->job->spec.demand.constraint);
}

/* "OK" leaves it to the partition. */
char *cell_oversubscribe(const struct row *row)
{
    return str_copy(row->job->spec.demand.oversubscribe ? "YES" : "OK");
}

static char *per_gpu(int64_t amount)
{
    return amount ? str_format("gres/gpu:%" PRId64, amount) : NULL;
}

char *cell_cpus_per_tres(const struct row *row)
{
    return per_gpu(row->job->spec.demand.cpus_per_gpu);
}

char *cell_mem_per_tres(const struct row *row)
{
    return per_gpu(row->job->spec.demand.mem_per_gpu_mib);
}

int64_t cell_submit_ms(const struct row *row)
{
    return row->job->submit_ms;
}

int64_t cell_eligible_ms(const struct row *row)
{
    return row->job->eligible_ms;
}

int64_t cell_expected_end_ms(const struct row *row)
{
    return row->job->end_ms ?: job_deadline_ms(row->job);
}

int64_t cell_time_limit_s(const struct row *row)
{
    int64_t minutes = row->step ? row->step->spec.time_limit_min : row->job->spec.time_limit_min;

    return minutes ? minutes * 60 : SECONDS_UNLIMITED;
}
