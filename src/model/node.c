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
    FIELD(node, address),
    FIELD(node, spool_id),
    FIELD(node, boot_id),
    FIELD(node, version),
    FIELD(node, arch),
    FIELD(node, os),
    FIELD(node, boot_ms),
    FIELD(node, agent_start_ms),
    FIELD(node, generation),
    RECORD_FIELD(node, inventory, inventory),
    FIELD(node, surveying),
    FIELD(node, no_gpus),
    FIELD(node, tmp_mib),
    FIELD(node, own_features),
    FIELD(node, own_weight),
    RECORD_FIELD(node, confinement, confinement));

SCHEMA(gpu_drain,
    RECORD_FIELD(gpu_drain, gpu, granted_gpu),
    FIELD(gpu_drain, reason));

SCHEMA(node_verdict,
    FIELD(node_verdict, drained),
    FIELD(node_verdict, down),
    FIELD(node_verdict, reason),
    FIELD(node_verdict, reason_ms),
    FIELD(node_verdict, reason_uid),
    FIELD(node_verdict, self_imposed),
    LIST_FIELD(node_verdict, drained_gpus, gpu_drain));

SCHEMA(node_status,
    RECORD_FIELD(node_status, node, node),
    RECORD_FIELD(node_status, config, node_config),
    RECORD_FIELD(node_status, verdict, node_verdict),
    FIELD(node_status, responding),
    FIELD(node_status, ready),
    FIELD(node_status, down_reason),
    FIELD(node_status, down_ms),
    FIELD(node_status, completing),
    FIELD(node_status, reserved),
    FIELD(node_status, in_maintenance),
    FIELD(node_status, used_cpus),
    FIELD(node_status, used_gpus),
    FIELD(node_status, used_mem_mib),
    FIELD(node_status, used_gres),
    LIST_FIELD(node_status, shares, granted_gpu));

SCHEMA(cluster_query,
    FIELD(cluster_query, outline));

SCHEMA(cluster_status,
    FIELD(cluster_status, name),
    FIELD(cluster_status, config_path),
    RECORD_FIELD(cluster_status, defaults, job_defaults),
    LIST_FIELD(cluster_status, partitions, partition),
    LIST_FIELD(cluster_status, nodes, node_status),
    FIELD(cluster_status, names_nodes),
    FIELD(cluster_status, interactive_options),
    FIELD(cluster_status, controller_host),
    FIELD(cluster_status, own_node));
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
