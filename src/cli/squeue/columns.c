#include "cli/squeue/columns.h"

#include "base/str.h"
#include "cli/output/job_cells.h"
#include "cli/output/times.h"
#include "cli/output/tres.h"

static char *state_compact(const struct row *row)
{
    return str_copy(state_code(row->job->state));
}

static char *reason_or_nodes(const struct row *row)
{
    switch (row->job->state) {
    case STATE_PENDING:
    case STATE_FAILED:
    case STATE_TIMEOUT:
    case STATE_OUT_OF_MEMORY:
        return str_format("(%s)", reason_names[row->job->reason]);
    default:
        return cell_node(row);
    }
}

static char *priority_fraction(const struct row *row)
{
    return str_format("%.14f", (double)cell_priority(row) / UINT32_MAX);
}

static char *end_time(const struct row *row)
{
    int64_t end_ms = cell_expected_end_ms(row);

    if (!end_ms)
        return row->job->start_ms ? str_copy("NONE") : NULL;
    return times_format_stamp(end_ms, row->view->time_form, row->view->now_ms);
}

static int64_t time_left_s(const struct row *row)
{
    int64_t limit_s = cell_time_limit_s(row);

    return limit_s == SECONDS_UNLIMITED ? limit_s : MAX(limit_s - cell_elapsed_s(row), 0);
}

static int64_t pending_s(const struct row *row)
{
    return MAX((cell_start_ms(row) ?: row->view->now_ms) / 1000 - row->job->submit_ms / 1000, 0);
}

/* As wait() gives it. */
static int64_t exit_word(const struct row *row)
{
    return row->job->exit.code << 8 | row->job->exit.signal;
}

static char *tres_alloc(const struct row *row)
{
    const struct job *job = row->job;
    AUTO(tres)
    tres = job->grant.node ? tres_of_grant(&job->grant) : tres_of_demand(&job->spec.demand);

    /* --noconvert does not reach this column in Slurm. */
    return tres_format(&tres, (struct size_style){0});
}

static char *step_state(const struct row *row)
{
    return str_copy(state_names[row->step->state]);
}

/* A job's batch step sorts after its others. */
static int64_t step_rank(const struct row *row)
{
    return row->job->id << 32 | (uint32_t)row->step->key.id;
}

