/* What a demand's many options come to: how many nodes, tasks and GPUs, and how they are tied. */
#pragma once

#include "model/gres.h"

enum gpu_basis {
    GPUS_PER_NODE,
    GPUS_PER_TASK,
    GPUS_PER_JOB, /* `job_gpus` of them, and at least one on each node */
};

struct shape {
    int64_t min_nodes;
    int64_t max_nodes;
    int64_t tasks;          /* in all; 0 if that goes by the number of nodes */
    int64_t tasks_per_node; /* with `tasks` the most, or 0 for any; without, on every node */
    int64_t tasks_per_gpu;  /* with GPUS_PER_JOB, or 0 */
    enum gpu_basis basis;
    struct gpu_asks gpus; /* for each node, task or one of `job_gpus` */
    int64_t job_gpus;
    struct share_ask share; /* on each node. Beside `gpus`: the least memory that each must have */
    struct gres_specs gres; /* other resources, on each node */
    struct strv nodelist;   /* sorted, with any repeats */
    struct strv exclude;    /* sorted */
    int64_t listed;         /* how many nodes `nodelist` names */
};

/* Checks the demand, which comes from a user. */
int shape_init(struct shape *shape, const struct demand *demand, struct error *err);
void shape_done(struct shape *shape);

/* How often `nodelist` names the node. */
int64_t shape_lists(const struct shape *shape, const char *node);
/* Whether `nodelist` and `exclude` leave it. If they list too many, any of those will do. */
bool shape_admits(const struct shape *shape, const char *node);

/* A job's part on one node. */
struct portion {
    int64_t tasks;
    int64_t gpus; /* with GPUS_PER_JOB */
};

/* How many times `shape->gpus` a portion has. */
int64_t shape_gpu_factor(const struct shape *shape, struct portion portion);
int64_t shape_cpus(const struct shape *shape, const struct demand *demand, struct portion portion);
/* 0, MEM_ALL or an amount. */
int64_t shape_mem_mib(const struct shape *shape, const struct demand *demand,
                      struct portion portion);

/* The least that a demand comes to, over all of its nodes. One that is not valid gives zeros. */
struct totals {
    int64_t nodes;
    int64_t tasks;
    int64_t cpus;
    int64_t gpus;
    int64_t mem_mib; /* or MEM_ALL */
};

struct totals shape_totals(const struct demand *demand);
/* Those GPUs by type. */
struct gpu_asks shape_total_gpus(const struct demand *demand);
