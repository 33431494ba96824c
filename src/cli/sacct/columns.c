#include "cli/sacct/columns.h"

#include <inttypes.h>

#include "base/str.h"
#include "cli/output/job_cells.h"
#include "cli/output/times.h"
#include "cli/output/tres.h"

/* Defines job_NAME, a cell that is blank in a step's row. */
#define JOB_ONLY(name, text)                       \
    static char *job_##name(const struct row *row) \
    {                                              \
        return row->step ? NULL : (text);          \
    }

enum state sacct_state_of(const struct job *job)
{
    return job->state == STATE_COMPLETING ? job->outcome : job->state;
}

static char *decimal(int64_t number)
{
    return str_format("%" PRId64, number);
}

static char *state(const struct row *row)
{
    /* In Slurm it is the job that times out, and that cancels its script. */
    if (row->step && row->step->key.id == STEP_BATCH && row->step->state == STATE_TIMEOUT)
        return str_copy(state_names[STATE_CANCELLED]);
    if (row->step)
        return str_copy(state_names[row->step->state]);
    if (sacct_state_of(row->job) == STATE_CANCELLED)
        return str_format("CANCELLED by %" PRId64, row->job->cancelled_by);
    return str_copy(state_names[sacct_state_of(row->job)]);
}

/* Of a job that was stopped from outside, only the steps tell how their processes died. */
static char *exit_code(const struct row *row)
{
    enum state ending = sacct_state_of(row->job);
    bool stopped = ending == STATE_CANCELLED || ending == STATE_TIMEOUT;

    return stopped && !row->step ? str_copy("0:0") : cell_exit_code(row);
}

static int64_t submit_ms(const struct row *row)
{
    return row->step ? row->step->start_ms : row->job->submit_ms;
}

static int64_t eligible_ms(const struct row *row)
{
    return row->step ? row->step->start_ms : row->job->eligible_ms;
}

static char *start_time(const struct row *row)
{
    if (!row->job->start_ms)
        return str_copy(row->job->end_ms ? "None" : "Unknown");
    return times_format_stamp(cell_start_ms(row), row->view->time_form, row->view->now_ms);
}

static int64_t cpu_time_s(const struct row *row)
{
    return cell_elapsed_s(row) * cell_cpus(row);
}

static int64_t alloc_nodes(const struct row *row)
{
    return row->job->grant.node != NULL;
}

static int64_t requested_cpus(const struct row *row)
{
    return row->step ? cell_cpus(row) : demand_cpus(&row->job->spec.demand);
}

static char *step_tasks(const struct row *row)
{
    return row->step ? decimal(row->step->ntasks) : NULL;
}

static char *alloc_tres(const struct row *row)
{
    AUTO(tres) tres = tres_of_grant(row->step ? &row->step->grant : &row->job->grant);

    if (row->step) {
        tres.billing = 0;
        tres.with_no_mem = true;
    }
    return tres_format_sorted(&tres, row->view->sizes);
}

static char *requested_tres(const struct row *row)
{
    AUTO(tres) tres = tres_of_demand(&row->job->spec.demand);

    return tres_format_sorted(&tres, row->view->sizes);
}

static char *requested_mem(const struct row *row)
{
    int64_t mem_mib = demand_mem_mib(&row->job->spec.demand);

    return sizes_format(mem_mib == MEM_ALL ? row->job->grant.mem_mib : mem_mib, 'M',
                        row->view->sizes);
}

/* What keeps it from running, other than its turn in the queue. */
static char *obstacle(const struct row *row)
{
    bool blocked = job_is_held(row->job) || row->job->reason == REASON_NODE_UNAVAILABLE;

    return str_copy(reason_names[blocked ? row->job->reason : REASON_NONE]);
}

static char *time_limit(const struct job *job, bool raw)
{
    int64_t minutes = job->spec.time_limit_min;

    if (!minutes)
        return str_copy(job->start_ms ? "UNLIMITED" : "Partition_Limit");
    return raw ? decimal(minutes) : times_format_clock(minutes * 60);
}

