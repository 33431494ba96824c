/* Who is using a GPU's memory and time. */
#include "library.h"
#include "os/clock.h"

#define RESERVED_BYTES (256ULL << 20)
#define NOT_IN_MIG (~0U)

static nvmlProcessInfo_t process_at(const struct fake_gpu *gpu, size_t index)
{
    char *rest;
    unsigned pid = (unsigned)strtoul(gpu->procs.items[index], &rest, 10);
    unsigned long long mib = *rest == ':' ? strtoull(rest + 1, NULL, 10) : 0;

    return (nvmlProcessInfo_t){pid, mib << 20, NOT_IN_MIG, NOT_IN_MIG};
}

static nvmlMemory_v2_t memory_of(const struct fake_gpu *gpu)
{
    nvmlMemory_v2_t memory = {nvmlMemory_v2, .total = (unsigned long long)gpu->mem << 20};

    memory.reserved = MIN(RESERVED_BYTES, memory.total);
    for (size_t i = 0; i < gpu->procs.count; i++)
        memory.used += process_at(gpu, i).usedGpuMemory;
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

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v2(nvmlDevice_t device, unsigned *count,
                                                     nvmlProcessInfo_t *processes)
{
    DEVICE_CALL(count);
    TRY(library_need_room(count, gpu.procs.count, processes));
    for (size_t i = 0; i < gpu.procs.count; i++)
        processes[i] = process_at(&gpu, i);
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetGraphicsRunningProcesses_v2(nvmlDevice_t device, unsigned *count,
                                                      nvmlProcessInfo_t *processes)
{
    DEVICE_CALL(count);
    return library_need_room(count, 0, processes);
}

nvmlReturn_t nvmlDeviceGetMPSComputeRunningProcesses_v2(nvmlDevice_t device, unsigned *count,
                                                        nvmlProcessInfo_t *processes)
{
    DEVICE_CALL(count);
    return library_need_room(count, 0, processes);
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

    unsigned share = (unsigned)((size_t)gpu.util / gpu.procs.count);
    for (size_t i = 0; i < gpu.procs.count; i++)
        samples[i] =
            (nvmlProcessUtilizationSample_t){process_at(&gpu, i).pid, now_us, share, share / 2};
    return NVML_SUCCESS;
}
