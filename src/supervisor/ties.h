/*
 * What ties each task to CPUs, GPUs and memory within its step's. Only the step is fenced: tasks
 * that could not open each other's GPUs could not use NCCL or CUDA IPC between them.
 *
 * A task is known here by its place among this node's.
 */
#pragma once

#include "model/binding.h"
#include "spool/spool.h"

struct ties {
    struct binding cpu;
    struct binding gpu;
    struct binding memory;
    bool binds_cpus;       /* tasks have their own, instead of all of the step's */
    struct bitmaps cpus;   /* by the kernel's numbers */
    struct bitmaps gpus;   /* by place in the plan's; none if they are not bound */
    struct ints cpu_nodes; /* the NUMA node of each CPU, if that matters */
};

int ties_make(struct ties *ties, const struct plan *plan, const struct task_rules *rules,
              struct error *err);
void ties_done(struct ties *ties);

/* In the task's own process, whose standard error hears of it if the user asked. */
int ties_apply(const struct ties *ties, const struct plan *plan, size_t task, int64_t rank,
               struct error *err);

/* The task's GPUs, by index on the node. */
struct bitmap ties_gpu_indexes(const struct ties *ties, const struct plan *plan, size_t task);
/* Narrows the step's GPU variables to the task's, and describes the other bindings. */
void ties_put_variables(struct strv *env, const struct ties *ties, const struct plan *plan,
                        size_t task);
