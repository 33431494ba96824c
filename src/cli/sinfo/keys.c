#include "cli/sinfo/keys.h"

#include "base/str.h"
#include "cli/output/node_cells.h"
#include "cli/output/node_state.h"
#include "cli/output/partition_cells.h"
#include "cli/output/tres.h"
#include "cli/sinfo/sums.h"

NUMBER_CELL(allocated_nodes, sum_nodes(row).allocated)
NUMBER_CELL(idle_nodes, sum_nodes(row).idle)
NUMBER_CELL(other_nodes, sum_nodes(row).other)
NUMBER_CELL(total_nodes, sum_nodes(row).total)
NUMBER_CELL(allocated_cpus, sum_cpus(row).allocated)
NUMBER_CELL(idle_cpus, sum_cpus(row).idle)
NUMBER_CELL(other_cpus, sum_cpus(row).other)
NUMBER_CELL(total_cpus, sum_cpus(row).total)
NUMBER_CELL(max_cpus_per_node, row->partition->max_cpus_per_node)
NUMBER_CELL(min_nodes, row->partition->min_nodes)
NUMBER_CELL(max_nodes, row->partition->max_nodes)
NUMBER_CELL(max_time_min, row->partition->max_time_min)
NUMBER_CELL(default_time_min, row->partition->default_time_min)
NUMBER_CELL(default_mem_per_cpu, row->partition->defaults.mem_per_cpu_mib)
NUMBER_CELL(default_mem_per_node, row->partition->defaults.mem_per_node_mib)
NUMBER_CELL(max_mem_per_cpu, row->partition->defaults.max_mem_per_cpu_mib)
NUMBER_CELL(max_mem_per_node, row->partition->defaults.max_mem_per_node_mib)
NUMBER_CELL(job_factor, 1)
TEXT_CELL(node_name, str_copy(row->node->node.name))
TEXT_CELL(node_state, node_state_with_flags(node_state_of(row->node)))
TEXT_CELL(node_list, node_list_format(&row->view->cluster, row->nodes))
TEXT_CELL(partition_state, str_copy(partition_state_names[row->partition->state]))

static json_t *for_each_node(const struct row *row, char *(*cell)(const struct row *))
{
    json_t *list = json_array();

    bitmap_each (index, row->nodes) {
        struct row one = {row->view, .node = &row->view->cluster.nodes.items[index]};

        json_array_append_new(list, document_string(cell(&one)));
    }
    return list;
}

VALUE_CELL(names, for_each_node(row, node_name))
VALUE_CELL(hosts, for_each_node(row, cell_node_host))
VALUE_CELL(addresses, for_each_node(row, cell_node_address))

// clang-format off
static const struct key partition_keys[] = {
    {"nodes.allowed_allocation"},
    {"nodes.configured",                   node_list},
    {"nodes.total",                        .number = total_nodes},
    {"accounts.allowed"},
    {"accounts.deny"},
    {"groups.allowed",                     cell_allowed_groups},
    {"qos.allowed"},
    {"qos.deny"},
    {"qos.assigned"},
    {"alternate"},
    {"tres.billing_weights"},
    {"tres.configured",                    cell_partition_tres},
    {"cluster"},
    {"cpus.task_binding",                  .form = AS_ZERO},
    {"cpus.total",                         .number = total_cpus},
    {"defaults.partition_memory_per_cpu",  .number = default_mem_per_cpu, AS_OPTIONAL},
    {"defaults.partition_memory_per_node", .number = default_mem_per_node, AS_OPTIONAL},
    {"defaults.time",                      .number = default_time_min, AS_OPTIONAL},
    {"defaults.job",                       cell_job_defaults},
    {"grace_time",                         .form = AS_ZERO},
    {"maximums.cpus_per_node",             .number = max_cpus_per_node, AS_LIMIT},
    {"maximums.cpus_per_socket",           .form = AS_LIMIT},
    {"maximums.partition_memory_per_cpu",  .number = max_mem_per_cpu, AS_OPTIONAL},
    {"maximums.partition_memory_per_node", .number = max_mem_per_node, AS_OPTIONAL},
    {"maximums.nodes",                     .number = max_nodes, AS_LIMIT},
    {"maximums.time",                      .number = max_time_min, AS_LIMIT},
    {"maximums.over_time_limit",           .form = AS_OPTIONAL},
    {"minimums.nodes",                     .number = min_nodes},
    {"name",                               cell_partition_name},
    {"node_sets"},
    {"priority.job_factor",                .number = job_factor},
    {"priority.tier",                      .number = cell_priority_tier},
    {"partition.state",                    partition_state, .form = AS_WORDS},
    {"suspend_time",                       .form = AS_OPTIONAL},
    {0},
};
// clang-format on

static json_t *partition(const struct row *row)
{
    AUTO(bitmap) members = partition_members(row->partition, &row->view->cluster);

    return document_object(
        partition_keys, &(struct row){row->view, .partition = row->partition, .nodes = &members});
}

/* The nodes of an entry are all of one size. */
#define RANGE(path, cell)                 \
    {path ".minimum", .number = (cell)},  \
    {                                     \
        path ".maximum", .number = (cell) \
    }

// clang-format off
const struct key sinfo_keys[] = {
    {"port",                .form = AS_ZERO},
    {"node.state",          node_state, .form = AS_WORDS},
    {"nodes.allocated",     .number = allocated_nodes},
    {"nodes.idle",          .number = idle_nodes},
    {"nodes.other",         .number = other_nodes},
    {"nodes.total",         .number = total_nodes},
    {"nodes.hostnames",     .value = hosts},
    {"nodes.addresses",     .value = addresses},
    {"nodes.nodes",         .value = names},
    {"cpus.allocated",      .number = allocated_cpus},
    {"cpus.idle",           .number = idle_cpus},
    {"cpus.other",          .number = other_cpus},
    {"cpus.total",          .number = total_cpus},
    RANGE("cpus",           cell_node_cpus),
    {"cpus.load.minimum",   .form = AS_ZERO},
    {"cpus.load.maximum",   .form = AS_ZERO},
    {"cpus.per_node.max",   .number = max_cpus_per_node, AS_LIMIT},
    RANGE("sockets",        cell_sockets),
    RANGE("cores",          cell_cores_per_socket),
    RANGE("threads",        cell_threads_per_core),
    RANGE("disk",           cell_node_tmp_mib),
    RANGE("memory",         cell_node_mem_mib),
    {"memory.free.minimum", .form = AS_OPTIONAL},
    {"memory.free.maximum", .form = AS_OPTIONAL},
    {"memory.allocated",    .number = cell_used_mem_mib},
    RANGE("weight",         cell_node_weight),
    {"features.total",      cell_node_features},
    {"features.active",     cell_node_features},
    {"gres.total",          cell_gres},
    {"gres.used",           cell_gres_used},
    {"cluster"},
    {"comment"},
    {"extra"},
    {"reason.description",  cell_node_reason},
    {"reason.time",         .number = cell_down_ms, AS_SECONDS},
    {"reason.user",         cell_reason_user},
    {"reservation"},
    {"partition",           .value = partition},
    {0},
};
// clang-format on
