/* One reading of one GPU, as the files that make it share it. */
#pragma once

#include "gpu/nvml_device.h"

struct reading {
    struct nvml_reader *reader;
    const struct nvml *nvml;
    struct nv_device *handle;
    unsigned minor;
    unsigned failure; /* the code of the first call that failed */
    struct error problem;
    struct nvml_device device;
};

/* Whether a call succeeded. If not, the GPU has failed; `action` completes "cannot ...". */
bool reading_check(struct reading *reading, unsigned code, const char *action);
/* The same for a call that not every GPU, driver or user has. Then it is false, and no failure. */
bool reading_check_optional(struct reading *reading, unsigned code, const char *action);
/* The GPU is sound, but not ready. Ignored if it already has a problem. */
void reading_defer(struct reading *reading, const char *problem);

/* Its NVLinks, and whether their fabric is up. */
void reading_add_links(struct reading *reading);
/* Whether it is in MIG mode. If so, its slices have been added. */
bool reading_add_slices(struct reading *reading);
/* Who is using the GPU or slice that has this handle. Outsiders are added to `gpu`. */
void reading_add_sample(struct reading *reading, struct nv_device *handle, struct gpu *gpu);
