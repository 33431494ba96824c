#include "cli/output/job_cells.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/str.h"
#include "cli/output/column.h"
#include "cli/output/times.h"
#include "model/mail.h"
#include "model/pattern.h"
#include "model/shape.h"

enum {
    TASKS_TEXT_BYTES = 64 /* unless SLURM_BITSTR_LEN says otherwise */
};

/* Each defines cell_NAME, which is a member of the job as it stands. */
#define JOB_TEXT(name, member)               \
    char *cell_##name(const struct row *row) \
    {                                        \
        return str_copy(row->job->member);   \
    }
#define JOB_NUMBER(name, member)               \
    int64_t cell_##name(const struct row *row) \
    {                                          \
        return row->job->member;               \
    }

JOB_TEXT(account, spec.account)
JOB_TEXT(qos, spec.qos ?: NORMAL_QOS)
JOB_TEXT(wckey, spec.wckey)
JOB_TEXT(planned_nodes, forecast.nodes)
JOB_TEXT(reservation, spec.reservation)
JOB_TEXT(comment, spec.comment)
JOB_TEXT(command, spec.command)
JOB_TEXT(work_dir, spec.work_dir)
JOB_TEXT(submit_host, spec.submit_host)
JOB_TEXT(submit_line, spec.submit_line)
JOB_TEXT(features, spec.demand.constraint)
JOB_TEXT(prefer, spec.demand.prefer)
JOB_TEXT(required_nodes, spec.demand.nodelist)
JOB_TEXT(excluded_nodes, spec.demand.exclude)

JOB_NUMBER(job_id, id)
JOB_NUMBER(array_id, array.id)
JOB_NUMBER(uid, uid)
JOB_NUMBER(gid, gid)
JOB_NUMBER(restarts, attempt)
JOB_NUMBER(submit_ms, submit_ms)
JOB_NUMBER(eligible_ms, eligible_ms)
JOB_NUMBER(suspend_ms, suspend_ms)
JOB_NUMBER(nice, spec.nice)
JOB_NUMBER(array_limit, spec.array_limit)
JOB_NUMBER(time_limit_min, spec.time_limit_min)
JOB_NUMBER(contiguous, spec.demand.contiguous)
JOB_NUMBER(min_tmp_mib, spec.demand.tmp_mib)
JOB_NUMBER(tasks_per_node, spec.demand.ntasks_per_node)
JOB_NUMBER(deadline_ms, spec.deadline_ms)
JOB_NUMBER(preempt_ms, preempt_ms)
JOB_NUMBER(time_min, spec.time_min)
JOB_NUMBER(tasks_per_socket, spec.demand.ntasks_per_socket)
JOB_NUMBER(tasks_per_core, spec.demand.ntasks_per_core)
JOB_NUMBER(tasks_per_gpu, spec.demand.ntasks_per_gpu)
JOB_NUMBER(asked_sockets, spec.demand.sockets_per_node)
JOB_NUMBER(asked_cores, spec.demand.cores_per_socket)
JOB_NUMBER(asked_threads, spec.demand.threads_per_core)
JOB_NUMBER(mem_per_cpu_mib, spec.demand.mem_per_cpu_mib)

const struct grants *row_grants(const struct row *row)
{
    return row->step ? &row->step->grants : &row->job->grants;
}

/* A step that takes no memory for itself may use all of its job's. */
static int64_t step_mem_mib(const struct job *job, const struct step *step)
{
    int64_t mib = 0;

    vec_each (grant, &step->grants) {
        const struct grant *of_job = grants_find(&job->grants, grant->node);

        mib += grant->mem_mib ?: of_job ? of_job->mem_mib : 0;
    }
    return mib;
}

struct tres row_granted_tres(const struct row *row)
{
    struct tres tres = tres_of_grants(row_grants(row));

    tres.billing = row->job->billing;
    if (row->step) {
        tres.mem_mib = step_mem_mib(row->job, row->step);
        tres.billing = 0;
        tres.with_no_mem = true;
    }
    if (row->job->mem_uncounted)
        tres.mem_mib = 0;
    return tres;
}

static const struct demand *demand_of(const struct row *row)
{
    return row->step ? &row->step->spec.demand : &row->job->spec.demand;
}

char *row_format_gres(const struct row *row, const struct grant *grant)
{
    const struct node_status *status = view_find_node(row->view, grant->node);
    AUTO(amounts) granted = {0};

    amounts_add_granted(&granted, grant, status ? &status->node.inventory.gpus : NULL);
    return amounts_format(&granted, DETAIL_INDEXES);
}

/* Slurm counts the NUL among the bytes, and takes 0 for no limit. */
static char *format_waiting(const struct job *job, int64_t max_bytes)
{
    AUTO_FREE char *tasks = spans_format(&job->array.waiting);
    struct buf text = {0};

    if (max_bytes && (int64_t)strlen(tasks) >= max_bytes)
        buf_printf(&text, "%.*s...", (int)MAX(max_bytes - (int64_t)sizeof "...", 0), tasks);
    else
        buf_add_str(&text, tasks);
    if (job->spec.array_limit)
        buf_printf(&text, "%%%" PRId64, job->spec.array_limit);
    return buf_take(&text);
}

