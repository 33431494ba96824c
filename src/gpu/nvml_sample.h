/* Who is using one GPU or MIG slice at this moment, and how much of it. */
#pragma once

#include "gpu/nvml.h"
#include "model/gpu_use.h"

/* Its `uuid` is NULL if the driver does not list processes. */
struct gpu_sample nvml_sample(const struct nvml *nvml, struct nv_device *handle, const char *uuid);

/* Adds those that compute and belong to no job, such as a container that a job left behind. */
void nvml_sample_outsiders(const struct gpu_sample *sample, struct gpu *gpu);
