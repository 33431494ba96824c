/* Nodes and partitions. */
#pragma once

#include "model/config.h"
#include "model/inventory.h"
#include "model/resources.h"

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
    char *address;  /* at which other hosts reach it; NULL if the cluster has no TCP port */
    char *spool_id; /* names the agent's spool, which knows every step launched since boot_id */
    char *boot_id;
    char *version; /* Berth's */
    char *arch;
    char *os;
    int64_t boot_ms;
    int64_t agent_start_ms;
    int64_t generation; /* of the setup that the inventory was made for */
    struct inventory inventory;
    bool surveying; /* the probe has not said yet what GPUs there are */
    char *no_gpus;  /* why detection found none, or NULL */
    int64_t tmp_mib;
    struct strv own_features; /* these two: from slurmd --conf, for a node that no file names */
    int64_t own_weight;
    struct confinement confinement;
};
RECORD(node);

struct gpu_drain {
    struct granted_gpu gpu;
    char *reason;
};
RECORD(gpu_drain);

/* What admins, or the controller for them, have decided about a node. It outlasts restarts. */
struct node_verdict {
    bool drained; /* it starts no more jobs */
    bool down;    /* and those that it had were taken off it */
    char *reason;
    int64_t reason_ms;
    int64_t reason_uid;
    bool self_imposed; /* the node asked for it, and so may undo it */
    VEC(struct gpu_drain) drained_gpus;
};
RECORD(node_verdict);

/*
 * A node and what is in use on it. A configured node that has never registered has no `spool_id`.
 */
struct node_status {
    struct node node; /* a drained GPU has a problem here that says so */
    struct node_config config;
    struct node_verdict verdict;
    bool responding;
    bool ready;        /* and it has caught up with the configuration */
    char *down_reason; /* why it takes no jobs: the verdict's reason, or another. NULL if it does */
    int64_t down_ms;   /* since when */
    bool completing;   /* one of its jobs is */
    bool reserved;     /* now */
    bool in_maintenance;
    struct bitmap used_cpus;
    struct bitmap used_gpus; /* by index: those that jobs have whole */
    int64_t used_mem_mib;
    struct ints used_gres;          /* for each item of the inventory */
    VEC(struct granted_gpu) shares; /* each that a job has */
};
RECORD(node_status);

struct cluster_query {
    bool outline; /* without the partitions' lists of nodes */
};
RECORD(cluster_query);

struct cluster_status {
    char *name;
    char *config_path; /* or NULL */
    struct job_defaults defaults;
    VEC(struct partition) partitions;
    VEC(struct node_status) nodes; /* in order of name; they are sent apart, in pages */
    bool names_nodes;              /* a file does */
    char *interactive_options;     /* for the srun that runs salloc's shell; NULL if none does */
    char *controller_host;
    char *own_node; /* that of the host which asked, or NULL */
};
RECORD(cluster_status);

/* Letters, digits, `.`, `_` and `-`, up to 64 of them. */
bool node_name_is_valid(const char *name);
