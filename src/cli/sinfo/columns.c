#include "cli/sinfo/columns.h"

#include <inttypes.h>

#include "base/str.h"
#include "base/version.h"
#include "cli/output/node_cells.h"
#include "cli/output/node_state.h"
#include "cli/output/partition_cells.h"
#include "cli/output/times.h"
#include "cli/sinfo/sums.h"
#include "conf/words.h"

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

static char *format_census(struct census census)
{
    return str_format("%" PRId64 "/%" PRId64 "/%" PRId64 "/%" PRId64, census.allocated, census.idle,
                      census.other, census.total);
}

static char *nodes_ai(const struct row *row)
{
    struct census census = sum_nodes(row);

    return str_format("%" PRId64 "/%" PRId64, census.allocated, census.idle);
}

/* The least value among the row's nodes, with a plus if some have more. */
static char *least(const struct row *row, int64_t (*cell)(const struct row *))
{
    struct range range = sum_range(row, cell);

    return str_format("%" PRId64 "%s", range.least, range.most > range.least ? "+" : "");
}

TEXT_CELL(nodes_aiot, format_census(sum_nodes(row)))
TEXT_CELL(cpus_aiot, format_census(sum_cpus(row)))
TEXT_CELL(cpus, least(row, cell_node_cpus))
TEXT_CELL(memory, least(row, cell_node_mem_mib))
TEXT_CELL(sockets, least(row, cell_sockets))
TEXT_CELL(cores, least(row, cell_cores_per_socket))
TEXT_CELL(threads, least(row, cell_threads_per_core))
TEXT_CELL(weight, least(row, cell_node_weight))
TEXT_CELL(tmp_disk, least(row, cell_node_tmp_mib))
TEXT_CELL(cluster, row->view->names_cluster ? str_copy(row->view->cluster.name) : NULL)

/* What the columns sort by. */
NUMBER_CELL(partition_place, row->partition - row->view->cluster.partitions.items)
NUMBER_CELL(node_place, bitmap_next(row->nodes, 0))
TEXT_CELL(preempt_mode, row->partition ? cell_preempt_mode(row) : NULL)
TEXT_CELL(job_factor, row->partition ? str_of_int(cell_job_factor(row)) : NULL)
NUMBER_CELL(state_rank, node_state_rank(node_state_of(row->node)))
NUMBER_CELL(max_time_min, row->partition->max_time_min ?: INT64_MAX)
NUMBER_CELL(default_time_min, row->partition->default_time_min ?: INT64_MAX)

static char *topology(const struct row *row)
{
    AUTO_FREE char *s = sockets(row), *c = cores(row), *t = threads(row);

    return str_format("%s:%s:%s", s, c, t);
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
    {"Cluster",           'V', "CLUSTER",           cluster, .unset = "N/A"},
    {"Cores",             'Y', "CORES",             cores, cell_cores_per_socket, .merge = MERGE_RANGE},
    {"CPUs",              'c', "CPUS",              cpus, cell_node_cpus, .merge = MERGE_RANGE},
    {"CPUsState",         'C', "CPUS(A/I/O/T)",     cpus_aiot, .merge = MERGE_SUM},
    {"DefaultTime",       'L', "DEFAULTTIME",       default_time, default_time_min, .unset = "n/a"},
    {"Disk",              'd', "TMP_DISK",          tmp_disk, cell_node_tmp_mib, .merge = MERGE_RANGE},
    {"Features",          'f', "AVAIL_FEATURES",    cell_node_features, .unset = "(null)"},
    {"features_act",      'b', "ACTIVE_FEATURES",   cell_node_features, .unset = "(null)"},
    {"Gres",              'G', "GRES",              cell_gres, .unset = "(null)"},
    {"GresUsed",          0,   "GRES_USED",         cell_gres_used, .unset = "(null)"},
    {"Groups",            'g', "GROUPS",            cell_allowed_groups, .unset = "all"},
    {"MaxCPUsPerNode",    'B', "MAX_CPUS_PER_NODE", cell_max_cpus_per_node, .unset = "UNLIMITED"},
    {"Memory",            'm', "MEMORY",            memory, cell_node_mem_mib, .merge = MERGE_RANGE},
    {"NodeAddr",          'o', "NODE_ADDR",         cell_node_address},
    {"NodeAI",            'A', "NODES(A/I)",        nodes_ai, .merge = MERGE_SUM},
    {"NodeAIOT",          'F', "NODES(A/I/O/T)",    nodes_aiot, .merge = MERGE_SUM},
    {"NodeHost",          'n', "HOSTNAMES",         cell_node_host},
    {"NodeList",          'N', "NODELIST",          node_list, node_place, .merge = MERGE_SUM},
    {"Nodes",             'D', "NODES",             .number = node_count, .merge = MERGE_SUM},
    {"OverSubscribe",     'h', "OVERSUBSCRIBE",     cell_sharing},
    {"Partition",         'P', "PARTITION",         marked_partition},
    {"PartitionName",     'R', "PARTITION",         cell_partition_name},
    {"Priority",          0,   "PRIO_TIER",         .number = cell_priority_tier},
    {"PriorityTier",      'p', "PRIO_TIER",         .number = cell_priority_tier},
    {"Reason",            'E', "REASON",            cell_node_reason, .unset = "none"},
    {"Root",              'r', "ROOT",              root_only},
    {"Size",              's', "JOB_SIZE",          job_size},
    {"SocketCoreThread",  'z', "S:C:T",             topology, .merge = MERGE_RANGE},
    {"Sockets",           'X', "SOCKETS",           sockets, cell_sockets, .merge = MERGE_RANGE},
    {"StateCompact",      't', "STATE",             state_compact, state_rank, .unset = "n/a"},
    {"StateComplete",     0,   "STATECOMPLETE",     state_with_flags, state_rank, .unset = "n/a"},
    {"StateLong",         'T', "STATE",             state_full, state_rank, .unset = "n/a"},
    {"Threads",           'Z', "THREADS",           threads, cell_threads_per_core, .merge = MERGE_RANGE},
    {"Time",              'l', "TIMELIMIT",         max_time, max_time_min, .unset = "infinite"},
    {"TimeStamp",         'H', "TIMESTAMP",         .number = cell_down_ms, AS_STAMP, "Unknown"},
    {"User",              'u', "USER",              cell_reason_user, .unset = "Unknown"},
    {"UserLong",          'U', "USER",              reason_user_and_id, .unset = "Unknown"},
    {"Version",           'v', "VERSION",           .unset = SLURM_VERSION},
    {"Weight",            'w', "WEIGHT",            weight, cell_node_weight, .merge = MERGE_RANGE},
    {NULL,                '#', "",                  .number = partition_place, .only_sorts = true},

    /* What no node or partition has here. */
    {"AllocNodes",        'S', "ALLOCNODES",        .unset = "all"},
    {"Comment",           0,   "COMMENT",           .unset = "(null)"},
    {"CPUsLoad",          'O', "CPU_LOAD",          .unset = "N/A"},
    {"Extra",             0,   "EXTRA",             .unset = "(null)"},
    {"FreeMem",           'e', "FREE_MEM",          .unset = "N/A"},
    {"Port",              0,   "PORT",              .unset = "0"},
    {"PreemptMode",       'M', "PREEMPT_MODE",      preempt_mode, .unset = "n/a"},
    {"PriorityJobFactor", 'I', "PRIO_JOB_FACTOR",   job_factor, .unset = "n/a"},
    {"Reservation",       'i', "RESERVATION",       .unset = ""},
    {0},
};
// clang-format on