char *cell_waiting_tasks(const struct row *row)
{
    return row->job->array.waiting.count ? format_waiting(row->job, 0) : NULL;
}

char *cell_array_tasks(const struct row *row)
{
    const struct array *array = &row->job->array;
    int64_t max_bytes = TASKS_TEXT_BYTES;

    if (!array->waiting.count)
        return array->id ? str_of_int(array->task) : NULL;
    str_to_int(getenv("SLURM_BITSTR_LEN") ?: "", 0, INT32_MAX, &max_bytes);
    return format_waiting(row->job, max_bytes);
}

char *cell_raw_id(const struct row *row)
{
    return row->step ? step_key_format(&row->step->key) : str_of_int(row->job->id);
}

char *cell_id(const struct row *row)
{
    const struct array *array = &row->job->array;

    if (!array->id)
        return cell_raw_id(row);

    AUTO_FREE char *tasks = cell_array_tasks(row);
    AUTO_FREE char *step = row->step ? step_id_format(row->step->key.id) : NULL;
    if (array->waiting.count)
        return str_format("%" PRId64 "_[%s]", array->id, tasks);
    return str_format("%" PRId64 "_%s%s%s", array->id, tasks, step ? "." : "", step ?: "");
}

int64_t cell_id_rank(const struct row *row)
{
    const struct array *array = &row->job->array;
    int64_t after_all = SPANS_INDEX_MAX + 1;

    return (array->id ?: row->job->id) * (after_all + 1) +
           (array->waiting.count ? after_all : array->task);
}

char *cell_name(const struct row *row)
{
    return str_copy(row->step ? row->step->spec.name : row->job->spec.name);
}

char *cell_state(const struct row *row)
{
    bool follows_job =
        !row->step || (row->step->state == STATE_RUNNING && row->job->state == STATE_SUSPENDED);

    return str_copy(state_names[follows_job ? row->job->state : row->step->state]);
}

char *cell_node_list(const struct row *row)
{
    return grants_nodelist(row_grants(row));
}

static char *format_exit(struct exit_status exit)
{
    return str_format("%" PRId64 ":%" PRId64, exit.code, exit.signal);
}

char *cell_exit_code(const struct row *row)
{
    return format_exit(row->step ? row->step->end.exit : row->job->exit);
}

char *cell_derived_exit_code(const struct row *row)
{
    return format_exit(row->job->worst_step_exit);
}

char *cell_failure(const struct row *row)
{
    return column_join_lines(row->step ? row->step->end.failure : row->job->failure);
}

char *cell_distribution(const struct row *row)
{
    static const char *const names[] = {
        [DISTRIBUTION_BLOCK] = "Block",
        [DISTRIBUTION_CYCLIC] = "Cyclic",
        [DISTRIBUTION_PLANE] = "Plane",
        [DISTRIBUTION_ARBITRARY] = "Arbitrary",
    };
    /* Slurm calls it cyclic where no node has a second task, and so the two are the same. */
    bool one_each = cell_tasks(row) <= cell_nodes(row);
    enum distribution distribution = demand_of(row)->distribution;

    if (row->step && row->step->key.id == STEP_BATCH)
        return NULL;
    return str_copy(names[distribution ?: one_each ? DISTRIBUTION_CYCLIC : DISTRIBUTION_BLOCK]);
}

char *cell_tres_per_node(const struct row *row)
{
    return tres_per_node(demand_of(row));
}

char *cell_tres_per_job(const struct row *row)
{
    return tres_of_gpu_option(demand_of(row)->gpus);
}

char *cell_tres_per_socket(const struct row *row)
{
    return tres_of_gpu_option(demand_of(row)->gpus_per_socket);
}

char *cell_tres_per_task(const struct row *row)
{
    return tres_of_gpu_option(demand_of(row)->gpus_per_task);
}

static char *per_gpu(int64_t amount)
{
    return amount ? str_format("gres/gpu:%" PRId64, amount) : NULL;
}

char *cell_cpus_per_tres(const struct row *row)
{
    return per_gpu(demand_of(row)->cpus_per_gpu);
}

char *cell_mem_per_tres(const struct row *row)
{
    return per_gpu(demand_of(row)->mem_per_gpu_mib);
}

/* --noconvert does not reach these two in Slurm. */
char *cell_requested_tres(const struct row *row)
{
    AUTO(tres) tres = tres_of_demand(&row->job->spec.demand);

    return tres_format(&tres, (struct size_style){0});
}

char *cell_alloc_tres(const struct row *row)
{
    AUTO(tres) tres = row_granted_tres(row);

    return tres.nodes ? tres_format(&tres, (struct size_style){0}) : NULL;
}

int64_t cell_nodes(const struct row *row)
{
    return (int64_t)row_grants(row)->count ?: row->job->least_nodes;
}

