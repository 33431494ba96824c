#include "cli/sinfo/columns.h"

#include <inttypes.h>

#include "base/buf.h"
#include "base/str.h"
#include "base/version.h"
#include "cli/output/node_cells.h"
#include "cli/sinfo/states.h"

/* Nodes or CPUs, by what they are doing. */
struct tally {
    int64_t allocated;
    int64_t idle;
    int64_t other;
};

static const struct node_status *node_at(const struct row *row, int index)
{
    return &row->view->cluster.nodes.items[index];
}

static int64_t node_count(const struct row *row)
{
    return bitmap_count(row->nodes);
}

static char *node_list(const struct row *row)
{
    struct buf names = {0};

    bitmap_each (index, row->nodes) {
        buf_separate(&names, ",");
        buf_add_str(&names, node_at(row, index)->node.name);
    }
    return names.data;
}

static char *partition_name(const struct row *row)
{
    return str_copy(row->partition->name);
}

static char *marked_partition(const struct row *row)
{
    return str_format("%s%s", row->partition->name, row->partition->is_default ? "*" : "");
}

static struct node_state_names state_of(const struct row *row)
{
    return node_count(row) ? node_state_names[node_state_of(row->node)]
                           : (struct node_state_names){0};
}

static char *state_compact(const struct row *row)
{
    return str_copy(state_of(row).compact);
}

static char *state_full(const struct row *row)
{
    return str_copy(state_of(row).full);
}

static char *state_with_flags(const struct row *row)
{
    return str_copy(state_of(row).with_flags);
}

static struct tally tally_nodes(const struct row *row)
{
    struct tally tally = {0};

    bitmap_each (index, row->nodes) {
        enum node_state state = node_state_of(node_at(row, index));

        tally.other += state == NODE_DOWN;
        tally.idle += state == NODE_IDLE;
        tally.allocated += state != NODE_DOWN && state != NODE_IDLE;
    }
    return tally;
}

static char *format_tally(struct tally tally)
{
    return str_format("%" PRId64 "/%" PRId64 "/%" PRId64 "/%" PRId64, tally.allocated, tally.idle,
                      tally.other, tally.allocated + tally.idle + tally.other);
}

static char *nodes_ai(const struct row *row)
{
    struct tally tally = tally_nodes(row);

    return str_format("%" PRId64 "/%" PRId64, tally.allocated, tally.idle);
}

static char *nodes_aiot(const struct row *row)
{
    return format_tally(tally_nodes(row));
}

static char *cpus_aiot(const struct row *row)
{
    struct tally tally = {0};

    bitmap_each (index, row->nodes) {
        const struct node_status *status = node_at(row, index);
        int used = bitmap_count(&status->used_cpus);

        tally.allocated += used;
        *(status->down_reason ? &tally.other : &tally.idle) += status->node.inventory.cpus - used;
    }
    return format_tally(tally);
}

/* The least value among the row's nodes, with a plus if some have more. */
static char *least(const struct row *row, int64_t (*cell)(const struct row *))
{
    int64_t low = cell(row), high = low;

    bitmap_each (index, row->nodes) {
        int64_t value = cell(&(struct row){.node = node_at(row, index)});

        low = MIN(low, value);
        high = MAX(high, value);
    }
    return str_format("%" PRId64 "%s", low, high > low ? "+" : "");
}

static char *cpus(const struct row *row)
{
    return least(row, cell_node_cpus);
}

static char *memory(const struct row *row)
{
    return least(row, cell_node_mem_mib);
}

static char *sockets(const struct row *row)
{
    return least(row, cell_sockets);
}

static char *cores(const struct row *row)
{
    return least(row, cell_cores_per_socket);
}

static char *threads(const struct row *row)
{
    return least(row, cell_threads_per_core);
}

static char *topology(const struct row *row)
{
    AUTO_FREE char *s = sockets(row), *c = cores(row), *t = threads(row);

    return str_format("%s:%s:%s", s, c, t);
}

static int64_t weight(const struct row *row)
{
    return node_count(row) > 0;
}

static int64_t down_ms(const struct row *row)
{
    return row->node->down_reason ? row->node->down_ms : 0;
}

static char *reason_user(const struct row *row)
{
    return row->node->down_reason ? str_copy(NODE_REASON_USER) : NULL;
}

