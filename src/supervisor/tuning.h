/* The settings of a step's GPUs that only NVML can change. A probe is started for each. */
#pragma once

#include "spool/spool.h"

/* Has NVIDIA's driver refuse the cgroup's processes more than so much of the GPU's memory. */
int tuning_limit_memory(const struct planned_gpu *gpu, const char *cgroup, int64_t mib,
                        struct error *err);

/* The step's --gpu-freq, or its job's, or GpuFreqDef. NULL if its clocks are left alone. */
const char *tuning_clocks_of(const struct plan *plan);
/* Adds lines to `notices` for what went wrong, and what `verbose` asks for. */
void tuning_set_clocks(const struct plan *plan, int lease_fd, struct strv *notices);
/* To the job's while another step has the GPU, and else to the driver's. Also after a crash. */
void tuning_restore_clocks(const struct plan *plan, int lease_fd);
