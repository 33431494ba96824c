/* Placeholder GPUs, for a machine that has none. As root they are device files, to be fenced. */
#pragma once

#include "model/hardware.h"

/* Appends `count` of them, and makes `device_dir` hold their files and no others. */
void simulated_add(struct gpu_list *gpus, int64_t count, const char *device_dir);
