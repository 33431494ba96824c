#include "cli/sstat/columns.h"

#include <inttypes.h>

#include "base/buf.h"
#include "base/str.h"
#include "cli/output/usage_cells.h"
#include "proto/bodies.h"

static char *step_id(const struct row *row)
{
    AUTO_FREE char *job = job_format_id(row->job), *step = step_id_format(row->step->key.id);

    return str_format("%s.%s", job, step);
}

static char *tasks(const struct row *row)
{
    return str_format("%" PRId64, row->step->end.usage.tasks);
}

static char *nodes(const struct row *row)
{
    return row->report ? str_copy(row->report->node) : grants_nodelist(&row->step->grants);
}

static char *pids(const struct row *row)
{
    struct buf list = {0};

    for (size_t i = 0; row->report && i < row->report->pids.count; i++)
        buf_printf(&list, "%s%" PRId64, i ? "," : "", row->report->pids.items[i]);
    return buf_take(&list);
}

// clang-format off
/* One with no value is blank, as it is in a Slurm that does not gather it. */
#define COLUMN(title, default_width, ...) \
    {.width = (default_width), .name = (title), .header = (title), __VA_ARGS__}

const struct column sstat_columns[] = {
    COLUMN("AveCPU",               10, cell_ave_cpu),
    COLUMN("AveCPUFreq",           10),
    COLUMN("AveDiskRead",          12, cell_ave_read),
    COLUMN("AveDiskWrite",         12, cell_ave_written),
    COLUMN("AvePages",             10, cell_ave_pages),
    COLUMN("AveRSS",               10, cell_ave_rss),
    COLUMN("AveVMSize",            10, cell_ave_vm),
    COLUMN("ConsumedEnergy",       14, cell_energy),
    COLUMN("ConsumedEnergyRaw",    17, cell_energy_raw),
    COLUMN("JobID",               -12, step_id),
    MAX_USAGE_COLUMNS(COLUMN),
    COLUMN("MinCPU",               10, cell_min_cpu),
    COLUMN("MinCPUNode",           10, cell_min_cpu_node),
    COLUMN("MinCPUTask",           10, cell_min_cpu_task),
    COLUMN("Nodelist",             20, nodes),
    COLUMN("NTasks",                8, tasks),
    COLUMN("Pids",                 20, pids),
    COLUMN("ReqCPUFreq",           10, .unset = "Unknown"),
    COLUMN("ReqCPUFreqMin",        13, .unset = "Unknown"),
    COLUMN("ReqCPUFreqMax",        13, .unset = "Unknown"),
    COLUMN("ReqCPUFreqGov",        13, .unset = "Unknown"),
    TRES_USAGE_COLUMNS(COLUMN),
    {0},
};
// clang-format on
