/* `scontrol show node`. */
#include <inttypes.h>

#include "base/str.h"
#include "base/version.h"
#include "cli/output/gpu_cells.h"
#include "cli/output/node_cells.h"
#include "cli/output/node_state.h"
#include "cli/output/times.h"
#include "cli/output/tres.h"
#include "cli/say.h"
#include "cli/scontrol/sheet.h"
#include "cli/scontrol/words.h"
#include "client/names.h"
#include "model/hostlist.h"

/* Defines NAME, the cell of one of the node's strings. */
#define NODE_TEXT(name, member)                           \
    static char *name(const struct row *row)              \
    {                                                     \
        return column_join_lines(row->node->node.member); \
    }

NODE_TEXT(node_name, name)
NODE_TEXT(arch, arch)
NODE_TEXT(os, os)
NODE_TEXT(berth_version, version)
NODE_TEXT(no_fence, confinement.no_fence)
NODE_TEXT(no_cpus, confinement.no_cpus)
NODE_TEXT(no_memory, confinement.no_memory)

/* So that it stays one Key=value word. */
static char *as_word(const char *text)
{
    char *word = str_copy(text);

    for (char *c = word; c && *c; c++)
        if (*c == ' ')
            *c = '_';
    return word;
}

static char *fence_by(const struct row *row)
{
    return as_word(row->node->node.confinement.fence_by);
}

static char *cpus_by(const struct row *row)
{
    return as_word(row->node->node.confinement.cpus_by);
}

static char *memory_by(const struct row *row)
{
    return as_word(row->node->node.confinement.memory_by);
}

static int64_t used_cpus(const struct row *row)
{
    return bitmap_count(&row->node->used_cpus);
}

static int64_t boot_ms(const struct row *row)
{
    return row->node->node.boot_ms;
}

static int64_t agent_start_ms(const struct row *row)
{
    return row->node->node.agent_start_ms;
}

static char *gres_used(const struct row *row)
{
    return row->view->details ? cell_gres_used(row) ?: str_copy("(null)") : NULL;
}

static char *gres_drained(const struct row *row)
{
    AUTO(amounts) drained = {0};

    if (!row->view->details)
        return NULL;
    amounts_add_drained(&drained, row->node);
    return amounts_format(&drained, DETAIL_INDEXES) ?: str_copy("N/A");
}

static char *slurm_version(const struct row *row)
{
    return row->node->node.spool_id ? str_copy(SLURM_VERSION) : NULL;
}

static char *mem_spec_limit(const struct row *row)
{
    int64_t mib = row->node->config.mem_spec_mib;

    return mib ? str_format("%" PRId64, mib) : NULL;
}

static char *state(const struct row *row)
{
    return node_state_with_flags(node_state_of(row->node));
}

static char *partitions(const struct row *row)
{
    AUTO(strv) names = {0};

    vec_each (partition, &row->view->cluster.partitions)
        if (strv_contains(&partition->nodes, row->node->node.name))
            strv_add(&names, partition->name);
    return strv_join(&names, ",");
}

static char *configured_tres(const struct row *row)
{
    AUTO(tres) tres = {0};

    tres_add_node(&tres, &row->node->node);
    return tres_format(&tres, row->view->sizes);
}

static char *alloc_tres(const struct row *row)
{
    AUTO(tres) tres = {.cpus = used_cpus(row), .mem_mib = row->node->used_mem_mib};

    amounts_add_used(&tres.gres, row->node);
    return tres_format(&tres, row->view->sizes);
}

static char *reason(const struct row *row)
{
    const struct view *view = row->view;
    AUTO_FREE char *since = times_format_stamp(row->node->down_ms, view->time_form, view->now_ms);
    AUTO_FREE char *why = cell_down_reason(row), *user = cell_reason_user(row);

    return why ? str_format("%s [%s@%s]", why, user, since) : NULL;
}

// clang-format off
static const struct column columns[] = {
    ITEM("NodeName=", node_name),
    ITEM(" Arch=", arch),
    ITEM(" CoresPerSocket=", .number = cell_cores_per_socket),
    ITEM(" \nCPUAlloc=", .number = used_cpus),
    ITEM(" CPUEfctv=", .number = cell_node_cpus),
    ITEM(" CPUTot=", .number = cell_node_cpus),
    FIXED(" CPULoad=N/A"),
    ITEM("\nAvailableFeatures=", cell_node_features, .unset = "(null)"),
    ITEM("\nActiveFeatures=", cell_node_features, .unset = "(null)"),
    ITEM("\nGres=", cell_gres, .unset = "(null)"),
    ITEM("\nGresDrain=", gres_drained),
    ITEM("\nGresUsed=", gres_used),
    ITEM("\nGPUStates=", cell_gpu_states),
    ITEM("\nNodeAddr=", cell_node_address),
    ITEM(" NodeHostName=", cell_node_host),
    ITEM(" Version=", slurm_version),
    ITEM("\nOS=", os),
    ITEM(" \nRealMemory=", .number = cell_node_mem_mib),
    ITEM(" AllocMem=", .number = cell_used_mem_mib),
    ITEM(" FreeMem=N/A Sockets=", .number = cell_sockets),
    FIXED(" Boards=1"),
    ITEM("\nMemSpecLimit=", mem_spec_limit),
    ITEM("\nState=", state),
    ITEM(" ThreadsPerCore=", .number = cell_threads_per_core),
    ITEM(" TmpDisk=", .number = cell_node_tmp_mib),
    ITEM(" Weight=", .number = cell_node_weight),
    FIXED(" Owner=N/A MCS_label=N/A"),
    ITEM("\nPartitions=", partitions),
    ITEM(" \nBootTime=", .number = boot_ms, AS_STAMP, "None"),
    ITEM(" SlurmdStartTime=", .number = agent_start_ms, AS_STAMP, "None"),
    FIXED("\nLastBusyTime=Unknown"),
    ITEM("\nCfgTRES=", configured_tres),
    ITEM("\nAllocTRES=", alloc_tres),
    FIXED("\nCurrentWatts=0 AveWatts=0"),
    ITEM("\nReason=", reason),
    {0},
};

