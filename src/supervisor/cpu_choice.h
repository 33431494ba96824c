/* Which of a step's CPUs on a node each of its tasks runs on. No I/O. */
#pragma once

#include "model/binding.h"

struct cpu {
    int number; /* the kernel's, which is what users' lists name */
    int core;
    int socket;
    int domain; /* its NUMA node */
};

struct cpu_request {
    VEC(struct cpu) cpus; /* in topology order; at least one */
    int64_t tasks;
    int64_t cpus_per_task;
    int64_t threads_per_core; /* 0: all that there are */
    enum spread sockets;
    enum spread cores;
    const struct binding *binding;
    bool automatic; /* if the binding has no kind, choose one as Slurm's task/affinity does */
};

/* Gives each task a set of places in `cpus`. Fails if a list names what the step does not have. */
int cpu_choose(const struct cpu_request *request, struct bitmaps *out, struct error *err);
/* The kind of binding that it goes by. */
enum bind_kind cpu_choice_kind(const struct cpu_request *request);
/* The kernel's numbers for a set of places. */
struct bitmap cpu_choice_numbers(const struct cpu_request *request, const struct bitmap *places);
