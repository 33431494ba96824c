/* What a job or step asks for, and what it is given. */
#pragma once

#include "base/record.h"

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
};
RECORD(demand);

/* Resources on one node. */
struct grant {
    char *node;            /* NULL until something is granted */
    struct bitmap cpus;    /* in the node's topology order */
    int64_t mem_mib;       /* 0: none is reserved, and there is no limit */
    struct strv gpus;      /* UUIDs, in the node's order */
    struct strv gpu_types; /* the type that each of them had then */
};
RECORD(grant);

int64_t demand_tasks(const struct demand *demand);
int64_t demand_cpus(const struct demand *demand);
/* 0, MEM_ALL or an amount. */
int64_t demand_mem_mib(const struct demand *demand);
