#include "model/node.h"

#include <ctype.h>
#include <string.h>

// clang-format off
SCHEMA(confinement,
    FIELD(confinement, fence_by),
    FIELD(confinement, no_fence),
    FIELD(confinement, cpus_by),
    FIELD(confinement, no_cpus),
    FIELD(confinement, memory_by),
    FIELD(confinement, no_memory));

SCHEMA(node,
    FIELD(node, name),
    FIELD(node, host),
    FIELD(node, spool_id),
    FIELD(node, boot_id),
    FIELD(node, version),
    FIELD(node, arch),
    FIELD(node, os),
    FIELD(node, boot_ms),
    FIELD(node, agent_start_ms),
    RECORD_FIELD(node, machine, machine),
    RECORD_FIELD(node, survey, gpu_survey),
    FIELD(node, surveying),
    RECORD_FIELD(node, confinement, confinement));

SCHEMA(node_status,
    RECORD_FIELD(node_status, node, node),
    FIELD(node_status, down_reason),
    FIELD(node_status, down_ms),
    FIELD(node_status, completing),
    FIELD(node_status, used_cpus),
    FIELD(node_status, used_gpus),
    FIELD(node_status, used_mem_mib));

SCHEMA(cluster_status,
    FIELD(cluster_status, name),
    LIST_FIELD(cluster_status, partitions, partition),
    LIST_FIELD(cluster_status, nodes, node_status));
// clang-format on

bool node_name_is_valid(const char *name)
{
    if (!name || !*name || strlen(name) > 64)
        return false;
    for (const char *c = name; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr("._-", *c))
            return false;
    return true;
}