static char *max_rss(const struct row *row)
{
    if (!row->step || !state_is_final(row->step->state))
        return NULL;
    return sizes_format(row->step->end.max_rss_kib, 'K', row->view->sizes);
}

/* The CPU time of a step, or of all the steps of a job. */
static struct step_end usage_of(const struct row *row)
{
    if (row->step)
        return row->step->end;

    AUTO(rows) steps = rows_of_steps(row);
    struct step_end sum = {0};
    vec_each (step_row, &steps) {
        sum.user_cpu_ms += step_row->step->end.user_cpu_ms;
        sum.system_cpu_ms += step_row->step->end.system_cpu_ms;
    }
    return sum;
}

static char *user_cpu(const struct row *row)
{
    return times_format_cpu(usage_of(row).user_cpu_ms);
}

static char *system_cpu(const struct row *row)
{
    return times_format_cpu(usage_of(row).system_cpu_ms);
}

static char *total_cpu(const struct row *row)
{
    struct step_end usage = usage_of(row);

    return times_format_cpu(usage.user_cpu_ms + usage.system_cpu_ms);
}

JOB_ONLY(comment, cell_comment(row))
JOB_ONLY(derived_exit_code, cell_derived_exit_code(row))
JOB_ONLY(gid, decimal(row->job->gid))
JOB_ONLY(group, cell_group(row))
JOB_ONLY(obstacle, obstacle(row))
JOB_ONLY(partition, cell_partition(row))
JOB_ONLY(priority, decimal(cell_priority(row)))
JOB_ONLY(requested_mem, requested_mem(row))
JOB_ONLY(requested_tres, requested_tres(row))
JOB_ONLY(restarts, decimal(row->job->attempt))
JOB_ONLY(time_limit, time_limit(row->job, false))
JOB_ONLY(time_limit_raw, time_limit(row->job, true))
JOB_ONLY(uid, decimal(row->job->uid))
JOB_ONLY(user, cell_user(row))
JOB_ONLY(work_dir, cell_work_dir(row))

// clang-format off
/* One with no value is blank, as it is in a Slurm that does not gather it. */
#define COLUMN(title, default_width, ...) \
    {.width = (default_width), .name = (title), .header = (title), __VA_ARGS__}

