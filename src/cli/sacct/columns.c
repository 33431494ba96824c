#include "cli/sacct/columns.h"

#include <inttypes.h>

#include "base/str.h"
#include "cli/output/job_cells.h"
#include "cli/output/times.h"
#include "cli/output/tres.h"
#include "cli/output/usage_cells.h"
#include "cli/sacct/cells.h"
#include "model/shape.h"

/* Defines own_NAME, a cell that is blank in a step's row. */
#define JOB_ONLY(name, text)                       \
    static char *own_##name(const struct row *row) \
    {                                              \
        return row->step ? NULL : (text);          \
    }

static char *state(const struct row *row)
{
    if (!row->step && sacct_state_of(row->job) == STATE_CANCELLED)
        return str_format("CANCELLED by %" PRId64, row->job->cancelled_by);
    return str_copy(state_names[sacct_row_state(row)]);
}

static char *exit_code(const struct row *row)
{
    struct exit_status exit = sacct_row_exit(row);

    return str_format("%" PRId64 ":%" PRId64, exit.code, exit.signal);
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

static char *alloc_tres(const struct row *row)
{
    AUTO(tres) tres = row_granted_tres(row);

    return tres_format_sorted(&tres, row->view->sizes);
}

static char *requested_tres(const struct row *row)
{
    AUTO(tres) tres = tres_of_demand(&row->job->spec.demand);

    return tres_format_sorted(&tres, row->view->sizes);
}

static char *requested_mem(const struct row *row)
{
    int64_t mem_mib = shape_totals(&row->job->spec.demand).mem_mib;
    AUTO(tres) granted = tres_of_grants(&row->job->grants);

    return sizes_format(mem_mib == MEM_ALL ? granted.mem_mib : mem_mib, 'M', row->view->sizes);
}

static char *time_limit(const struct job *job, bool raw)
{
    int64_t minutes = job->spec.time_limit_min;

    if (!minutes)
        return str_copy(job->start_ms ? "UNLIMITED" : "Partition_Limit");
    return raw ? str_of_int(minutes) : times_format_clock(minutes * 60);
}

static char *user_cpu(const struct row *row)
{
    return times_format_cpu(sacct_row_usage(row).user_cpu_ms);
}

static char *system_cpu(const struct row *row)
{
    return times_format_cpu(sacct_row_usage(row).system_cpu_ms);
}

static char *total_cpu(const struct row *row)
{
    struct usage usage = sacct_row_usage(row);

    return times_format_cpu(usage.user_cpu_ms + usage.system_cpu_ms);
}

TEXT_CELL(step_tasks, row->step ? str_of_int(cell_tasks(row)) : NULL)
TEXT_CELL(layout, row->step ? cell_distribution(row) ?: str_copy("Unknown") : NULL)
NUMBER_CELL(alloc_nodes, (int64_t)row_grants(row)->count)
NUMBER_CELL(requested_nodes, row->step ? cell_nodes(row) : row->job->least_nodes)

JOB_ONLY(comment, cell_comment(row))
JOB_ONLY(derived_exit_code, cell_derived_exit_code(row))
JOB_ONLY(features, cell_features(row))
JOB_ONLY(gid, str_of_int(row->job->gid))
JOB_ONLY(group, cell_group(row))
JOB_ONLY(obstacle, cell_obstacle(row))
JOB_ONLY(partition, cell_partition(row))
JOB_ONLY(planned, times_format_clock(cell_planned_s(row)))
JOB_ONLY(planned_cpu, times_format_clock(cell_planned_s(row) * cell_requested_cpus(row)))
JOB_ONLY(planned_cpu_raw, str_of_int(cell_planned_s(row) * cell_requested_cpus(row)))
JOB_ONLY(priority, str_of_int(cell_priority(row)))
JOB_ONLY(qos, cell_qos(row))
JOB_ONLY(requested_mem, requested_mem(row))
JOB_ONLY(requested_tres, requested_tres(row))
JOB_ONLY(reservation, cell_reservation(row))
JOB_ONLY(restarts, str_of_int(row->job->attempt))
JOB_ONLY(stderr, cell_stderr(row))
JOB_ONLY(stdin, cell_stdin(row))
JOB_ONLY(stdout, cell_stdout(row))
JOB_ONLY(submit_line, cell_submit_line(row))
JOB_ONLY(time_limit, time_limit(row->job, false))
JOB_ONLY(time_limit_raw, time_limit(row->job, true))
JOB_ONLY(uid, str_of_int(row->job->uid))
JOB_ONLY(user, cell_user(row))
JOB_ONLY(wckey, cell_wckey(row))
JOB_ONLY(work_dir, cell_work_dir(row))

// clang-format off
/* One with no value is blank, as it is in a Slurm that does not gather it. */
#define COLUMN(title, default_width, ...) \
    {.width = (default_width), .name = (title), .header = (title), __VA_ARGS__}

const struct column sacct_columns[] = {
    COLUMN("Account",              10, cell_account),
    COLUMN("AdminComment",         15),
    COLUMN("AllocCPUS",            10, .number = cell_cpus),
    COLUMN("AllocNodes",           10, .number = alloc_nodes),
    COLUMN("AllocTRES",            10, alloc_tres),
    COLUMN("AssocID",               7),
    COLUMN("AveCPU",               10, cell_ave_cpu),
    COLUMN("AveCPUFreq",           10),
    COLUMN("AveDiskRead",          14, cell_ave_read),
    COLUMN("AveDiskWrite",         14, cell_ave_written),
    COLUMN("AvePages",             10, cell_ave_pages),
    COLUMN("AveRSS",               10, cell_ave_rss),
    COLUMN("AveVMSize",            10, cell_ave_vm),
    COLUMN("BlockID",              16),
    COLUMN("Cluster",              10, cell_cluster),
    COLUMN("Comment",              14, own_comment),
    COLUMN("Constraints",          19, own_features, .keeps_bars = true),
    COLUMN("ConsumedEnergy",       14, cell_energy),
    COLUMN("ConsumedEnergyRaw",    17, cell_energy_raw),
    COLUMN("Container",            19),
    COLUMN("CPUTime",              10, .number = cpu_time_s, AS_CLOCK),
    COLUMN("CPUTimeRAW",           10, .number = cpu_time_s),
    COLUMN("DBIndex",              10, .number = cell_job_id),
    COLUMN("DerivedExitCode",      15, own_derived_exit_code),
    COLUMN("Elapsed",              10, .number = cell_elapsed_s, AS_CLOCK),
    COLUMN("ElapsedRaw",           10, .number = cell_elapsed_s),
    COLUMN("Eligible",             19, .number = eligible_ms, AS_STAMP, "Unknown"),
    COLUMN("End",                  19, .number = cell_end_ms, AS_STAMP, "Unknown"),
    COLUMN("ExitCode",              8, exit_code),
    COLUMN("Extra",                19),
    COLUMN("FailedNode",           10),
    COLUMN("Failure",             -40, cell_failure),
    COLUMN("Flags",                19),
    COLUMN("GID",                   6, own_gid),
    COLUMN("Group",                 9, own_group),
    COLUMN("JobID",               -12, cell_id),
    COLUMN("JobIDRaw",            -12, cell_raw_id),
    COLUMN("JobName",              10, cell_name),
    COLUMN("Layout",                9, layout),
    COLUMN("Licenses",             10),
    MAX_USAGE_COLUMNS(COLUMN),
    COLUMN("McsLabel",             12),
    COLUMN("MinCPU",               10, cell_min_cpu),
    COLUMN("MinCPUNode",           10, cell_min_cpu_node),
    COLUMN("MinCPUTask",           10, cell_min_cpu_task),
    COLUMN("NCPUS",                10, .number = cell_cpus),
    COLUMN("NNodes",                8, .number = cell_nodes),
    COLUMN("NodeList",             15, cell_node_list, .unset = "None assigned"),
    COLUMN("NTasks",                8, step_tasks),
    COLUMN("Partition",            10, own_partition),
    COLUMN("Planned",              10, own_planned),
    COLUMN("PlannedCPU",           10, own_planned_cpu),
    COLUMN("PlannedCPURAW",        13, own_planned_cpu_raw),
    COLUMN("Priority",             10, own_priority),
    COLUMN("QOS",                  10, own_qos),
    COLUMN("QOSRAW",                6),
    COLUMN("QOSREQ",               10, own_qos),
    COLUMN("Reason",               22, own_obstacle),
    COLUMN("ReqCPUFreq",           10, .unset = "Unknown"),
    COLUMN("ReqCPUFreqGov",        13, .unset = "Unknown"),
    COLUMN("ReqCPUFreqMax",        13, .unset = "Unknown"),
    COLUMN("ReqCPUFreqMin",        13, .unset = "Unknown"),
    COLUMN("ReqCPUS",               8, .number = cell_requested_cpus),
    COLUMN("ReqMem",               10, own_requested_mem),
    COLUMN("ReqNodes",              8, .number = requested_nodes),
    COLUMN("ReqTRES",              10, own_requested_tres),
    COLUMN("Reservation",          20, own_reservation),
    COLUMN("ReservationId",         8),
    COLUMN("Reserved",             10, own_planned),
    COLUMN("Restarts",              8, own_restarts),
    COLUMN("ResvCPU",              10, own_planned_cpu),
    COLUMN("ResvCPURAW",           10, own_planned_cpu_raw),
    COLUMN("Start",                19, start_time, .style = AS_STAMP),
    COLUMN("State",                10, state),
    COLUMN("StdErr",               20, own_stderr),
    COLUMN("StdIn",                20, own_stdin),
    COLUMN("StdOut",               20, own_stdout),
    COLUMN("Submit",               19, .number = submit_ms, AS_STAMP),
    COLUMN("SubmitLine",           20, own_submit_line),
    COLUMN("Suspended",            10, .number = cell_suspended_s, AS_CLOCK),
    COLUMN("SystemComment",        15),
    COLUMN("SystemCPU",            10, system_cpu),
    COLUMN("Timelimit",            10, own_time_limit),
    COLUMN("TimelimitRaw",         10, own_time_limit_raw),
    COLUMN("TotalCPU",             10, total_cpu),
    TRES_USAGE_COLUMNS(COLUMN),
    COLUMN("UID",                   6, own_uid),
    COLUMN("User",                  9, own_user),
    COLUMN("UserCPU",              10, user_cpu),
    COLUMN("WCKey",                10, own_wckey),
    COLUMN("WCKeyID",              10),
    COLUMN("WorkDir",              20, own_work_dir),
    {0},
};
// clang-format on
