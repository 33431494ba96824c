/* `scontrol show partition`. */
#include <inttypes.h>

#include "base/str.h"
#include "cli/output/node_cells.h"
#include "cli/output/partition_cells.h"
#include "cli/output/times.h"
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

static int64_t total_cpus(const struct row *row)
{
    int64_t cpus = 0;

    bitmap_each (index, row->nodes)
        cpus += row->view->cluster.nodes.items[index].node.inventory.cpus;
    return cpus;
}

static char *format_gres(const struct gres_specs *specs)
{
    AUTO(strv) items = {0};

    vec_each (spec, specs)
        *vec_push(&items) = gres_spec_format(spec);
    return items.count ? strv_join(&items, ",") : NULL;
}

TEXT_CELL(default_gres, format_gres(&row->partition->default_gres))
TEXT_CELL(max_gres, format_gres(&row->partition->max_gres))

/* Its key too, since a list of those that are allowed overrides the other. */
static char *admission(const char *noun, const struct strv *allowed, const struct strv *denied)
{
    bool denies = denied->count && !allowed->count;
    AUTO_FREE char *names = strv_join(denies ? denied : allowed, ",");

    return str_format("%s%s=%s", denies ? "Deny" : "Allow", noun, *names ? names : "ALL");
}

#define POLICY (row->partition->policy)
TEXT_CELL(accounts, admission("Accounts", &POLICY.allow_accounts, &POLICY.deny_accounts))
TEXT_CELL(allowed_qos, admission("Qos", &POLICY.allow_qos, &POLICY.deny_qos))
TEXT_CELL(own_qos, str_copy(POLICY.qos))
TEXT_CELL(billing_weights, str_copy(POLICY.billing_text))
NUMBER_CELL(grace_s, POLICY.grace_s)

// clang-format off
static const struct column columns[] = {
    ITEM("PartitionName=", cell_partition_name),
    ITEM("\nAllowGroups=", cell_allowed_groups, .unset = "ALL"),
    ITEM(" ", accounts),
    ITEM(" ", allowed_qos),
    ITEM("\nAllocNodes=ALL Default=", is_default),
    ITEM(" QoS=", own_qos, .unset = "N/A"),
    ITEM("\nDefaultTime=", default_time, .unset = "NONE"),
    ITEM(" DisableRootJobs=", no_root_jobs),
    ITEM(" ExclusiveUser=NO GraceTime=", .number = grace_s),
    ITEM(" Hidden=", hidden),
    ITEM("\nMaxNodes=", max_nodes, .unset = "UNLIMITED"),
    ITEM(" MaxTime=", .number = max_time_s, AS_CLOCK),
    ITEM(" MinNodes=", .number = min_nodes),
    ITEM(" LLN=NO MaxCPUsPerNode=", cell_max_cpus_per_node, .unset = "UNLIMITED"),
    ITEM("\nNodes=", node_list, .unset = "(null)"),
    ITEM("\nPriorityJobFactor=", .number = cell_job_factor),
    ITEM(" PriorityTier=", .number = cell_priority_tier),
    ITEM(" RootOnly=", root_only),
    ITEM(" ReqResv=NO OverSubscribe=", cell_sharing),
    ITEM("\nOverTimeLimit=NONE PreemptMode=", cell_preempt_mode),
    ITEM("\nState=", state),
    ITEM(" TotalCPUs=", .number = total_cpus),
    ITEM(" TotalNodes=", .number = total_nodes),
    FIXED(" SelectTypeParameters=NONE"),
    ITEM("\nJobDefaults=", cell_job_defaults, .unset = "(null)"),
    ITEM("\nDefMemPer", default_memory),
    ITEM(" MaxMemPer", max_memory),
    ITEM("\nDefaultGres=", default_gres),
    ITEM("\nMaxGres=", max_gres),
    ITEM("\nTRES=", cell_partition_tres, .unset = "(null)"),
    ITEM("\nTRESBillingWeights=", billing_weights),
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

    if (scontrol_load_cluster(scontrol, NULL, "slurm_load_partitions") < 0)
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
