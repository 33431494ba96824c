/* `scontrol show job`. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/str.h"
#include "cli/clusters.h"
#include "cli/output/gpu_cells.h"
#include "cli/output/job_cells.h"
#include "cli/output/partition_cells.h"
#include "cli/output/selection.h"
#include "cli/scontrol/sheet.h"
#include "cli/scontrol/words.h"
#include "model/hostlist.h"
#include "model/units.h"

/* A range, while a job that gave a number of nodes waits. */
static char *node_count(const struct row *row)
{
    if (row->job->grants.count || !row->job->spec.demand.nodes)
        return str_of_int(cell_nodes(row));
    return str_format("%" PRId64 "-%" PRId64, cell_nodes(row), cell_max_nodes(row));
}

static char *min_memory(const struct row *row)
{
    AUTO_FREE char *size = sizes_format(cell_min_mem_mib(row), 'M', row->view->sizes);

    return str_format("%s=%s", cell_mem_per_cpu_mib(row) ? "CPU" : "Node", size);
}

static char *job_gres(const struct row *row)
{
    AUTO(amounts) granted = {0};

    vec_each (grant, &row->job->grants)
        amounts_add_granted(&granted, grant, NULL);
    return amounts_format(&granted, DETAIL_NONE);
}

TEXT_CELL(derived_exit_code, row->view->details ? cell_derived_exit_code(row) : NULL)
TEXT_CELL(first_node, row->job->grants.count ? str_copy(row->job->grants.items[0].node) : NULL)
TEXT_CELL(gpu_freq, str_copy(row->job->spec.demand.gpu_freq))
TEXT_CELL(comment, row->job->spec.comment ? str_format("%s ", row->job->spec.comment) : NULL)

TEXT_CELL(time_min, cell_time_min(row) ? units_format_clock(cell_time_min(row) * 60) : NULL)

// clang-format off
static const struct column head[] = {
    ITEM("JobId=", .number = cell_job_id),
    ITEM(" ArrayJobId=", .number = cell_array_id, AS_GIVEN),
    ITEM(" ArrayTaskId=", cell_array_tasks),
    ITEM(" ArrayTaskThrottle=", .number = cell_array_limit, AS_GIVEN),
    ITEM(" JobName=", cell_name, .unset = "(null)"),
    ITEM("\nUserId=", cell_user),
    ITEM("(", .number = cell_uid),
    ITEM(") GroupId=", cell_group),
    ITEM("(", .number = cell_gid),
    FIXED(") MCS_label=N/A"),
    ITEM("\nPriority=", .number = cell_priority),
    ITEM(" Nice=", .number = cell_nice),
    ITEM(" Account=", cell_account, .unset = "(null)"),
    ITEM(" QOS=", cell_qos),
    ITEM("\nJobState=", cell_state),
    ITEM(" Reason=", cell_reason),
    ITEM(" Dependency=", cell_dependency, .unset = "(null)"),
    ITEM("\nRequeue=", .number = cell_requeue),
    ITEM(" Restarts=", .number = cell_restarts),
    ITEM(" BatchFlag=", .number = cell_batch_flag),
    ITEM(" Reboot=0 ExitCode=", cell_exit_code),
    ITEM("\nDerivedExitCode=", derived_exit_code),
    ITEM("\nRunTime=", .number = cell_elapsed_s, AS_CLOCK),
    ITEM(" TimeLimit=", .number = cell_time_limit_s, AS_CLOCK),
    ITEM(" TimeMin=", time_min, .unset = "N/A"),
    ITEM("\nSubmitTime=", .number = cell_submit_ms, AS_STAMP),
    ITEM(" EligibleTime=", .number = cell_eligible_ms, AS_STAMP, "Unknown"),
    ITEM("\nAccrueTime=", .number = cell_eligible_ms, AS_STAMP, "Unknown"),
    ITEM("\nStartTime=", .number = cell_expected_start_ms, AS_STAMP, "Unknown"),
    ITEM(" EndTime=", .number = cell_expected_end_ms, AS_STAMP, "Unknown"),
    ITEM(" Deadline=", .number = cell_deadline_ms, AS_STAMP, "N/A"),
    ITEM("\nPreemptTime=", .number = cell_preempt_ms, AS_STAMP),
    ITEM("\nSuspendTime=", .number = cell_suspend_ms, AS_STAMP, "None"),
    ITEM(" SecsPreSuspend=", .number = cell_s_before_suspend),
    ITEM(" LastSchedEval=", .number = cell_last_considered_ms, AS_STAMP),
    FIXED(" Scheduler=Main"),
    ITEM("\nPartition=", cell_partition),
    ITEM(" AllocNode:Sid=", cell_submit_host, .unset = "(null)"),
    FIXED(":0"),
    ITEM("\nReqNodeList=", cell_required_nodes, .unset = "(null)"),
    ITEM(" ExcNodeList=", cell_excluded_nodes, .unset = "(null)"),
    ITEM("\nNodeList=", cell_node_list, .unset = ""),
    ITEM(" SchedNodeList=", cell_planned_nodes),
    ITEM("\nBatchHost=", first_node),
    ITEM("\nNumNodes=", node_count),
    ITEM(" NumCPUs=", .number = cell_cpus),
    ITEM(" NumTasks=", .number = cell_tasks),
    ITEM(" CPUs/Task=", .number = cell_cpus_per_task),
    ITEM(" ReqB:S:C:T=0:0:", .number = cell_asked_cores, AS_GIVEN, "*"),
    ITEM(":", .number = cell_asked_threads, AS_GIVEN, "*"),
    ITEM("\nReqTRES=", cell_requested_tres),
    ITEM("\nAllocTRES=", cell_alloc_tres, .unset = "(null)"),
    ITEM("\nSocks/Node=", .number = cell_asked_sockets, AS_GIVEN, "*"),
    ITEM(" NtasksPerN:B:S:C=", .number = cell_tasks_per_node),
    ITEM(":0:", .number = cell_tasks_per_socket, AS_GIVEN, "*"),
    ITEM(":", .number = cell_tasks_per_core, AS_GIVEN, "*"),
    FIXED(" CoreSpec=*"),
    {0},
};