// clang-format off
const struct column squeue_job_columns[] = {
    {"AccrueTime",     0,   "ACCRUE_TIME",      .number = cell_eligible_ms, AS_STAMP, "N/A"},
    {"AllocNodes",     0,   "ALLOC_NODES",      cell_submit_host},
    {"ArrayJobID",     'F', "ARRAY_JOB_ID",     .number = cell_job_id},
    {"BatchFlag",      0,   "BATCH_FLAG",       .number = cell_batch_flag},
    {"BatchHost",      'B', "EXEC_HOST",        cell_batch_host, .unset = "n/a"},
    {"Cluster",        0,   "CLUSTER",          cell_cluster},
    {"Command",        'o', "COMMAND",          cell_command, .unset = "(null)"},
    {"Comment",        'k', "COMMENT",          cell_comment, .unset = "(null)"},
    {"cpus-per-task",  0,   "CPUS_PER_TASK",    .number = cell_cpus_per_task},
    {"cpus-per-tres",  0,   "CPUS_PER_TRES",    cell_cpus_per_tres, .unset = "N/A"},
    {"EligibleTime",   0,   "ELIGIBLE_TIME",    .number = cell_eligible_ms, AS_STAMP, "N/A"},
    {"EndTime",        'e', "END_TIME",         end_time, cell_expected_end_ms, .unset = "N/A"},
    {"exit_code",      0,   "EXIT_CODE",        .number = exit_word},
    {"Feature",        'f', "FEATURES",         cell_features, .unset = "(null)"},
    {"Gres",           0,   "TRES_PER_NODE",    cell_tres_per_node, .unset = "N/A"},
    {"GroupID",        'G', "GROUP",            .number = cell_gid},
    {"GroupName",      'g', "GROUP",            cell_group},
    {"JobArrayID",     'i', "JOBID",            cell_id, cell_job_id},
    {"JobID",          'A', "JOBID",            .number = cell_job_id},
    {"MaxCPUs",        0,   "MAX_CPUS",         .number = cell_cpus},
    {"MaxNodes",       0,   "MAX_NODES",        .number = cell_nodes},
    {"mem-per-tres",   0,   "MEM_PER_TRES",     cell_mem_per_tres, .unset = "N/A"},
    {"MinCpus",        'c', "MIN_CPUS",         .number = cell_min_cpus},
    {"MinMemory",      'm', "MIN_MEMORY",       .number = cell_min_mem_mib, AS_MIB},
    {"MinTmpDisk",     'd', "MIN_TMP_DISK",     .number = cell_min_tmp_mib, AS_MIB},
    {"Name",           'j', "NAME",             cell_name},
    {"NodeList",       'N', "NODELIST",         cell_node},
    {"NTPerNode",      0,   "NTASKS_PER_NODE",  .number = cell_tasks_per_node},
    {"NumCPUs",        'C', "CPUS",             .number = cell_cpus},
    {"NumNodes",       'D', "NODES",            .number = cell_nodes},
    {"NumTasks",       0,   "TASKS",            .number = cell_tasks},
    {"OverSubscribe",  'h', "OVER_SUBSCRIBE",   cell_oversubscribe},
    {"Partition",      'P', "PARTITION",        cell_partition},
    {"PendingTime",    0,   "PENDING_TIME",     .number = pending_s},
    {"Priority",       'p', "PRIORITY",         priority_fraction, cell_priority},
    {"PriorityLong",   'Q', "PRIORITY",         .number = cell_priority},
    {"Reason",         'r', "REASON",           cell_reason},
    {"ReasonList",     'R', "NODELIST(REASON)", reason_or_nodes},
    {"Requeue",        0,   "REQUEUE",          .number = cell_requeue},
    {"RestartCnt",     0,   "RESTART_COUNT",    .number = cell_restarts},
    {"StartTime",      'S', "START_TIME",       .number = cell_start_ms, AS_STAMP, "N/A"},
    {"State",          'T', "STATE",            cell_state},
    {"StateCompact",   't', "ST",               state_compact},
    {"StdErr",         0,   "STDERR",           cell_stderr, .unset = "N/A"},
    {"StdIn",          0,   "STDIN",            cell_stdin, .unset = "(null)"},
    {"StdOut",         0,   "STDOUT",           cell_stdout, .unset = "N/A"},
    {"SubmitTime",     'V', "SUBMIT_TIME",      .number = cell_submit_ms, AS_STAMP},
    {"TimeLeft",       'L', "TIME_LEFT",        .number = time_left_s, AS_SPAN},
    {"TimeLimit",      'l', "TIME_LIMIT",       .number = cell_time_limit_s, AS_SPAN},
    {"TimeUsed",       'M', "TIME",             .number = cell_elapsed_s, AS_SPAN},
    {"tres",           0,   "TRES_ALLOC",       tres_alloc},
    {"tres-alloc",     0,   "TRES_ALLOC",       tres_alloc},
    {"tres-per-job",   0,   "TRES_PER_JOB",     cell_tres_per_job, .unset = "N/A"},
    {"tres-per-node",  'b', "TRES_PER_NODE",    cell_tres_per_node, .unset = "N/A"},
    {"UserID",         'U', "UID",              .number = cell_uid},
    {"UserName",       'u', "USER",             cell_user},
    {"WorkDir",        'Z', "WORK_DIR",         cell_work_dir},

    /* What no job has here. */
    {"Account",          'a', "ACCOUNT",            .unset = "(null)"},
    {"admin_comment",    0,   "ADMIN_COMMENT",      .unset = "(null)"},
    {"AllocSID",         0,   "ALLOC_SID",          .unset = "0"},
    {"ArrayTaskID",      'K', "ARRAY_TASK_ID",      .unset = "N/A"},
    {"AssocID",          0,   "ASSOC_ID",           .unset = "0"},
    {"BoardsPerNode",    0,   "BOARDS_PER_NODE",    .unset = "0"},
    {"BurstBuffer",      0,   "BURST_BUFFER",       .unset = "(null)"},
    {"BurstBufferState", 0,   "BURST_BUFFER_STATE", .unset = "(null)"},
    {"ClusterFeature",   0,   "CLUSTER_FEATURES",   .unset = "(null)"},
    {"Container",        0,   "CONTAINER",          .unset = "(null)"},
    {"Contiguous",       'O', "CONTIGUOUS",         .unset = "0"},
    {"Cores",            'I', "CORES_PER_SOCKET",   .unset = "*"},
    {"CoreSpec",         'X', "CORE_SPEC",          .unset = "N/A"},
    {"Deadline",         0,   "DEADLINE",           .unset = "N/A"},
    {"DelayBoot",        0,   "DELAY_BOOT",         .unset = "0:00"},
    {"Dependency",       'E', "DEPENDENCY",         .unset = "(null)"},
    {"ExcNodes",         'x', "EXC_NODES",          .unset = ""},
    {"HetJobID",         0,   "HET_JOB_ID",         .unset = "N/A"},
    {"HetJobIDSet",      0,   "HET_JOB_ID_SET",     .unset = "N/A"},
    {"HetJobOffset",     0,   "HET_JOB_OFFSET",     .unset = "N/A"},
    {"Licenses",         'W', "LICENSES",           .unset = "(null)"},
    {"MCSLabel",         0,   "MCSLABEL",           .unset = "(null)"},
    {"MinTime",          0,   "TIME_MIN",           .unset = "0:00"},
    {"Network",          0,   "NETWORK",            .unset = "(null)"},
    {"Nice",             'y', "NICE",               .unset = "0"},
    {"NTPerBoard",       0,   "NTASKS_PER_BOARD",   .unset = "0"},
    {"NTPerCore",        0,   "NTASKS_PER_CORE",    .unset = "N/A"},
    {"NTPerSocket",      0,   "NTASKS_PER_SOCKET",  .unset = "N/A"},
    {"Origin",           0,   "ORIGIN",             .unset = "NA"},
    {"OriginRaw",        0,   "ORIGIN_RAW",         .unset = "NA"},
    {"PreemptTime",      0,   "PREEMPT_TIME",       .unset = "N/A"},
    {"Prefer",           0,   "PREFER",             .unset = "(null)"},
    {"Profile",          0,   "PROFILE",            .unset = "NotSet"},
    {"QOS",              'q', "QOS",                .unset = "(null)"},
    {"Reboot",           0,   "REBOOT",             .unset = "0"},
    {"ReqNodes",         'n', "REQ_NODES",          .unset = ""},
    {"ReqSwitch",        0,   "REQ_SWITCH",         .unset = "0"},
    {"Reservation",      'v', "RESERVATION",        .unset = "(null)"},
    {"ResizeTime",       0,   "RESIZE_TIME",        .unset = "N/A"},
    {"SchedNodes",       'Y', "SCHEDNODES",         .unset = "(null)"},
    {"SCT",              'z', "S:C:T",              .unset = "*:*:*"},
    {"SelectJobInfo",    's', "",                   .unset = ""},
    {"Sockets",          'H', "SOCKETS_PER_NODE",   .unset = "*"},
    {"SPerBoard",        0,   "SOCKETS_PER_BOARD",  .unset = "0"},
    {"system_comment",   0,   "SYSTEM_COMMENT",     .unset = "(null)"},
    {"Threads",          'J', "THREADS_PER_CORE",   .unset = "*"},
    {"tres-bind",        0,   "TRES_BIND",          .unset = "N/A"},
    {"tres-freq",        0,   "TRES_FREQ",          .unset = "N/A"},
    {"tres-per-socket",  0,   "TRES_PER_SOCKET",    .unset = "N/A"},
    {"tres-per-task",    0,   "TRES_PER_TASK",      .unset = "N/A"},
    {"Wait4Switch",      0,   "WAIT4SWITCH",        .unset = "0:00"},
    {"WCKey",            'w', "WCKEY",              .unset = "(null)"},
    {0},
};

