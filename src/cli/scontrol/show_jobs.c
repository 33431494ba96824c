/* `scontrol show job`. */
#include <stdio.h>

#include "base/str.h"
#include "cli/output/job_cells.h"
#include "cli/output/selection.h"
#include "cli/output/tres.h"
#include "cli/scontrol/sheet.h"
#include "cli/scontrol/words.h"

static char *derived_exit_code(const struct row *row)
{
    return row->view->details ? cell_derived_exit_code(row) : NULL;
}

static char *requested_tres(const struct row *row)
{
    AUTO(tres) tres = tres_of_demand(&row->job->spec.demand);

    return tres_format(&tres, row->view->sizes);
}

static char *alloc_tres(const struct row *row)
{
    AUTO(tres) tres = tres_of_grant(&row->job->grant);

    return row->job->grant.node ? tres_format(&tres, row->view->sizes) : NULL;
}

static char *min_memory(const struct row *row)
{
    AUTO_FREE char *size = sizes_format(cell_min_mem_mib(row), 'M', row->view->sizes);

    return str_format("%s=%s", row->job->spec.demand.mem_per_cpu_mib ? "CPU" : "Node", size);
}

static char *comment(const struct row *row)
{
    return row->job->spec.comment ? str_format("%s ", row->job->spec.comment) : NULL;
}

static char *granted_gres(const struct row *row, enum amount_detail detail)
{
    AUTO(amounts) granted = {0};

    amounts_add_granted(&granted, &row->job->grant,
                        row->node ? &row->node->node.inventory.gpus : NULL);
    return amounts_format(&granted, detail);
}

static char *gres_counts(const struct row *row)
{
    return granted_gres(row, DETAIL_NONE);
}

static char *gres_indexes(const struct row *row)
{
    return granted_gres(row, DETAIL_INDEXES);
}

static char *cpu_ids(const struct row *row)
{
    return bitmap_format(&row->job->grant.cpus);
}

static int64_t granted_mem_mib(const struct row *row)
{
    return row->job->grant.mem_mib;
}

// clang-format off
static const struct column head[] = {
    ITEM("JobId=", cell_id),
    ITEM(" JobName=", cell_name, .unset = "(null)"),
    ITEM("\nUserId=", cell_user),
    ITEM("(", .number = cell_uid),
    ITEM(") GroupId=", cell_group),
    ITEM("(", .number = cell_gid),
    FIXED(") MCS_label=N/A"),
    ITEM("\nPriority=", .number = cell_priority),
    FIXED(" Nice=0 Account=(null) QOS=(null)"),
    ITEM("\nJobState=", cell_state),
    ITEM(" Reason=", cell_reason),
    FIXED(" Dependency=(null)"),
    ITEM("\nRequeue=", .number = cell_requeue),
    ITEM(" Restarts=", .number = cell_restarts),
    ITEM(" BatchFlag=", .number = cell_batch_flag),
    ITEM(" Reboot=0 ExitCode=", cell_exit_code),
    ITEM("\nDerivedExitCode=", derived_exit_code),
    ITEM("\nRunTime=", .number = cell_elapsed_s, AS_CLOCK),
    ITEM(" TimeLimit=", .number = cell_time_limit_s, AS_CLOCK),
    FIXED(" TimeMin=N/A"),
    ITEM("\nSubmitTime=", .number = cell_submit_ms, AS_STAMP),
    ITEM(" EligibleTime=", .number = cell_eligible_ms, AS_STAMP, "Unknown"),
    ITEM("\nAccrueTime=", .number = cell_eligible_ms, AS_STAMP, "Unknown"),
    ITEM("\nStartTime=", .number = cell_start_ms, AS_STAMP, "Unknown"),
    ITEM(" EndTime=", .number = cell_expected_end_ms, AS_STAMP, "Unknown"),
    FIXED(" Deadline=N/A"),
    FIXED("\nSuspendTime=None SecsPreSuspend=0 LastSchedEval=Unknown Scheduler=Main"),
    ITEM("\nPartition=", cell_partition),
    ITEM(" AllocNode:Sid=", cell_submit_host, .unset = "(null)"),
    FIXED(":0"),
    FIXED("\nReqNodeList=(null) ExcNodeList=(null)"),
    ITEM("\nNodeList=", cell_node, .unset = ""),
    ITEM("\nBatchHost=", cell_node),
    ITEM("\nNumNodes=", .number = cell_nodes),
    ITEM(" NumCPUs=", .number = cell_cpus),
    ITEM(" NumTasks=", .number = cell_tasks),
    ITEM(" CPUs/Task=", .number = cell_cpus_per_task),
    FIXED(" ReqB:S:C:T=0:0:*:*"),
    ITEM("\nReqTRES=", requested_tres),
    ITEM("\nAllocTRES=", alloc_tres, .unset = "(null)"),
    ITEM("\nSocks/Node=* NtasksPerN:B:S:C=", .number = cell_tasks_per_node),
    FIXED(":0:*:* CoreSpec=*"),
    {0},
};