static char *reason_user_and_id(const struct row *row)
{
    return row->node->down_reason ? str_copy(NODE_REASON_USER "(0)") : NULL;
}

// clang-format off
const struct column sinfo_columns[] = {
    {"AllocMem",         0,   "ALLOCMEM",       .number = cell_used_mem_mib},
    {"Cores",            'Y', "CORES",          cores, .summary = true},
    {"CPUs",             'c', "CPUS",           cpus, .summary = true},
    {"CPUsState",        'C', "CPUS(A/I/O/T)",  cpus_aiot, .summary = true},
    {"Gres",             'G', "GRES",           cell_gres, .unset = "(null)"},
    {"GresUsed",         0,   "GRES_USED",      cell_gres_used, .unset = "(null)"},
    {"Memory",           'm', "MEMORY",         memory, .summary = true},
    {"NodeAddr",         'o', "NODE_ADDR",      cell_node_host},
    {"NodeAI",           'A', "NODES(A/I)",     nodes_ai, .summary = true},
    {"NodeAIOT",         'F', "NODES(A/I/O/T)", nodes_aiot, .summary = true},
    {"NodeHost",         'n', "HOSTNAMES",      cell_node_host},
    {"NodeList",         'N', "NODELIST",       node_list, .summary = true},
    {"Nodes",            'D', "NODES",          .number = node_count, .summary = true},
    {"Partition",        'P', "PARTITION",      marked_partition},
    {"PartitionName",    'R', "PARTITION",      partition_name},
    {"Reason",           'E', "REASON",         cell_down_reason, .unset = "none"},
    {"SocketCoreThread", 'z', "S:C:T",          topology, .summary = true},
    {"Sockets",          'X', "SOCKETS",        sockets, .summary = true},
    {"StateCompact",     't', "STATE",          state_compact, .unset = "n/a"},
    {"StateComplete",    0,   "STATECOMPLETE",  state_with_flags, .unset = "n/a"},
    {"StateLong",        'T', "STATE",          state_full, .unset = "n/a"},
    {"Threads",          'Z', "THREADS",        threads, .summary = true},
    {"TimeStamp",        'H', "TIMESTAMP",      .number = down_ms, AS_STAMP, "Unknown"},
    {"User",             'u', "USER",           reason_user, .unset = "Unknown"},
    {"UserLong",         'U', "USER",           reason_user_and_id, .unset = "Unknown"},
    {"Version",          'v', "VERSION",        .unset = SLURM_VERSION},
    {"Weight",           'w', "WEIGHT",         .number = weight},

    /* What no node or partition has here. */
    {"AllocNodes",        'S', "ALLOCNODES",        .unset = "all"},
    {"Available",         'a', "AVAIL",             .unset = "up"},
    {"Cluster",           'V', "CLUSTER",           .unset = "N/A"},
    {"Comment",           0,   "COMMENT",           .unset = "(null)"},
    {"CPUsLoad",          'O', "CPU_LOAD",          .unset = "N/A"},
    {"DefaultTime",       'L', "DEFAULTTIME",       .unset = "n/a"},
    {"Disk",              'd', "TMP_DISK",          .unset = "0"},
    {"Extra",             0,   "EXTRA",             .unset = "(null)"},
    {"Features",          'f', "AVAIL_FEATURES",    .unset = "(null)"},
    {"features_act",      'b', "ACTIVE_FEATURES",   .unset = "(null)"},
    {"FreeMem",           'e', "FREE_MEM",          .unset = "N/A"},
    {"Groups",            'g', "GROUPS",            .unset = "all"},
    {"MaxCPUsPerNode",    'B', "MAX_CPUS_PER_NODE", .unset = "UNLIMITED"},
    {"OverSubscribe",     'h', "OVERSUBSCRIBE",     .unset = "NO"},
    {"PreemptMode",       'M', "PREEMPT_MODE",      .unset = "OFF"},
    {"Priority",          0,   "PRIO_TIER",         .unset = "1"},
    {"PriorityJobFactor", 'I', "PRIO_JOB_FACTOR",   .unset = "1"},
    {"PriorityTier",      'p', "PRIO_TIER",         .unset = "1"},
    {"Root",              'r', "ROOT",              .unset = "no"},
    {"Size",              's', "JOB_SIZE",          .unset = "1-infinite"},
    {"Time",              'l', "TIMELIMIT",         .unset = "infinite"},
    {0},
};
// clang-format on
