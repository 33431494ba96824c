/* MIG mode and its slices. */
#include <stdio.h>

#include "base/str.h"
#include "library.h"

enum {
    SLOTS = 7
};

struct slice {
    unsigned parts; /* sevenths of the GPU */
    unsigned mem_gb;
    unsigned gpu_instance;
};

static bool parse_slice(const char *text, struct slice *slice)
{
    return text &&
           sscanf(text, "%1ug.%3ugb:%2u", &slice->parts, &slice->mem_gb, &slice->gpu_instance) == 3;
}

/* A slice's UUID is its parent's, with "MIG" in front and its size and instance at the end. */
nvmlReturn_t mig_narrow(struct fake_gpu *gpu, const char *text)
{
    const char *digits = str_after(gpu->uuid, "GPU-") ?: gpu->uuid;
    struct slice slice;

    NEED(strv_contains(&gpu->mig, text) && parse_slice(text, &slice), INVALID_ARGUMENT);
    str_move(&gpu->uuid, str_format("MIG-%.33s%u%02u", digits, slice.parts, slice.gpu_instance));
    str_move(&gpu->name, str_format("%s MIG %ug.%ugb", gpu->name, slice.parts, slice.mem_gb));
    gpu->mem = slice.mem_gb * INT64_C(1024);
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMigMode(nvmlDevice_t device, unsigned *current, unsigned *pending)
{
    DEVICE_CALL(current && pending);
    NEED(gpu.mig.count || strtol(gpu.cc, NULL, 10) >= 8, NOT_SUPPORTED);
    *current = *pending = gpu.mig.count > 0;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMaxMigDeviceCount(nvmlDevice_t device, unsigned *count)
{
    DEVICE_CALL(count);
    *count = gpu.mig.count ? SLOTS : 0;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMigDeviceHandleByIndex(nvmlDevice_t device, unsigned index,
                                                 nvmlDevice_t *handle)
{
    DEVICE_CALL(handle && index < SLOTS && !device->slice);
    NEED(index < gpu.mig.count && parse_slice(gpu.mig.items[index], &(struct slice){0}), NOT_FOUND);
    *handle = library_slice_handle(device, gpu.mig.items[index]);
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetGpuInstanceId(nvmlDevice_t device, unsigned *id)
{
    struct slice slice;

    DEVICE_CALL(id);
    NEED(parse_slice(device->slice, &slice), NOT_SUPPORTED);
    *id = slice.gpu_instance;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetComputeInstanceId(nvmlDevice_t device, unsigned *id)
{
    DEVICE_CALL(id);
    NEED(device->slice, NOT_SUPPORTED);
    *id = 0;
    return NVML_SUCCESS;
}
