/* What a node offers to jobs: its files' expectations, merged with what was found. */
#pragma once

#include "model/hardware.h"

/* An amount of a generic resource other than a GPU. One with a file is one device. */
struct gres_item {
    char *name;
    char *type; /* or NULL */
    int64_t count;
    bool no_consume;
    struct device_files files; /* for mps and shard, those of the GPU that they are shares of */
    char *problem;             /* why no job can have it, or NULL */
    int64_t gpu; /* for mps and shard, that GPU's index; -1 if there is none for them */
};
RECORD(gres_item);

struct gres_items {
    VEC_OF(struct gres_item);
};

struct inventory {
    /* The shape that jobs are placed on. It is the machine's, unless the files say otherwise. */
    int64_t cpus;
    int64_t sockets;
    int64_t cpus_per_core;
    int64_t mem_mib; /* RealMemory */
    /* All that are expected. One that is missing holds its place, with a problem. */
    struct gpu_list gpus;
    struct gpu_list
        left_out; /* found but not offered, and `problem` says why. They are fenced too */
    struct gres_items gres;
    struct strv notes; /* each a difference between files and hardware, with its fix */
};
RECORD(inventory);

/* mps and shard, which are parts of GPUs. */
bool gres_is_shared(const char *name);

/*
 * The machine's CPU that one of the inventory's stands for. Each core gets a real core of its own
 * where there are enough, and CPUs that are only claimed fold onto the real ones.
 */
int inventory_machine_cpu(const struct inventory *inventory, const struct machine *machine,
                          int cpu);
