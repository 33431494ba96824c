/* What a job or step asks for, and what it is given. */
#pragma once

#include "model/bounds.h"
#include "model/hardware.h"

enum {
    MEM_ALL = -1 /* --mem=0: all that the node has */
};

enum exclusive {
    EXCLUSIVE_NO,
    EXCLUSIVE_NODE, /* all the CPUs and GPUs of each node */
    EXCLUSIVE_USER, /* nodes that no other user has a job on */
};

/* How ranks are dealt out to nodes. */
enum distribution {
    DISTRIBUTION_BLOCK,
    DISTRIBUTION_CYCLIC,
    DISTRIBUTION_PLANE,     /* `plane_size` at a time */
    DISTRIBUTION_ARBITRARY, /* one to each name in `nodelist`, in its order */
};

/* As the user wrote it. Zero or NULL stands for "not given". model/shape.h works it out. */
struct demand {
    int64_t nodes;           /* -N: the least number */
    int64_t max_nodes;       /* -N MIN-MAX */
    int64_t ntasks;          /* -n */
    int64_t ntasks_per_node; /* and so on, by the options' names */
    int64_t ntasks_per_socket;
    int64_t ntasks_per_core;
    int64_t ntasks_per_gpu;
    int64_t cpus_per_task;
    int64_t cpus_per_gpu;
    int64_t min_cpus; /* on each node */
    int64_t sockets_per_node;
    int64_t cores_per_socket;
    int64_t threads_per_core; /* it uses only so many; --hint=nomultithread is 1 */
    int64_t mem_mib;          /* on each node, or MEM_ALL */
    int64_t mem_per_cpu_mib;
    int64_t mem_per_gpu_mib;
    int64_t tmp_mib;
    char *gres; /* "gpu:v100:2", or "none" */
    char *gpus; /* "v100:2", as are the next three */
    char *gpus_per_node;
    char *gpus_per_socket;
    char *gpus_per_task;
    char *gpu_freq;       /* see model/gpu_clocks.h */
    bool enforce_binding; /* only CPUs that are near its GPUs */
    char *constraint;     /* -C: features, with & and | */
    char *prefer;         /* likewise, and in its place where such nodes will do */
    char *nodelist;       /* host lists */
    char *exclude;
    int64_t relative; /* a step leaves out so many of its job's first nodes */
    bool spread;      /* --spread-job: as many nodes as there are tasks for */
    bool pack;        /* -m Pack: each node is filled before the next */
    bool contiguous;  /* nodes that follow each other by name */
    enum distribution distribution;
    int64_t plane_size;
    enum exclusive exclusive; /* of a job */
    bool oversubscribe;       /* -s */
    bool overcommit;          /* -O: a node's tasks share one task's CPUs */
};
RECORD(demand);

/* Whether it says how many tasks there are. Otherwise there is one on each node. */
bool demand_counts_tasks(const struct demand *demand);

/* The ways of asking for a part of one GPU. */
enum share_kind {
    SHARE_NONE,
    SHARE_GPUMEM,
    SHARE_SHARD,
    SHARE_MPS,
};

/* Their names in --gres, after "none"; NULL-terminated. */
extern const char *const share_names[];

/* Every kind is counted in these parts, so that one GPU can hold shares of several kinds. */
#define GPU_PARTS (INT64_C(1) << 32)

struct share {
    enum share_kind kind;
    int64_t count;   /* as --gres counts it: gpumem is in bytes */
    int64_t parts;   /* of the GPU; in a step's grant, of what its job has */
    int64_t mem_mib; /* the most that may be used; 0 if the GPU's memory is not known */
};
RECORD(share);

/*
 * It is known by its UUID, or failing that by its file: another way of detecting gives another
 * name.
 */
struct granted_gpu {
    char *uuid;
    char *file;
    char *type;         /* as it was then */
    char *slice_file;   /* for a MIG slice, whose `file` is its whole card's */
    struct share share; /* zero if it is granted whole. A grant with a share has no other GPU */
};
RECORD(granted_gpu);

struct granted_gres {
    char *name;
    char *type;
    char *file; /* if it is a device */
    int64_t count;
};
RECORD(granted_gres);

/* What can hold a job to its share of a GPU's memory, the strongest first. */
enum share_means {
    MEANS_DRIVER,   /* NVIDIA's limit on a cgroup */
    MEANS_KERNEL,   /* dmem.max */
    MEANS_MPS,      /* the limits in its daemon */
    MEANS_MEASURED, /* a job that is seen to be over is ended */
    MEANS_COUNT,
};

/* What a node has said about a job's GPUs. */
struct gpu_state {
    bool is_known;         /* the next, for a share */
    struct bitmap means;   /* by enum share_means */
    int64_t stepped_ms;    /* when the share was last heard to have a step */
    int64_t idle_since_ms; /* while one has been idle for GpuIdleTimeout; else 0 */
    bool was_idle;         /* ever */
};
RECORD(gpu_state);

/* Resources on one node. */
struct grant {
    char *node;
    int64_t tasks;
    struct bitmap cpus;           /* in the node's topology order */
    bool shares_cpus;             /* other jobs that share theirs may have the same ones */
    int64_t mem_mib;              /* 0: none is reserved, and there is no limit */
    VEC(struct granted_gpu) gpus; /* in the node's order */
    VEC(struct granted_gres) gres;
    struct gpu_state gpu_state; /* of a job */
};
RECORD(grant);

/* One for each node, in order of name. Empty until something is granted. */
struct grants {
    VEC_OF(struct grant);
};

/* The one on this node, or NULL. */
const struct grant *grants_find(const struct grants *grants, const char *node);
/* "gpu[1-2]", or NULL if there are none. */
char *grants_nodelist(const struct grants *grants);
int64_t grants_tasks(const struct grants *grants);
int64_t grants_cpus(const struct grants *grants);
/* For each rank in turn, the index of the grant that it runs on. */
struct ints grants_rank_nodes(const struct grants *grants, const struct demand *demand);
void grants_done(struct grants *grants);

/* Its share of a GPU, or NULL. */
const struct share *grant_share(const struct grant *grant);
/* A reference that borrows the GPU's strings. */
struct granted_gpu grant_name_gpu(const struct gpu *gpu);
/* The index in `gpus` of a GPU that was granted, or -1. */
int grant_find_gpu(const struct granted_gpu *granted, const struct gpu_list *gpus);
/*
 * All in the list that a grant occupies. A card takes its slices, and a slice its undivided card.
 */
struct bitmap grant_gpu_indexes(const struct grant *grant, const struct gpu_list *gpus);