static const struct column grant[] = {
    ITEM("\nJOB_GRES=", gres_counts, .unset = "(null)"),
    ITEM("\n  Nodes=", cell_node),
    ITEM(" CPU_IDs=", cpu_ids),
    ITEM(" Mem=", .number = granted_mem_mib),
    ITEM(" GRES=", gres_indexes, .unset = ""),
    {0},
};

static const struct column tail[] = {
    ITEM("\nMinCPUsNode=", .number = cell_min_cpus),
    ITEM(" MinMemory", min_memory),
    ITEM(" MinTmpDiskNode=", .number = cell_min_tmp_mib, AS_MIB),
    ITEM("\nFeatures=", cell_features, .unset = "(null)"),
    FIXED(" DelayBoot=00:00:00"),
    ITEM("\nOverSubscribe=", cell_oversubscribe),
    FIXED(" Contiguous=0 Licenses=(null) Network=(null)"),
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
    ITEM("\nFailure=", cell_failure),
    FIXED("\n"),
    {0},
};
// clang-format on

static void print_job(struct scontrol *scontrol, const struct job *job)
{
    struct row row = {&scontrol->view, job};
    AUTO(buf) sheet = {0};

    vec_each (status, &scontrol->view.cluster.nodes)
        if (str_equal(status->node.name, job->grant.node))
            row.node = status;
    sheet_add(&sheet, head, &row);
    if (scontrol->view.details && job->grant.node)
        sheet_add(&sheet, grant, &row);
    sheet_add(&sheet, tail, &row);
    sheet_print(&sheet, scontrol->one_line);
}

int scontrol_show_jobs(struct scontrol *scontrol, char *const *args)
{
    struct view *view = &scontrol->view;
    AUTO(job_query) query = {.with_steps = view->details};
    AUTO(error) err = {0};
    struct job_ref ref = {0};

    if (args[0] && (!job_ref_parse(&ref, args[0]) || ref.one_step))
        return scontrol_fail("scontrol_print_job error: Invalid job id specified");
    if (args[0])
        *vec_push(&query.filter.ids) = ref.job_id;
    if (client_list(&scontrol->client, MSG_LIST_JOBS, &query, &view->page, &err) < 0)
        return scontrol_fail("slurm_load_jobs error: %s", err.text);
    if (args[0] && !view->page.jobs.count)
        return scontrol_fail("slurm_load_jobs error: Invalid job id specified");
    if (ref.one_task)
        return scontrol_not_found("Job", args[0]);
    if (view->details && scontrol_load_cluster(scontrol, "slurm_load_node") < 0)
        return 1;

    if (!view->page.jobs.count)
        puts("No jobs in the system");
    vec_each (job, &view->page.jobs)
        print_job(scontrol, job);
    return 0;
}
