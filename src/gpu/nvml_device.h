/* What NVML says about one GPU. */
#pragma once

#include "gpu/nvml.h"
#include "model/gpu_use.h"

/* A GPU before it has a place among the others: its `cpus` and `links` are still empty. */
struct nvml_device {
    struct gpu gpu;
    struct gpu_list slices;         /* in MIG mode; each has only what sets it apart from `gpu` */
    struct bitmap os_cpus;          /* those near it, by the kernel's numbers */
    struct strv peers;              /* the PCI address at the far end of each direct NVLink */
    VEC(struct gpu_sample) samples; /* of the GPU, or of each slice */
};
RECORD(nvml_device);

/* What one reading of a GPU leaves to the next. It starts with only `nvml` and `index` set. */
struct nvml_reader {
    struct nvml nvml;
    unsigned index;
    struct nv_device *handle;
    struct nv_event_set *events;
    char *mig_caps;
};

/*
 * Reads all that can be had; the first failure becomes the GPU's problem. What cannot be read any
 * more, or is costly and cannot have changed, comes from the reading `before`, which may be empty.
 */
struct nvml_device nvml_device_read(struct nvml_reader *reader, const struct nvml_device *before);
void nvml_reader_done(struct nvml_reader *reader);
