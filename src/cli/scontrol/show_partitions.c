/* `scontrol show partition`. */
#include "base/str.h"
#include "cli/output/tres.h"
#include "cli/scontrol/sheet.h"
#include "cli/scontrol/words.h"

static char *name(const struct row *row)
{
    return str_copy(row->partition->name);
}

static char *is_default(const struct row *row)
{
    return str_copy(row->partition->is_default ? "YES" : "NO");
}

static char *node_list(const struct row *row)
{
    return row->partition->nodes.count ? strv_join(&row->partition->nodes, ",") : NULL;
}

static int64_t total_nodes(const struct row *row)
{
    return (int64_t)row->partition->nodes.count;
}

static struct tres total_of(const struct row *row)
{
    struct tres tres = {.nodes = total_nodes(row)};

    vec_each (status, &row->view->cluster.nodes)
        if (strv_contains(&row->partition->nodes, status->node.name))
            tres_add_node(&tres, &status->node);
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
    ITEM("PartitionName=", name),
    FIXED("\nAllowGroups=ALL AllowAccounts=ALL AllowQos=ALL"),
    ITEM("\nAllocNodes=ALL Default=", is_default),
    FIXED(" QoS=N/A"),
    FIXED("\nDefaultTime=NONE DisableRootJobs=NO ExclusiveUser=NO GraceTime=0 Hidden=NO"),
    FIXED("\nMaxNodes=UNLIMITED MaxTime=UNLIMITED MinNodes=0 LLN=NO MaxCPUsPerNode=UNLIMITED"),
    ITEM("\nNodes=", node_list, .unset = "(null)"),
    FIXED("\nPriorityJobFactor=1 PriorityTier=1 RootOnly=NO ReqResv=NO OverSubscribe=NO"),
    FIXED("\nOverTimeLimit=NONE PreemptMode=OFF"),
    ITEM("\nState=UP TotalCPUs=", .number = total_cpus),
    ITEM(" TotalNodes=", .number = total_nodes),
    FIXED(" SelectTypeParameters=NONE"),
    FIXED("\nJobDefaults=(null)"),
    FIXED("\nDefMemPerNode=UNLIMITED MaxMemPerNode=UNLIMITED"),
    ITEM("\nTRES=", total_tres, .unset = "(null)"),
    {0},
};
// clang-format on

int scontrol_show_partitions(struct scontrol *scontrol, char *const *args)
{
    bool found = !args[0];

    if (scontrol_load_cluster(scontrol, "slurm_load_partitions") < 0)
        return 1;
    vec_each (partition, &scontrol->view.cluster.partitions) {
        AUTO(buf) sheet = {0};

        if (args[0] && !str_equal(partition->name, args[0]))
            continue;
        sheet_add(&sheet, columns, &(struct row){&scontrol->view, .partition = partition});
        sheet_print(&sheet, scontrol->one_line);
        found = true;
    }
    return found ? 0 : scontrol_not_found("Partition", args[0]);
}
