/* Who is using a GPU's memory and time. */
#include <stdio.h>

#include "library.h"
#include "os/clock.h"

#define RESERVED_BYTES (256ULL << 20)
#define NOT_IN_MIG (~0U)

static nvmlProcessInfo_t process_of(const char *text)
{
    char *rest;
    unsigned pid = (unsigned)strtoul(text, &rest, 10);
    unsigned long long mib = *rest == ':' ? strtoull(rest + 1, NULL, 10) : 0;

    return (nvmlProcessInfo_t){pid, mib << 20, NOT_IN_MIG, NOT_IN_MIG};
}

static nvmlMemory_v2_t memory_of(const struct fake_gpu *gpu)
{
    nvmlMemory_v2_t memory = {nvmlMemory_v2, .total = (unsigned long long)gpu->mem << 20};

    memory.reserved = MIN(RESERVED_BYTES, memory.total);
    vec_each (text, &gpu->procs)
        memory.used += process_of(*text).usedGpuMemory;
    memory.used = MIN(memory.used, memory.total - memory.reserved);
    memory.free = memory.total - memory.reserved - memory.used;
    return memory;
}

nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t device, nvmlMemory_t *memory)
{
    DEVICE_CALL(memory);
    nvmlMemory_v2_t parts = memory_of(&gpu);
    *memory = (nvmlMemory_t){parts.total, parts.free, parts.used + parts.reserved};
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMemoryInfo_v2(nvmlDevice_t device, nvmlMemory_v2_t *memory)
{
    DEVICE_CALL(memory);
    NEED(memory->version == nvmlMemory_v2, ARGUMENT_VERSION_MISMATCH);
    *memory = memory_of(&gpu);
    return NVML_SUCCESS;
}

static nvmlReturn_t list(const struct strv *texts, unsigned *count, nvmlProcessInfo_t *processes)
{
    TRY(library_need_room(count, texts->count, processes));
    vec_each (text, texts)
        *processes++ = process_of(*text);
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v2(nvmlDevice_t device, unsigned *count,
                                                     nvmlProcessInfo_t *processes)
{
    DEVICE_CALL(count);
    return list(&gpu.procs, count, processes);
}

nvmlReturn_t nvmlDeviceGetGraphicsRunningProcesses_v2(nvmlDevice_t device, unsigned *count,
                                                      nvmlProcessInfo_t *processes)
{
    DEVICE_CALL(count);
    return list(&gpu.graphics, count, processes);
}

nvmlReturn_t nvmlDeviceGetMPSComputeRunningProcesses_v2(nvmlDevice_t device, unsigned *count,
                                                        nvmlProcessInfo_t *processes)
{
    DEVICE_CALL(count);
    return list(&gpu.mps, count, processes);
}

nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t device, nvmlUtilization_t *rates)
{
    DEVICE_CALL(rates);
    *rates = (nvmlUtilization_t){(unsigned)gpu.util, (unsigned)gpu.util / 2};
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetProcessUtilization(nvmlDevice_t device,
                                             nvmlProcessUtilizationSample_t *samples,
                                             unsigned *count, unsigned long long since_us)
{
    unsigned long long now_us = (unsigned long long)clock_wall_ms() * 1000;

    DEVICE_CALL(count);
    NEED(gpu.procs.count && gpu.util && since_us < now_us, NOT_FOUND);
    if (!samples) {
        *count = (unsigned)gpu.procs.count;
        return NVML_ERROR_INSUFFICIENT_SIZE;
    }
    TRY(library_need_room(count, gpu.procs.count, samples));

    vec_each (text, &gpu.procs) {
        unsigned util = (unsigned)((size_t)gpu.util / gpu.procs.count);

        sscanf(*text, "%*u:%*u:%u", &util);
        *samples++ =
            (nvmlProcessUtilizationSample_t){process_of(*text).pid, now_us, util, util / 2};
    }
    return NVML_SUCCESS;
}