const struct column sacct_columns[] = {
    COLUMN("Account",              10),
    COLUMN("AdminComment",         15),
    COLUMN("AllocCPUS",            10, .number = cell_cpus),
    COLUMN("AllocNodes",           10, .number = alloc_nodes),
    COLUMN("AllocTRES",            10, alloc_tres),
    COLUMN("AssocID",               7),
    COLUMN("AveCPU",               10),
    COLUMN("AveCPUFreq",           10),
    COLUMN("AveDiskRead",          14),
    COLUMN("AveDiskWrite",         14),
    COLUMN("AvePages",             10),
    COLUMN("AveRSS",               10),
    COLUMN("AveVMSize",            10),
    COLUMN("Cluster",              10, cell_cluster),
    COLUMN("Comment",              14, job_comment),
    COLUMN("Constraints",          19),
    COLUMN("ConsumedEnergy",       14),
    COLUMN("ConsumedEnergyRaw",    17),
    COLUMN("Container",            19),
    COLUMN("CPUTime",              10, .number = cpu_time_s, AS_CLOCK),
    COLUMN("CPUTimeRAW",           10, .number = cpu_time_s),
    COLUMN("DerivedExitCode",      15, job_derived_exit_code),
    COLUMN("Elapsed",              10, .number = cell_elapsed_s, AS_CLOCK),
    COLUMN("ElapsedRaw",           10, .number = cell_elapsed_s),
    COLUMN("Eligible",             19, .number = eligible_ms, AS_STAMP, "Unknown"),
    COLUMN("End",                  19, .number = cell_end_ms, AS_STAMP, "Unknown"),
    COLUMN("ExitCode",              8, exit_code),
    COLUMN("Failure",             -40, cell_failure),
    COLUMN("GID",                   6, job_gid),
    COLUMN("Group",                 9, job_group),
    COLUMN("JobID",               -12, cell_id),
    COLUMN("JobIDRaw",            -12, cell_id),
    COLUMN("JobName",              10, cell_name),
    COLUMN("MaxDiskRead",          12),
    COLUMN("MaxDiskReadNode",      15),
    COLUMN("MaxDiskReadTask",      15),
    COLUMN("MaxDiskWrite",         12),
    COLUMN("MaxDiskWriteNode",     16),
    COLUMN("MaxDiskWriteTask",     16),
    COLUMN("MaxPages",              8),
    COLUMN("MaxPagesNode",         12),
    COLUMN("MaxPagesTask",         14),
    COLUMN("MaxRSS",               10, max_rss),
    COLUMN("MaxRSSNode",           10),
    COLUMN("MaxRSSTask",           10),
    COLUMN("MaxVMSize",            10),
    COLUMN("MaxVMSizeNode",        14),
    COLUMN("MaxVMSizeTask",        14),
    COLUMN("McsLabel",             12),
    COLUMN("MinCPU",               10),
    COLUMN("MinCPUNode",           10),
    COLUMN("MinCPUTask",           10),
    COLUMN("NCPUS",                10, .number = cell_cpus),
    COLUMN("NNodes",                8, .number = cell_nodes),
    COLUMN("NodeList",             15, cell_node, .unset = "None assigned"),
    COLUMN("NTasks",                8, step_tasks),
    COLUMN("Partition",            10, job_partition),
    COLUMN("Priority",             10, job_priority),
    COLUMN("QOS",                  10),
    COLUMN("QOSRAW",                6),
    COLUMN("Reason",               22, job_obstacle),
    COLUMN("ReqCPUFreq",           10, .unset = "Unknown"),
    COLUMN("ReqCPUFreqGov",        13, .unset = "Unknown"),
    COLUMN("ReqCPUFreqMax",        13, .unset = "Unknown"),
    COLUMN("ReqCPUFreqMin",        13, .unset = "Unknown"),
    COLUMN("ReqCPUS",               8, .number = requested_cpus),
    COLUMN("ReqMem",               10, job_requested_mem),
    COLUMN("ReqNodes",              8, .number = cell_nodes),
    COLUMN("ReqTRES",              10, job_requested_tres),
    COLUMN("Reservation",          20),
    COLUMN("ReservationId",         8),
    COLUMN("Restarts",              8, job_restarts),
    COLUMN("Start",                19, start_time, .style = AS_STAMP),
    COLUMN("State",                10, state),
    COLUMN("Submit",               19, .number = submit_ms, AS_STAMP),
    COLUMN("Suspended",            10, .unset = "00:00:00"),
    COLUMN("SystemComment",        15),
    COLUMN("SystemCPU",            10, system_cpu),
    COLUMN("Timelimit",            10, job_time_limit),
    COLUMN("TimelimitRaw",         10, job_time_limit_raw),
    COLUMN("TotalCPU",             10, total_cpu),
    COLUMN("TRESUsageInAve",       14),
    COLUMN("TRESUsageInMax",       14),
    COLUMN("TRESUsageInMaxNode",   18),
    COLUMN("TRESUsageInMaxTask",   18),
    COLUMN("TRESUsageInMin",       14),
    COLUMN("TRESUsageInMinNode",   18),
    COLUMN("TRESUsageInMinTask",   18),
    COLUMN("TRESUsageInTot",       14),
    COLUMN("TRESUsageOutAve",      15),
    COLUMN("TRESUsageOutMax",      15),
    COLUMN("TRESUsageOutMaxNode",  19),
    COLUMN("TRESUsageOutMaxTask",  19),
    COLUMN("TRESUsageOutMin",      15),
    COLUMN("TRESUsageOutMinNode",  19),
    COLUMN("TRESUsageOutMinTask",  19),
    COLUMN("TRESUsageOutTot",      15),
    COLUMN("UID",                   6, job_uid),
    COLUMN("User",                  9, job_user),
    COLUMN("UserCPU",              10, user_cpu),
    COLUMN("WCKey",                10),
    COLUMN("WCKeyID",              10),
    COLUMN("WorkDir",              20, job_work_dir),
    {0},
};
// clang-format on
