/* Nodes and partitions. */
#pragma once

#include "model/config.h"
#include "model/hardware.h"

/* What a node can enforce. For each, `..._by` names the means, or `no_...` says why it has none. */
struct confinement {
    char *fence_by;
    char *no_fence;
    char *cpus_by;
    char *no_cpus;
    char *memory_by;
    char *no_memory;
};
RECORD(confinement);

/* A node as its agent last described it. */
struct node {
    char *name;
    char *host;
    char *spool_id; /* names the agent's spool, which knows every step launched since boot_id */
    char *boot_id;
    char *version; /* Berth's */
    char *arch;
    char *os;
    int64_t boot_ms;
    int64_t agent_start_ms;
    struct machine machine;
    struct gpu_survey survey;
    bool surveying; /* the probe has not said yet what GPUs there are */
    struct confinement confinement;
};
RECORD(node);

struct node_list {
    VEC_OF(struct node);
};

/* A node and what is in use on it. */
struct node_status {
    struct node node;
    char *down_reason; /* why it takes no jobs, or NULL */
    int64_t down_ms;   /* since when */
    bool completing;   /* one of its jobs is */
    struct bitmap used_cpus;
    struct bitmap used_gpus; /* by index */
    int64_t used_mem_mib;
};
RECORD(node_status);

struct cluster_status {
    char *name;
    VEC(struct partition) partitions;
    VEC(struct node_status) nodes;
};
RECORD(cluster_status);

/* Letters, digits, `.`, `_` and `-`, up to 64 of them. */
bool node_name_is_valid(const char *name);
