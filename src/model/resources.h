/* What a job or step asks for, and what it is given. */
#pragma once

#include "model/hardware.h"

enum {
    MEM_ALL = -1,      /* --mem=0: all that the node has */
    TASKS_MAX = 4096,  /* in one step */
    GPUS_MAX = 1 << 20 /* in one request */
};
#define MEM_MAX_MIB (INT64_C(1) << 40)

/* As the user wrote it. Zero or NULL stands for "not given". */
struct demand {
    int64_t nodes;           /* -N: the least number */
    int64_t ntasks;          /* -n */
    int64_t ntasks_per_node; /* --ntasks-per-node */
    int64_t cpus_per_task;   /* -c */
    int64_t mem_mib;         /* --mem, or MEM_ALL */
    int64_t mem_per_cpu_mib; /* --mem-per-cpu */
    char *gres;              /* --gres: "gpu:v100:2", or "none" */
    char *gpus;              /* --gpus: "v100:2" */
    char *gpus_per_node;     /* --gpus-per-node: "v100:2" */
    int64_t cpus_per_gpu;
    int64_t mem_per_gpu_mib;
    int64_t tmp_mib;    /* --tmp */
    char *constraint;   /* -C: features, with & and | */
    bool oversubscribe; /* -s */
};
RECORD(demand);

/*
 * It is known by its UUID, or failing that by its file: another way of detecting gives another
 * name.
 */
struct granted_gpu {
    char *uuid;
    char *file;
    char *type;       /* as it was then */
    char *slice_file; /* for a MIG slice, whose `file` is its whole card's */
};
RECORD(granted_gpu);

struct granted_gres {
    char *name;
    char *type;
    char *file; /* if it is a device */
    int64_t count;
};
RECORD(granted_gres);

/* Resources on one node. */
struct grant {
    char *node;                   /* NULL until something is granted */
    struct bitmap cpus;           /* in the node's topology order */
    bool shares_cpus;             /* other jobs that share theirs may have the same ones */
    int64_t mem_mib;              /* 0: none is reserved, and there is no limit */
    VEC(struct granted_gpu) gpus; /* in the node's order */
    VEC(struct granted_gres) gres;
};
RECORD(grant);

/* A reference that borrows the GPU's strings. */
struct granted_gpu grant_name_gpu(const struct gpu *gpu);
/* The index in `gpus` of a GPU that was granted, or -1. */
int grant_find_gpu(const struct granted_gpu *granted, const struct gpu_list *gpus);
/*
 * All in the list that a grant occupies. A card takes its slices, and a slice its undivided card.
 */
struct bitmap grant_gpu_indexes(const struct grant *grant, const struct gpu_list *gpus);

int64_t demand_tasks(const struct demand *demand);
int64_t demand_cpus(const struct demand *demand);
/* 0, MEM_ALL or an amount. */
int64_t demand_mem_mib(const struct demand *demand);
