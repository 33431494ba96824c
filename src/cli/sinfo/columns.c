#include "cli/sinfo/columns.h"

#include <inttypes.h>

#include "base/str.h"
#include "base/version.h"
#include "cli/output/node_cells.h"
#include "cli/output/node_state.h"
#include "cli/output/partition_cells.h"
#include "cli/output/times.h"
#include "conf/words.h"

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
    return node_list_format(&row->view->cluster, row->nodes);
}

static char *marked_partition(const struct row *row)
{
    return str_format("%s%s", row->partition->name, row->partition->is_default ? "*" : "");
}

static char *availability(const struct row *row)
{
    enum partition_state state = row->partition->state;

    return word_lower(state == PARTITION_INACTIVE ? "inact" : partition_state_names[state]);
}

static char *time_limit(int64_t minutes)
{
    return minutes ? times_format_span(minutes * 60) : NULL;
}

static char *max_time(const struct row *row)
{
    return time_limit(row->partition->max_time_min);
}

static char *default_time(const struct row *row)
{
    return time_limit(row->partition->default_time_min);
}

static char *job_size(const struct row *row)
{
    int64_t min = MAX(row->partition->min_nodes, 1), max = row->partition->max_nodes;

    if (min == max)
        return str_format("%" PRId64, min);
    return max ? str_format("%" PRId64 "-%" PRId64, min, max)
               : str_format("%" PRId64 "-infinite", min);
}

static char *root_only(const struct row *row)
{
    return str_copy(row->partition->root_only ? "yes" : "no");
}

static char *state_compact(const struct row *row)
{
    return node_count(row) ? node_state_word(node_state_of(row->node), true) : NULL;
}

static char *state_full(const struct row *row)
{
    return node_count(row) ? node_state_word(node_state_of(row->node), false) : NULL;
}

static char *state_with_flags(const struct row *row)
{
    AUTO_FREE char *upper = node_state_with_flags(node_state_of(row->node));

    return node_count(row) ? word_lower(upper) : NULL;
}

static struct tally tally_nodes(const struct row *row)
{
    struct tally tally = {0};

    bitmap_each (index, row->nodes) {
        struct node_state state = node_state_of(node_at(row, index));

        if (node_state_is_busy(state))
            tally.allocated++;
        else if (node_state_is_closed(state))
            tally.other++;
        else
            tally.idle++;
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
        bool closed = node_state_is_closed(node_state_of(status));

        tally.allocated += used;
        *(closed ? &tally.other : &tally.idle) += status->node.inventory.cpus - used;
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

static char *weight(const struct row *row)
{
    return least(row, cell_node_weight);
}

static char *tmp_disk(const struct row *row)
{
    return least(row, cell_node_tmp_mib);
}

static int64_t down_ms(const struct row *row)
{
    return row->node->down_reason ? row->node->down_ms : 0;
}

static char *reason_user_and_id(const struct row *row)
{
    AUTO_FREE char *user = cell_reason_user(row);

    return user ? str_format("%s(%" PRId64 ")", user, row->node->verdict.reason_uid) : NULL;
}

// clang-format off
const struct column sinfo_columns[] = {
    {"AllocMem",          0,   "ALLOCMEM",          .number = cell_used_mem_mib},
    {"Available",         'a', "AVAIL",             availability},
    {"Cores",             'Y', "CORES",             cores, .summary = true},
    {"CPUs",              'c', "CPUS",              cpus, .summary = true},
    {"CPUsState",         'C', "CPUS(A/I/O/T)",     cpus_aiot, .summary = true},
    {"DefaultTime",       'L', "DEFAULTTIME",       default_time, .unset = "n/a"},
    {"Disk",              'd', "TMP_DISK",          tmp_disk, .summary = true},
    {"Features",          'f', "AVAIL_FEATURES",    cell_node_features, .unset = "(null)"},
    {"features_act",      'b', "ACTIVE_FEATURES",   cell_node_features, .unset = "(null)"},
    {"Gres",              'G', "GRES",              cell_gres, .unset = "(null)"},
    {"GresUsed",          0,   "GRES_USED",         cell_gres_used, .unset = "(null)"},
    {"Groups",            'g', "GROUPS",            cell_allowed_groups, .unset = "all"},
    {"MaxCPUsPerNode",    'B', "MAX_CPUS_PER_NODE", cell_max_cpus_per_node, .unset = "UNLIMITED"},
    {"Memory",            'm', "MEMORY",            memory, .summary = true},
    {"NodeAddr",          'o', "NODE_ADDR",         cell_node_address},
    {"NodeAI",            'A', "NODES(A/I)",        nodes_ai, .summary = true},
    {"NodeAIOT",          'F', "NODES(A/I/O/T)",    nodes_aiot, .summary = true},
    {"NodeHost",          'n', "HOSTNAMES",         cell_node_host},
    {"NodeList",          'N', "NODELIST",          node_list, .summary = true},
    {"Nodes",             'D', "NODES",             .number = node_count, .summary = true},
    {"OverSubscribe",     'h', "OVERSUBSCRIBE",     cell_sharing},
    {"Partition",         'P', "PARTITION",         marked_partition},
    {"PartitionName",     'R', "PARTITION",         cell_partition_name},
    {"Priority",          0,   "PRIO_TIER",         .number = cell_priority_tier},
    {"PriorityTier",      'p', "PRIO_TIER",         .number = cell_priority_tier},
    {"Reason",            'E', "REASON",            cell_node_reason, .unset = "none"},
    {"Root",              'r', "ROOT",              root_only},
    {"Size",              's', "JOB_SIZE",          job_size},
    {"SocketCoreThread",  'z', "S:C:T",             topology, .summary = true},
    {"Sockets",           'X', "SOCKETS",           sockets, .summary = true},
    {"StateCompact",      't', "STATE",             state_compact, .unset = "n/a"},
    {"StateComplete",     0,   "STATECOMPLETE",     state_with_flags, .unset = "n/a"},
    {"StateLong",         'T', "STATE",             state_full, .unset = "n/a"},
    {"Threads",           'Z', "THREADS",           threads, .summary = true},
    {"Time",              'l', "TIMELIMIT",         max_time, .unset = "infinite"},
    {"TimeStamp",         'H', "TIMESTAMP",         .number = down_ms, AS_STAMP, "Unknown"},
    {"User",              'u', "USER",              cell_reason_user, .unset = "Unknown"},
    {"UserLong",          'U', "USER",              reason_user_and_id, .unset = "Unknown"},
    {"Version",           'v', "VERSION",           .unset = SLURM_VERSION},
    {"Weight",            'w', "WEIGHT",            weight, .summary = true},

    /* What no node or partition has here. */
    {"AllocNodes",        'S', "ALLOCNODES",        .unset = "all"},
    {"Cluster",           'V', "CLUSTER",           .unset = "N/A"},
    {"Comment",           0,   "COMMENT",           .unset = "(null)"},
    {"CPUsLoad",          'O', "CPU_LOAD",          .unset = "N/A"},
    {"Extra",             0,   "EXTRA",             .unset = "(null)"},
    {"FreeMem",           'e', "FREE_MEM",          .unset = "N/A"},
    {"PreemptMode",       'M', "PREEMPT_MODE",      .unset = "OFF"},
    {"PriorityJobFactor", 'I', "PRIO_JOB_FACTOR",   .unset = "1"},
    {0},
};
// clang-format on
