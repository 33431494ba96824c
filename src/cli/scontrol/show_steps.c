/* `scontrol show step`. */
#include <stdio.h>

#include "cli/output/job_cells.h"
#include "cli/output/selection.h"
#include "cli/scontrol/sheet.h"
#include "cli/scontrol/words.h"

static char *step_tres(const struct row *row)
{
    AUTO(tres) tres = row_granted_tres(row);

    return tres_format_sorted(&tres, row->view->sizes);
}

// clang-format off
static const struct column columns[] = {
    ITEM("StepId=", cell_id),
    ITEM(" UserId=", .number = cell_uid),
    ITEM(" StartTime=", .number = cell_start_ms, AS_STAMP),
    ITEM(" TimeLimit=", .number = cell_time_limit_s, AS_CLOCK),
    ITEM("\nState=", cell_state),
    ITEM(" Partition=", cell_partition),
    ITEM(" NodeList=", cell_node_list),
    ITEM("\nNodes=", .number = cell_nodes),
    ITEM(" CPUs=", .number = cell_cpus),
    ITEM(" Tasks=", .number = cell_tasks),
    ITEM(" Name=", cell_name, .unset = "(null)"),
    FIXED(" Network=(null)"),
    ITEM("\nTRES=", step_tres),
    FIXED("\nResvPorts=(null)\nCPUFreqReq=Default"),
    ITEM(" Dist=", cell_distribution),
    FIXED("\nSrunHost:Pid=(null):0"),
    ITEM("\nCpusPerTres=", cell_cpus_per_tres),
    ITEM("\nMemPerTres=", cell_mem_per_tres),
    ITEM("\nTresPerStep=", cell_tres_per_job),
    ITEM("\nTresPerNode=", cell_tres_per_node),
    ITEM("\nTresPerSocket=", cell_tres_per_socket),
    ITEM("\nTresPerTask=", cell_tres_per_task),
    {0},
};
// clang-format on

/* Returns whether there were any. */
static bool print_steps(struct scontrol *scontrol, const struct selection *selection,
                        const struct job *job)
{
    AUTO(rows) steps = rows_of_steps(&(struct row){&scontrol->view, job});
    bool any = false;

    vec_each (row, &steps) {
        if (state_is_final(row->step->state) || !selection_has_step(selection, job, row->step))
            continue;

        AUTO(buf) sheet = {0};
        sheet_add(&sheet, columns, row);
        sheet_print(&sheet, scontrol->one_line);
        any = true;
    }
    return any;
}

int scontrol_show_steps(struct scontrol *scontrol, char *const *args)
{
    AUTO(selection) selection = {0};
    AUTO(error) err = {0};
    bool found = false;

    if (selection_add_jobs(&selection, args[0] ?: "", NULL) < 0)
        return scontrol_fail("slurm_get_job_steps error: Invalid job id specified");
    if (scontrol_load_jobs(scontrol, &selection, true, &err) < 0)
        return scontrol_fail("slurm_get_job_steps error: %s", err.text);
    vec_each (job, &scontrol->view.page.jobs)
        if (selection_narrow(&selection, job))
            found |= print_steps(scontrol, &selection, job);
    if (!found && args[0])
        return scontrol_not_found("Job step", args[0]);
    if (!found)
        puts("No job steps in the system");
    return 0;
}