int64_t cell_max_nodes(const struct row *row)
{
    return (int64_t)row->job->grants.count ?: row->job->spec.demand.max_nodes ?: cell_nodes(row);
}

int64_t cell_cpus(const struct row *row)
{
    return grants_cpus(row_grants(row)) ?: shape_totals(demand_of(row)).cpus;
}

int64_t cell_tasks(const struct row *row)
{
    return grants_tasks(row_grants(row)) ?: shape_totals(demand_of(row)).tasks;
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

/* Only the job keeps count of suspensions that are over, and its script has had them all. */
int64_t cell_suspended_s(const struct row *row)
{
    const struct job *job = row->job;
    int64_t ms = !row->step || row->step->key.id == STEP_BATCH ? job->paused_ms : 0;

    if (job->state == STATE_SUSPENDED && !cell_end_ms(row))
        return ms / 1000 + MAX(row->view->now_ms / 1000 - job->suspend_ms / 1000, 0);
    return ms / 1000;
}

int64_t cell_elapsed_s(const struct row *row)
{
    int64_t start_ms = cell_start_ms(row), end_ms = cell_end_ms(row) ?: row->view->now_ms;

    /* Rounded as the two times are, so that the columns agree. */
    return start_ms ? MAX(end_ms / 1000 - start_ms / 1000 - cell_suspended_s(row), 0) : 0;
}

int64_t cell_s_before_suspend(const struct row *row)
{
    const struct job *job = row->job;

    return MAX(job->suspend_ms / 1000 - job->start_ms / 1000 - job->paused_ms / 1000, 0);
}

int64_t cell_time_limit_s(const struct row *row)
{
    int64_t minutes = row->step ? row->step->spec.time_limit_min : row->job->spec.time_limit_min;

    return minutes ? minutes * 60 : SECONDS_UNLIMITED;
}

int64_t cell_expected_start_ms(const struct row *row)
{
    const struct job *job = row->job;

    return cell_start_ms(row) ?: job->forecast.start_ms ?: job->spec.begin_ms > row->view->now_ms ? job->spec.begin_ms : 0;
}

int64_t cell_expected_end_ms(const struct row *row)
{
    const struct job *job = row->job;
    int64_t start_ms = cell_expected_start_ms(row);

    if (job->end_ms || !start_ms || !job->spec.time_limit_min)
        return job->end_ms;
    return start_ms + job->paused_ms + job->spec.time_limit_min * 60 * 1000;
}

int64_t cell_last_considered_ms(const struct row *row)
{
    return row->job->start_ms ?: row->job->submit_ms;
}

char *cell_reason(const struct row *row)
{
    return str_copy(job_reason(row->job));
}

char *cell_dependency(const struct row *row)
{
    return dependencies_format(&row->job->dependencies);
}

char *cell_partition(const struct row *row)
{
    return str_copy(job_partition(row->job));
}

char *cell_user(const struct row *row)
{
    return str_copy(names_user(&row->view->names, row->job->uid));
}

char *cell_group(const struct row *row)
{
    return str_copy(names_group(&row->view->names, row->job->gid));
}

char *cell_batch_host(const struct row *row)
{
    const struct job *job = row->job;

    if (!job->grants.count)
        return NULL;
    return str_copy(job_is_batch(job) ? job->grants.items[0].node : job->spec.submit_host);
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

/* "OK" leaves it to the partition. */
char *cell_oversubscribe(const struct row *row)
{
    const struct demand *demand = &row->job->spec.demand;

    if (demand->exclusive)
        return str_copy(demand->exclusive == EXCLUSIVE_USER ? "USER" : "NO");
    return str_copy(demand->oversubscribe ? "YES" : "OK");
}

char *cell_mail_user(const struct row *row)
{
    const struct mail *mail = &row->job->spec.mail;

    return bitmap_count(&mail->events) ? str_copy(mail->user) ?: cell_user(row) : NULL;
}

char *cell_mail_events(const struct row *row)
{
    return mail_events_format(&row->job->spec.mail.events);
}

int64_t cell_priority(const struct row *row)
{
    return job_priority(row->job);
}

int64_t cell_requeue(const struct row *row)
{
    return !row->job->spec.no_requeue;
}

int64_t cell_batch_flag(const struct row *row)
{
    return job_is_batch(row->job);
}

int64_t cell_cpus_per_task(const struct row *row)
{
    return MAX(row->job->spec.demand.cpus_per_task, 1);
}

int64_t cell_min_cpus(const struct row *row)
{
    int64_t for_tasks = MAX(cell_tasks_per_node(row), 1) * cell_cpus_per_task(row);

    return MAX(for_tasks, row->job->spec.demand.min_cpus);
}

int64_t cell_mem_per_node_mib(const struct row *row)
{
    return MAX(row->job->spec.demand.mem_mib, 0);
}

int64_t cell_min_mem_mib(const struct row *row)
{
    return cell_mem_per_cpu_mib(row) ?: cell_mem_per_node_mib(row);
}