static const struct column details[] = {
    ITEM("\nJOB_GRES=", job_gres, .unset = "(null)"),
    {0},
};

static const struct column tail[] = {
    ITEM("\nMinCPUsNode=", .number = cell_min_cpus),
    ITEM(" MinMemory", min_memory),
    ITEM(" MinTmpDiskNode=", .number = cell_min_tmp_mib, AS_MIB),
    ITEM("\nPrefer=", cell_prefer),
    ITEM("\nFeatures=", cell_features, .unset = "(null)"),
    FIXED(" DelayBoot=00:00:00"),
    ITEM("\nReservation=", cell_reservation),
    ITEM("\nOverSubscribe=", cell_oversubscribe),
    ITEM(" Contiguous=", .number = cell_contiguous),
    FIXED(" Licenses=(null) Network=(null)"),
    ITEM("\nCommand=", cell_command, .unset = "(null)"),
    ITEM("\nWorkDir=", cell_work_dir),
    ITEM("\nComment=", comment),
    ITEM("\nStdErr=", cell_stderr),
    ITEM("\nStdIn=", cell_stdin),
    ITEM("\nStdOut=", cell_stdout),
    ITEM("\nCpusPerTres=", cell_cpus_per_tres),
    ITEM("\nMemPerTres=", cell_mem_per_tres),
    ITEM("\nTresPerJob=", cell_tres_per_job),
    ITEM("\nTresPerNode=", cell_tres_per_node),
    ITEM("\nTresPerSocket=", cell_tres_per_socket),
    ITEM("\nTresPerTask=", cell_tres_per_task),
    ITEM("\nGpuShare=", cell_gpu_share),
    ITEM(" GpuMemLimit=", cell_gpu_mem_limit),
    ITEM("\nGpuEnforcement=", cell_gpu_enforcement),
    ITEM("\nGpuIdleSince=", .number = cell_gpu_idle_since_ms, AS_STAMP),
    ITEM("\nGpuFreq=", gpu_freq),
    ITEM("\nMailUser=", cell_mail_user),
    ITEM(" MailType=", cell_mail_events),
    ITEM("\nNtasksPerTRES:", .number = cell_tasks_per_gpu, AS_GIVEN),
    ITEM("\nFailure=", cell_failure),
    FIXED("\n"),
    {0},
};
// clang-format on

