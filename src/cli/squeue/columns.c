#include "cli/squeue/columns.h"

#include "base/str.h"
#include "cli/output/gpu_cells.h"
#include "cli/output/job_cells.h"
#include "cli/output/times.h"

static char *reason_or_nodes(const struct row *row)
{
    struct buf text = {0};

    switch (row->job->state) {
    case STATE_PENDING:
    case STATE_FAILED:
    case STATE_TIMEOUT:
    case STATE_DEADLINE:
    case STATE_OUT_OF_MEMORY:
        buf_add_char(&text, '(');
        buf_add_str(&text, job_reason(row->job));
        buf_add_char(&text, ')');
        return buf_take(&text);
    default:
        return cell_node_list(row);
    }
}

static char *stamp(const struct row *row, int64_t at_ms)
{
    return at_ms ? times_format_stamp(at_ms, row->view->time_form, row->view->now_ms) : NULL;
}

static char *end_time(const struct row *row)
{
    return stamp(row, cell_expected_end_ms(row))
               ?: str_copy(cell_expected_start_ms(row) ? "NONE" : NULL);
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
static int64_t wait_status(struct exit_status exit)
{
    return exit.code << 8 | exit.signal;
}

static char *topology(const struct row *row)
{
    AUTO_FREE char *sockets = column_value(column_by_letter(squeue_job_columns, 'H'), row);
    AUTO_FREE char *cores = column_value(column_by_letter(squeue_job_columns, 'I'), row);
    AUTO_FREE char *threads = column_value(column_by_letter(squeue_job_columns, 'J'), row);

    return str_format("%s:%s:%s", sockets ?: "*", cores ?: "*", threads ?: "*");
}

static int64_t partition_tier(const struct row *row)
{
    vec_each (partition, &row->view->cluster.partitions)
        if (str_equal(partition->name, job_partition(row->job)))
            return partition->priority_tier;
    return 0;
}

TEXT_CELL(state_compact, str_copy(state_code(row->job->state)))
TEXT_CELL(priority_fraction, str_format("%.14f", (double)cell_priority(row) / UINT32_MAX))
TEXT_CELL(start_time, stamp(row, cell_expected_start_ms(row)))
TEXT_CELL(tres, cell_alloc_tres(row) ?: cell_requested_tres(row))
NUMBER_CELL(start_rank, cell_expected_start_ms(row) ?: INT64_MAX)
NUMBER_CELL(time_min_s, cell_time_min(row) * 60)
NUMBER_CELL(base_id, row->job->array.id ?: row->job->id)
NUMBER_CELL(exit_word, wait_status(row->job->exit))
NUMBER_CELL(derived_exit_word, wait_status(row->job->worst_step_exit))
/* A job's batch step sorts after its others. */
NUMBER_CELL(step_rank, row->job->id << 32 | (uint32_t)row->step->key.id)

#define ID "id array.id array.task array.waiting spec.array_limit"
#define PARTITION "partition spec.partition"
#define PRIORITY "priority state reason"
#define RUN "state start_ms end_ms suspend_ms paused_ms"
#define PLAN RUN " spec.begin_ms spec.time_limit_min forecast"
#define DEMAND(member) "spec.demand." #member " "
#define NODES "least_nodes grants.node"
#define FILES ID " uid grants.node spec"

// clang-format off
const struct column squeue_job_columns[] = {
    {"Account",         'a', "ACCOUNT",           cell_account, .unset = "(null)", "spec.account"},
    {"AccrueTime",      0,   "ACCRUE_TIME",       .number = cell_eligible_ms, AS_STAMP, "N/A", "eligible_ms"},
    {"AllocNodes",      0,   "ALLOC_NODES",       cell_submit_host, .reads = "spec.submit_host"},
    {"ArrayJobID",      'F', "ARRAY_JOB_ID",      .number = base_id, .reads = ID},
    {"ArrayTaskID",     'K', "ARRAY_TASK_ID",     cell_array_tasks, .unset = "N/A", ID},
    {"BatchFlag",       0,   "BATCH_FLAG",        .number = cell_batch_flag, .reads = "spec.kind"},
    {"BatchHost",       'B', "EXEC_HOST",         cell_batch_host, .unset = "n/a", "grants.node spec.kind spec.submit_host"},
    {"Cluster",         0,   "CLUSTER",           cell_cluster},
    {"Command",         'o', "COMMAND",           cell_command, .unset = "(null)", "spec.command"},
    {"Comment",         'k', "COMMENT",           cell_comment, .unset = "(null)", "spec.comment"},
    {"Contiguous",      'O', "CONTIGUOUS",        .number = cell_contiguous, .reads = DEMAND(contiguous)},
    {"Cores",           'I', "CORES_PER_SOCKET",  .number = cell_asked_cores, AS_GIVEN, "*", DEMAND(cores_per_socket)},
    {"cpus-per-task",   0,   "CPUS_PER_TASK",     .number = cell_cpus_per_task, .reads = DEMAND(cpus_per_task)},
    {"cpus-per-tres",   0,   "CPUS_PER_TRES",     cell_cpus_per_tres, .unset = "N/A", DEMAND(cpus_per_gpu)},
    {"Deadline",        0,   "DEADLINE",          .number = cell_deadline_ms, AS_STAMP, "N/A", "spec.deadline_ms"},
    {"Dependency",      'E', "DEPENDENCY",        cell_dependency, .unset = "(null)", "dependencies"},
    {"DerivedEC",       0,   "DERIVED_EC",        .number = derived_exit_word, .reads = "worst_step_exit"},
    {"EligibleTime",    0,   "ELIGIBLE_TIME",     .number = cell_eligible_ms, AS_STAMP, "N/A", "eligible_ms"},
    {"EndTime",         'e', "END_TIME",          end_time, cell_expected_end_ms, .unset = "N/A", PLAN},
    {"ExcNodes",        'x', "EXC_NODES",         cell_excluded_nodes, .reads = DEMAND(exclude)},
    {"exit_code",       0,   "EXIT_CODE",         .number = exit_word, .reads = "exit"},
    {"Feature",         'f', "FEATURES",          cell_features, .unset = "(null)", DEMAND(constraint), .keeps_bars = true},
    {"Gres",            0,   "TRES_PER_NODE",     cell_tres_per_node, .unset = "N/A", DEMAND(gres) DEMAND(gpus_per_node)},
    {"GpuIdleSince",    0,   "GPU_IDLE_SINCE",    .number = cell_gpu_idle_since_ms, AS_STAMP, "N/A", "grants state"},
    {"GroupID",         'G', "GROUP",             .number = cell_gid, .reads = "gid"},
    {"GroupName",       'g', "GROUP",             cell_group, .reads = "gid"},
    {"JobArrayID",      'i', "JOBID",             cell_id, cell_id_rank, .reads = ID},
    {"JobID",           'A', "JOBID",             .number = cell_job_id, .reads = "id"},
    {"LastSchedEval",   0,   "LAST_SCHED_EVAL",   .number = cell_last_considered_ms, AS_STAMP, .reads = "start_ms submit_ms"},
    {"MaxCPUs",         0,   "MAX_CPUS",          .number = cell_cpus, .reads = "spec.demand grants.cpus"},
    {"MaxNodes",        0,   "MAX_NODES",         .number = cell_max_nodes, .reads = DEMAND(max_nodes) NODES},
    {"mem-per-tres",    0,   "MEM_PER_TRES",      cell_mem_per_tres, .unset = "N/A", DEMAND(mem_per_gpu_mib)},
    {"MinCpus",         'c', "MIN_CPUS",          .number = cell_min_cpus, .reads = "spec.demand"},
    {"MinMemory",       'm', "MIN_MEMORY",        .number = cell_min_mem_mib, AS_MIB, .reads = DEMAND(mem_mib) DEMAND(mem_per_cpu_mib)},
    {"MinTmpDisk",      'd', "MIN_TMP_DISK",      .number = cell_min_tmp_mib, AS_MIB, .reads = DEMAND(tmp_mib)},
    {"MinTime",         0,   "TIME_MIN",          .number = time_min_s, AS_SPAN, .reads = "spec.time_min"},
    {"Name",            'j', "NAME",              cell_name, .reads = "spec.name"},
    {"Nice",            'y', "NICE",              .number = cell_nice, .reads = "spec.nice"},
    {"NodeList",        'N', "NODELIST",          cell_node_list, .reads = "grants.node"},
    {"NTPerCore",       0,   "NTASKS_PER_CORE",   .number = cell_tasks_per_core, AS_GIVEN, "N/A", DEMAND(ntasks_per_core)},
    {"NTPerNode",       0,   "NTASKS_PER_NODE",   .number = cell_tasks_per_node, .reads = DEMAND(ntasks_per_node)},
    {"NTPerSocket",     0,   "NTASKS_PER_SOCKET", .number = cell_tasks_per_socket, AS_GIVEN, "N/A", DEMAND(ntasks_per_socket)},
    {"NumCPUs",         'C', "CPUS",              .number = cell_cpus, .reads = "spec.demand grants.cpus"},
    {"NumNodes",        'D', "NODES",             .number = cell_nodes, .reads = NODES},
    {"NumTasks",        0,   "TASKS",             .number = cell_tasks, .reads = "spec.demand grants.tasks"},
    {"OverSubscribe",   'h', "OVER_SUBSCRIBE",    cell_oversubscribe, .reads = DEMAND(exclusive) DEMAND(oversubscribe)},
    {"Partition",       'P', "PARTITION",         cell_partition, .reads = PARTITION},
    {"PendingTime",     0,   "PENDING_TIME",      .number = pending_s, .reads = RUN " submit_ms"},
    {"PreemptTime",     0,   "PREEMPT_TIME",      .number = cell_preempt_ms, AS_STAMP, "N/A", "preempt_ms"},
    {"Prefer",          0,   "PREFER",            cell_prefer, .unset = "(null)", DEMAND(prefer), .keeps_bars = true},
    {"Priority",        'p', "PRIORITY",          priority_fraction, cell_priority, .reads = PRIORITY},
    {"PriorityLong",    'Q', "PRIORITY",          .number = cell_priority, .reads = PRIORITY},
    {"QOS",             'q', "QOS",               cell_qos, .reads = "spec.qos"},
    {"Reason",          'r', "REASON",            cell_reason, .reads = "reason limit_code"},
    {"ReasonList",      'R', "NODELIST(REASON)",  reason_or_nodes, .reads = "state reason limit_code grants.node"},
    {"ReqNodes",        'n', "REQ_NODES",         cell_required_nodes, .reads = DEMAND(nodelist)},
    {"Requeue",         0,   "REQUEUE",           .number = cell_requeue, .reads = "spec.no_requeue"},
    {"Reservation",     'v', "RESERVATION",       cell_reservation, .unset = "(null)", "spec.reservation"},
    {"RestartCnt",      0,   "RESTART_COUNT",     .number = cell_restarts, .reads = "attempt"},
    {"SCT",             'z', "S:C:T",             topology, .reads = "spec.demand"},
    {"Sockets",         'H', "SOCKETS_PER_NODE",  .number = cell_asked_sockets, AS_GIVEN, "*", DEMAND(sockets_per_node)},
    {"SchedNodes",      'Y', "SCHEDNODES",        cell_planned_nodes, .unset = "(null)", "forecast"},
    {"StartTime",       'S', "START_TIME",        start_time, start_rank, .unset = "N/A", PLAN},
    {"State",           'T', "STATE",             cell_state, .reads = "state"},
    {"StateCompact",    't', "ST",                state_compact, .reads = "state"},
    {"StdErr",          0,   "STDERR",            cell_stderr, .unset = "N/A", FILES},
    {"StdIn",           0,   "STDIN",             cell_stdin, .unset = "(null)", FILES},
    {"StdOut",          0,   "STDOUT",            cell_stdout, .unset = "N/A", FILES},
    {"SubmitTime",      'V', "SUBMIT_TIME",       .number = cell_submit_ms, AS_STAMP, .reads = "submit_ms"},
    {"Threads",         'J', "THREADS_PER_CORE",  .number = cell_asked_threads, AS_GIVEN, "*", DEMAND(threads_per_core)},
    {"TimeLeft",        'L', "TIME_LEFT",         .number = time_left_s, AS_SPAN, .reads = PLAN},
    {"TimeLimit",       'l', "TIME_LIMIT",        .number = cell_time_limit_s, AS_SPAN, .reads = "spec.time_limit_min"},
    {"TimeUsed",        'M', "TIME",              .number = cell_elapsed_s, AS_SPAN, .reads = RUN},
    {"tres",            0,   "TRES_ALLOC",        tres, .reads = "spec.demand grants mem_uncounted billing"},
    {"tres-alloc",      0,   "TRES_ALLOC",        tres, .reads = "spec.demand grants mem_uncounted billing"},
    {"tres-per-job",    0,   "TRES_PER_JOB",      cell_tres_per_job, .unset = "N/A", DEMAND(gpus)},
    {"tres-per-node",   'b', "TRES_PER_NODE",     cell_tres_per_node, .unset = "N/A", DEMAND(gres) DEMAND(gpus_per_node)},
    {"tres-per-socket", 0,   "TRES_PER_SOCKET",   cell_tres_per_socket, .unset = "N/A", DEMAND(gpus_per_socket)},
    {"tres-per-task",   0,   "TRES_PER_TASK",     cell_tres_per_task, .unset = "N/A", DEMAND(gpus_per_task)},
    {"UserID",          'U', "UID",               .number = cell_uid, .reads = "uid"},
    {"UserName",        'u', "USER",              cell_user, .reads = "uid"},
    {"WCKey",           'w', "WCKEY",             cell_wckey, .unset = "(null)", "spec.wckey"},
    {"WorkDir",         'Z', "WORK_DIR",          cell_work_dir, .reads = "spec.work_dir"},
    {NULL,              '#', "",                  .number = partition_tier, .reads = PARTITION, .only_sorts = true},

    /* What no job has here. */
    {"admin_comment",     0,   "ADMIN_COMMENT",        .unset = "(null)"},
    {"AllocSID",          0,   "ALLOC_SID",            .unset = "0"},
    {"AssocID",           0,   "ASSOC_ID",             .unset = "0"},
    {"BoardsPerNode",     0,   "BOARDS_PER_NODE",      .unset = "0"},
    {"BurstBuffer",       0,   "BURST_BUFFER",         .unset = "(null)"},
    {"BurstBufferState",  0,   "BURST_BUFFER_STATE",   .unset = "(null)"},
    {"ClusterFeature",    0,   "CLUSTER_FEATURES",     .unset = "(null)"},
    {"Container",         0,   "CONTAINER",            .unset = "(null)"},
    {"ContainerID",       0,   "CONTAINER_ID",         .unset = "(null)"},
    {"CoreSpec",          'X', "CORE_SPEC",            .unset = "N/A"},
    {"DelayBoot",         0,   "DELAY_BOOT",           .unset = "0:00"},
    {"HetJobID",          0,   "HET_JOB_ID",           .unset = "N/A"},
    {"HetJobIDSet",       0,   "HET_JOB_ID_SET",       .unset = "N/A"},
    {"HetJobOffset",      0,   "HET_JOB_OFFSET",       .unset = "N/A"},
    {"Licenses",          'W', "LICENSES",             .unset = "(null)"},
    {"MCSLabel",          0,   "MCSLABEL",             .unset = "(null)"},
    {"Network",           0,   "NETWORK",              .unset = "(null)"},
    {"NTPerBoard",        0,   "NTASKS_PER_BOARD",     .unset = "0"},
    {"Origin",            0,   "ORIGIN",               .unset = "NA"},
    {"OriginRaw",         0,   "ORIGIN_RAW",           .unset = "NA"},
    {"Profile",           0,   "PROFILE",              .unset = "NotSet"},
    {"Reboot",            0,   "REBOOT",               .unset = "0"},
    {"ReqSwitch",         0,   "REQ_SWITCH",           .unset = "0"},
    {"ResizeTime",        0,   "RESIZE_TIME",          .unset = "N/A"},
    {"SelectJobInfo",     's', "",                     .unset = ""},
    {"SiblingsActive",    0,   "ACTIVE_SIBLINGS",      .unset = "NA"},
    {"SiblingsActiveRaw", 0,   "ACTIVE_SIBLINGS_RAW",  .unset = "NA"},
    {"SiblingsViable",    0,   "VIABLE_SIBLINGS",      .unset = "NA"},
    {"SiblingsViableRaw", 0,   "VIABLE_SIBLINGS_RAW",  .unset = "NA"},
    {"SPerBoard",         0,   "SOCKETS_PER_BOARD",    .unset = "0"},
    {"system_comment",    0,   "SYSTEM_COMMENT",       .unset = "(null)"},
    {"tres-bind",         0,   "TRES_BIND",            .unset = "N/A"},
    {"tres-freq",         0,   "TRES_FREQ",            .unset = "N/A"},
    {"Wait4Switch",       0,   "WAIT4SWITCH",          .unset = "0:00"},
    {0},
};

const struct column squeue_step_columns[] = {
    {"ArrayJobID",      0,   "ARRAY_JOB_ID",    .number = cell_array_id},
    {"ArrayTaskID",     0,   "ARRAY_TASK_ID",   cell_array_tasks, .unset = "N/A"},
    {"Cluster",         0,   "CLUSTER",         cell_cluster},
    {"cpus-per-tres",   0,   "CPUS_PER_TRES",   cell_cpus_per_tres, .unset = "(null)"},
    {"JobID",           0,   "JOB_ID",          .number = cell_job_id},
    {"mem-per-tres",    0,   "MEM_PER_TRES",    cell_mem_per_tres, .unset = "(null)"},
    {"Nodes",           'N', "NODELIST",        cell_node_list},
    {"NumCPUs",         0,   "NUM_CPUS",        .number = cell_cpus},
    {"NumTasks",        'A', "TASKS",           .number = cell_tasks},
    {"Partition",       'P', "PARTITION",       cell_partition},
    {"StartTime",       'S', "START_TIME",      .number = cell_start_ms, AS_STAMP, "N/A"},
    {"StepID",          'i', "STEPID",          cell_id, step_rank},
    {"StepName",        'j', "NAME",            cell_name},
    {"StepState",       0,   "STATE",           cell_state},
    {"TimeLimit",       'l', "TIME_LIMIT",      .number = cell_time_limit_s, AS_SPAN},
    {"TimeUsed",        'M', "TIME",            .number = cell_elapsed_s, AS_SPAN},
    {"tres-per-job",    0,   "TRES_PER_STEP",   cell_tres_per_job, .unset = "(null)"},
    {"tres-per-node",   'b', "TRES_PER_JOB",    cell_tres_per_node, .unset = "(null)"},
    {"tres-per-socket", 0,   "TRES_PER_SOCKET", cell_tres_per_socket, .unset = "(null)"},
    {"tres-per-step",   0,   "TRES_PER_STEP",   cell_tres_per_job, .unset = "(null)"},
    {"tres-per-task",   0,   "TRES_PER_TASK",   cell_tres_per_task, .unset = "(null)"},
    {"UserID",          'U', "UID",             .number = cell_uid},
    {"UserName",        'u', "USER",            cell_user},

    /* What no step has here. */
    {"Container",       0,   "CONTAINER",       .unset = "(null)"},
    {"ContainerID",     0,   "CONTAINER_ID",    .unset = "(null)"},
    {"CPUFreq",         0,   "CPU_FREQ",        .unset = "Unknown-Unknown:Unknown"},
    {"Network",         0,   "NETWORK",         .unset = "(null)"},
    {"ResvPort",        0,   "RESERVED_PORTS",  .unset = "(null)"},
    {"tres-bind",       0,   "TRES_BIND",       .unset = "(null)"},
    {"tres-freq",       0,   "TRES_FREQ",       .unset = "(null)"},
    {0},
};
// clang-format on
