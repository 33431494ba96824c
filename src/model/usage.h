/* What a step's processes have used. */
#pragma once

#include "base/record.h"

/* What is measured for each task, with all that it has started. Stored by number, so only add. */
enum gauge {
    GAUGE_CPU_MS,
    GAUGE_RSS_KIB,
    GAUGE_VM_KIB,
    GAUGE_PAGES, /* faults that went to the disk */
    GAUGE_READ_BYTES,
    GAUGE_WRITTEN_BYTES,
    /* From here on they come from samples of GPUs. */
    GAUGE_GPU_UTIL, /* the mean, in hundredths of a percent of one GPU, summed over its GPUs */
    GAUGE_GPU_MEM_KIB,
    GAUGE_GPU_MILLIJOULES,
    GAUGE_COUNT,
};

struct extreme {
    int64_t value;
    int64_t node; /* by index in the step's grants */
    int64_t task;
};
RECORD(extreme);

/* One gauge, over all tasks. */
struct measure {
    int64_t total;
    struct extreme most;
    struct extreme least;
};
RECORD(measure);

struct usage {
    int64_t user_cpu_ms;
    int64_t system_cpu_ms;
    int64_t tasks;                /* that were measured */
    VEC(struct measure) measures; /* by enum gauge */
    bool has_gpus;                /* that were sampled */
};
RECORD(usage);

/* Adds that of more of the step's tasks. */
void usage_add(struct usage *usage, const struct usage *more);
/* All zero if nothing was measured. */
const struct measure *usage_measure(const struct usage *usage, enum gauge gauge);
