/* What a GPU is, and the modes that it is in. */
#include <stdio.h>

#include "library.h"

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char *name, unsigned size)
{
    DEVICE_CALL(name);
    return library_give_text(name, size, gpu.name);
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char *uuid, unsigned size)
{
    DEVICE_CALL(uuid);
    return library_give_text(uuid, size, gpu.uuid);
}

nvmlReturn_t nvmlDeviceGetMinorNumber(nvmlDevice_t device, unsigned *minor)
{
    DEVICE_CALL(minor);
    *minor = (unsigned)gpu.minor;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetCudaComputeCapability(nvmlDevice_t device, int *major, int *minor)
{
    DEVICE_CALL(major && minor);
    NEED(sscanf(gpu.cc, "%3d.%3d", major, minor) == 2, UNKNOWN);
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetComputeMode(nvmlDevice_t device, nvmlComputeMode_t *mode)
{
    DEVICE_CALL(mode);
    *mode = 0;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetPersistenceMode(nvmlDevice_t device, nvmlEnableState_t *mode)
{
    DEVICE_CALL(mode);
    *mode = 1;
    return NVML_SUCCESS;
}