static char *describe_grant(const struct row *row, const struct grant *grant)
{
    AUTO_FREE char *cpus = bitmap_format(&grant->cpus), *gres = row_format_gres(row, grant);

    return str_format("CPU_IDs=%s Mem=%" PRId64 " GRES=%s", cpus,
                      row->job->mem_uncounted ? 0 : grant->mem_mib, gres ?: "");
}

/* Neighbours on which the job has the same share a line. */
static void add_grants(struct buf *sheet, const struct row *row)
{
    const struct grants *grants = &row->job->grants;
    AUTO(strv) names = {0};

    for (size_t i = 0; i < grants->count; i++) {
        AUTO_FREE char *has = describe_grant(row, &grants->items[i]);
        AUTO_FREE char *next =
            i + 1 < grants->count ? describe_grant(row, &grants->items[i + 1]) : NULL;

        strv_add(&names, grants->items[i].node);
        if (!str_equal(has, next)) {
            AUTO_FREE char *list = hostlist_compress(&names);

            buf_printf(sheet, "\n  Nodes=%s %s", list, has);
            strv_done(&names);
        }
    }
}

static void print_job(struct scontrol *scontrol, const struct job *job)
{
    struct row row = {&scontrol->view, job};
    AUTO(buf) sheet = {0};

    sheet_add(&sheet, head, &row);
    if (scontrol->view.details && job->grants.count) {
        sheet_add(&sheet, details, &row);
        add_grants(&sheet, &row);
    }
    sheet_add(&sheet, tail, &row);
    sheet_print(&sheet, scontrol->one_line);
}

static int load_cluster(struct scontrol *scontrol, bool hides, struct error *err)
{
    struct view *view = &scontrol->view;

    if (view->details)
        return view_load_nodes(view, &scontrol->client, NULL, err);
    cluster_status_done(&view->cluster);
    return hides ? clusters_load_outline(&scontrol->client, &view->cluster, err) : 0;
}

int scontrol_load_jobs(struct scontrol *scontrol, struct selection *selection, bool with_steps,
                       struct error *err)
{
    struct job_query query = {selection->filter, .with_steps = with_steps,
                              .with_forecasts = !with_steps};
    bool hides = !selection->refs.count && !scontrol->all && geteuid() != 0;
    struct view *view = &scontrol->view;

    if (load_cluster(scontrol, hides, err) < 0 ||
        client_list(&scontrol->client, MSG_LIST_JOBS, &query, &view->page, err) < 0)
        return -1;
    if (hides)
        selection->hidden = partitions_hidden(&view->cluster);
    if (selection->refs.count && !view->page.jobs.count)
        return error_set(err, ENOENT, "Invalid job id specified");
    return 0;
}

int scontrol_show_jobs(struct scontrol *scontrol, char *const *args)
{
    AUTO(selection) selection = {0};
    AUTO(error) err = {0};
    bool found = false;

    if (args[0] && (strchr(args[0], '.') || selection_add_jobs(&selection, args[0], NULL) < 0))
        return scontrol_fail("scontrol_print_job error: Invalid job id specified");
    if (scontrol_load_jobs(scontrol, &selection, false, &err) < 0)
        return scontrol_fail("slurm_load_jobs error: %s", err.text);
    vec_each (job, &scontrol->view.page.jobs) {
        if (selection_narrow(&selection, job)) {
            print_job(scontrol, job);
            found = true;
        }
    }
    if (!found && args[0])
        return scontrol_not_found("Job", args[0]);
    if (!found)
        puts("No jobs in the system");
    return 0;
}
