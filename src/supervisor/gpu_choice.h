/* Which of a step's GPUs on a node each of its tasks is told of. No I/O. */
#pragma once

#include "model/binding.h"

struct gpu_candidate {
    int id; /* what users' lists call it */
    const char *type;
    const struct bitmap *cpus; /* those near it; empty if unknown */
};

struct gpu_request {
    VEC(struct gpu_candidate) gpus;  /* at least one */
    const struct bitmaps *task_cpus; /* in the same terms as the GPUs' */
    const struct binding *binding;
    bool mixed; /* with per_task: each task has its share of each type */
};

/* Gives each task a set of places in `gpus`. It is empty if the binding leaves none for the task.
 */
struct bitmaps gpu_choose(const struct gpu_request *request);