/* Berth's own, which only a node's agent can tell. */
static const struct column agent_columns[] = {
    ITEM("\nBerthVersion=", berth_version),
    ITEM("\nFence=", fence_by, .unset = "none"),
    ITEM(" FenceProblem=", no_fence),
    ITEM("\nCPUConfinement=", cpus_by, .unset = "none"),
    ITEM(" CPUConfinementProblem=", no_cpus),
    ITEM("\nMemoryConfinement=", memory_by, .unset = "none"),
    ITEM(" MemoryConfinementProblem=", no_memory),
    {0},
};
// clang-format on

/* Takes ownership of `keys`. The explanation runs to the end of the line. */
static void add_line(struct buf *sheet, char *keys, const char *explanation)
{
    AUTO_FREE char *joined = column_join_lines(explanation);
    AUTO_FREE char *line = str_format("%s=%s", keys, joined);
    AUTO_FREE char *printable = str_printable(line);

    buf_printf(sheet, "\n%s", printable);
    free(keys);
}

static void add_gpus(struct buf *sheet, const struct gpu_list *gpus)
{
    AUTO(names) names = {0};

    vec_each (gpu, gpus) {
        AUTO_FREE char *which = str_format("GPUIndex=%td GPUBusId=%s GPUUUID=%s", gpu - gpus->items,
                                           gpu->pci ?: "N/A", gpu->uuid ?: "N/A");

        if (gpu->problem)
            add_line(sheet, str_format("%s GPUProblem", which), gpu->problem);
        else if (gpu->unverified)
            add_line(sheet, str_format("%s GPUFile=%s GPUUnverified", which, gpu->file ?: "N/A"),
                     "only the configuration speaks of it");
        vec_each (outsider, &gpu->outsiders)
            add_line(sheet,
                     str_format("%s Pid=%" PRId64 " User=%s GPUOutsider", which, outsider->pid,
                                outsider->uid < 0 ? "N/A" : names_user(&names, outsider->uid)),
                     "a process that belongs to no job computes on it");
    }
}

static void add_findings(struct buf *sheet, const struct inventory *inventory)
{
    add_gpus(sheet, &inventory->gpus);
    vec_each (gpu, &inventory->left_out)
        add_line(
            sheet,
            str_format("GPUBusId=%s GPUUUID=%s GPULeftOut", gpu->pci ?: "N/A", gpu->uuid ?: "N/A"),
            gpu->problem ?: "N/A");
    vec_each (item, &inventory->gres)
        if (item->problem && !gres_is_shared(item->name))
            add_line(sheet, str_format("GresName=%s GresProblem", item->name), item->problem);
    vec_each (note, &inventory->notes)
        add_line(sheet, str_copy("Note"), *note);
}

static void print_node(struct scontrol *scontrol, const struct node_status *status)
{
    struct row row = {&scontrol->view, .node = status};
    AUTO(buf) sheet = {0};

    sheet_add(&sheet, columns, &row);
    if (status->node.spool_id)
        sheet_add(&sheet, agent_columns, &row);
    add_findings(&sheet, &status->node.inventory);
    sheet_print(&sheet, scontrol->one_line);
}

static int print_named(struct scontrol *scontrol, const char *name)
{
    const struct node_status *status = view_find_node(&scontrol->view, name);

    if (!status)
        return scontrol_not_found("Node", name);
    print_node(scontrol, status);
    return 0;
}

int scontrol_show_nodes(struct scontrol *scontrol, char *const *args)
{
    AUTO(strv) names = {0};
    AUTO(error) err = {0};
    int result = 0;

    if (hostlist_expand(&names, args[0] ?: "", &err) < 0)
        return say_error("%s", err.text);
    if (scontrol_load_cluster(scontrol, &(struct node_query){names}, "slurm_load_node") < 0)
        return 1;
    if (!names.count)
        vec_each (status, &scontrol->view.cluster.nodes)
            print_node(scontrol, status);
    vec_each (name, &names)
        result |= print_named(scontrol, *name);
    return result;
}