const struct column squeue_step_columns[] = {
    {"ArrayJobID",    0,   "ARRAY_JOB_ID",  .unset = "0"},
    {"ArrayTaskID",   0,   "ARRAY_TASK_ID", .unset = "N/A"},
    {"Cluster",       0,   "CLUSTER",       cell_cluster},
    {"JobID",         0,   "JOB_ID",        .number = cell_job_id},
    {"Nodes",         'N', "NODELIST",      cell_node},
    {"NumCPUs",       0,   "NUM_CPUS",      .number = cell_cpus},
    {"NumTasks",      'A', "TASKS",         .number = cell_tasks},
    {"Partition",     'P', "PARTITION",     cell_partition},
    {"StartTime",     'S', "START_TIME",    .number = cell_start_ms, AS_STAMP, "N/A"},
    {"StepID",        'i', "STEPID",        cell_id, step_rank},
    {"StepName",      'j', "NAME",          cell_name},
    {"StepState",     0,   "STATE",         step_state},
    {"TimeLimit",     'l', "TIME_LIMIT",    .number = cell_time_limit_s, AS_SPAN},
    {"TimeUsed",      'M', "TIME",          .number = cell_elapsed_s, AS_SPAN},
    {"tres-per-node", 'b', "TRES_PER_JOB",  cell_tres_per_node, .unset = "(null)"},
    {"tres-per-step", 0,   "TRES_PER_STEP", cell_tres_per_job, .unset = "(null)"},
    {"UserID",        'U', "UID",           .number = cell_uid},
    {"UserName",      'u', "USER",          cell_user},
    {0},
};
// clang-format on
