/* What NVML says about one GPU. */
#pragma once

#include "gpu/nvml.h"
#include "model/hardware.h"

/* A GPU before it has a place among the others: its `cpus` and `links` are still empty. */
struct nvml_device {
    struct gpu gpu;
    struct bitmap os_cpus; /* those near it, by the kernel's numbers */
    struct strv peers;     /* the PCI address at the far end of each direct NVLink */
};

/* Fills a zeroed `device` with all that can be had. The first failure becomes the GPU's problem. */
void nvml_device_read(const struct nvml *nvml, unsigned index, struct nvml_device *device);
void nvml_device_done(struct nvml_device *device);
