/* `scontrol show partition`. */
#include <inttypes.h>

#include "base/str.h"
#include "cli/output/node_cells.h"
#include "cli/output/partition_cells.h"
#include "cli/output/times.h"
#include "cli/output/tres.h"
#include "cli/scontrol/sheet.h"
#include "cli/scontrol/words.h"

/* Defines MEMBER, the cell of one of the partition's flags. */
#define YES_OR_NO(member)                                       \
    static char *member(const struct row *row)                  \
    {                                                           \
        return str_copy(row->partition->member ? "YES" : "NO"); \
    }

YES_OR_NO(is_default)
YES_OR_NO(no_root_jobs)
YES_OR_NO(hidden)
YES_OR_NO(root_only)

static char *state(const struct row *row)
{
    return str_copy(partition_state_names[row->partition->state]);
}

static char *default_time(const struct row *row)
{
    int64_t minutes = row->partition->default_time_min;

    return minutes ? times_format_clock(minutes * 60) : NULL;
}

static int64_t max_time_s(const struct row *row)
{
    int64_t minutes = row->partition->max_time_min;

    return minutes ? minutes * 60 : SECONDS_UNLIMITED;
}

static int64_t min_nodes(const struct row *row)
{
    return row->partition->min_nodes;
}

static char *max_nodes(const struct row *row)
{
    return row->partition->max_nodes ? str_format("%" PRId64, row->partition->max_nodes) : NULL;
}

static char *job_defaults(const struct row *row)
{
    const struct job_defaults *defaults = &row->partition->defaults;
    AUTO(strv) items = {0};

    if (defaults->cpus_per_gpu)
        strv_addf(&items, "DefCpuPerGPU=%" PRId64, defaults->cpus_per_gpu);
    if (defaults->mem_per_gpu_mib)
        strv_addf(&items, "DefMemPerGPU=%" PRId64, defaults->mem_per_gpu_mib);
    return items.count ? strv_join(&items, ",") : NULL;
}

/* The end of its key, and its value. */
static char *memory_per(int64_t per_cpu_mib, int64_t per_node_mib)
{
    if (per_cpu_mib)
        return str_format("CPU=%" PRId64, per_cpu_mib);
    return per_node_mib ? str_format("Node=%" PRId64, per_node_mib) : str_copy("Node=UNLIMITED");
}

static char *default_memory(const struct row *row)
{
    const struct job_defaults *defaults = &row->partition->defaults;

    return memory_per(defaults->mem_per_cpu_mib, defaults->mem_per_node_mib);
}

static char *max_memory(const struct row *row)
{
    const struct job_defaults *defaults = &row->partition->defaults;

    return memory_per(defaults->max_mem_per_cpu_mib, defaults->max_mem_per_node_mib);
}

static char *node_list(const struct row *row)
{
    return node_list_format(&row->view->cluster, row->nodes);
}

static int64_t total_nodes(const struct row *row)
{
    return bitmap_count(row->nodes);
}

static struct tres total_of(const struct row *row)
{
    struct tres tres = {.nodes = total_nodes(row)};

    bitmap_each (index, row->nodes)
        tres_add_node(&tres, &row->view->cluster.nodes.items[index].node);
    return tres;
}

static int64_t total_cpus(const struct row *row)
{
    AUTO(tres) total = total_of(row);

    return total.cpus;
}

static char *total_tres(const struct row *row)
{
    AUTO(tres) total = total_of(row);

    return total.nodes ? tres_format(&total, row->view->sizes) : NULL;
}

// clang-format off
static const struct column columns[] = {
    ITEM("PartitionName=", cell_partition_name),
    ITEM("\nAllowGroups=", cell_allowed_groups, .unset = "ALL"),
    FIXED(" AllowAccounts=ALL AllowQos=ALL"),
    ITEM("\nAllocNodes=ALL Default=", is_default),
    FIXED(" QoS=N/A"),
    ITEM("\nDefaultTime=", default_time, .unset = "NONE"),
    ITEM(" DisableRootJobs=", no_root_jobs),
    ITEM(" ExclusiveUser=NO GraceTime=0 Hidden=", hidden),
    ITEM("\nMaxNodes=", max_nodes, .unset = "UNLIMITED"),
    ITEM(" MaxTime=", .number = max_time_s, AS_CLOCK),
    ITEM(" MinNodes=", .number = min_nodes),
    ITEM(" LLN=NO MaxCPUsPerNode=", cell_max_cpus_per_node, .unset = "UNLIMITED"),
    ITEM("\nNodes=", node_list, .unset = "(null)"),
    ITEM("\nPriorityJobFactor=1 PriorityTier=", .number = cell_priority_tier),
    ITEM(" RootOnly=", root_only),
    ITEM(" ReqResv=NO OverSubscribe=", cell_sharing),
    FIXED("\nOverTimeLimit=NONE PreemptMode=OFF"),
    ITEM("\nState=", state),
    ITEM(" TotalCPUs=", .number = total_cpus),
    ITEM(" TotalNodes=", .number = total_nodes),
    FIXED(" SelectTypeParameters=NONE"),
    ITEM("\nJobDefaults=", job_defaults, .unset = "(null)"),
    ITEM("\nDefMemPer", default_memory),
    ITEM(" MaxMemPer", max_memory),
    ITEM("\nTRES=", total_tres, .unset = "(null)"),
    {0},
};
// clang-format on

static void print_partition(struct scontrol *scontrol, const struct partition *partition)
{
    AUTO(bitmap) nodes = partition_members(partition, &scontrol->view.cluster);
    AUTO(buf) sheet = {0};

    sheet_add(&sheet, columns,
              &(struct row){&scontrol->view, .partition = partition, .nodes = &nodes});
    sheet_print(&sheet, scontrol->one_line);
}

int scontrol_show_partitions(struct scontrol *scontrol, char *const *args)
{
    const char *name = args[0];
    bool found = !name;

    if (scontrol_load_cluster(scontrol, "slurm_load_partitions") < 0)
        return 1;
    vec_each (partition, &scontrol->view.cluster.partitions) {
        if (name ? str_equal(partition->name, name)
                 : scontrol->all || partition_is_visible(partition)) {
            print_partition(scontrol, partition);
            found = true;
        }
    }
    return found ? 0 : scontrol_not_found("Partition", name);
}
