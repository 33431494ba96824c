/* Where a GPU is: its bus address, the CPUs near it, and its NVLinks. */
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/str.h"
#include "library.h"

static nvmlReturn_t give_pci(nvmlPciInfo_t *out, struct fake_pci pci)
{
    *out = (nvmlPciInfo_t){.domain = pci.domain, .bus = pci.bus, .device = pci.device};
    snprintf(out->busIdLegacy, sizeof out->busIdLegacy, "%04X:%02X:%02X.0", pci.domain & 0xffff,
             pci.bus & 0xff, pci.device & 0xff);
    snprintf(out->busId, sizeof out->busId, "%08X:%02X:%02X.0", pci.domain, pci.bus, pci.device);
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetPciInfo_v3(nvmlDevice_t device, nvmlPciInfo_t *pci)
{
    DEVICE_CALL(pci);
    return give_pci(pci, device->pci);
}

nvmlReturn_t nvmlDeviceGetCpuAffinity(nvmlDevice_t device, unsigned words, unsigned long *set)
{
    DEVICE_CALL(words && set);
    NEED(gpu.cpus.count, NOT_SUPPORTED);
    memset(set, 0, words * sizeof *set);
    bitmap_each (cpu, &gpu.cpus)
        if ((unsigned)cpu / LONG_WIDTH < words)
            set[cpu / LONG_WIDTH] |= 1UL << cpu % LONG_WIDTH;
    return NVML_SUCCESS;
}

/* Starts a call about `link`, and declares `end`, which is where it leads. */
#define LINK_CALL(arguments_are_valid)                                  \
    DEVICE_CALL((arguments_are_valid) && link < NVML_NVLINK_MAX_LINKS); \
    NEED(link < gpu.nvlink.count, NOT_SUPPORTED);                       \
    const char *end = gpu.nvlink.items[link]

nvmlReturn_t nvmlDeviceGetNvLinkState(nvmlDevice_t device, unsigned link, nvmlEnableState_t *active)
{
    LINK_CALL(active);
    *active = !str_equal(end, "off");
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetNvLinkRemoteDeviceType(nvmlDevice_t device, unsigned link,
                                                 nvmlIntNvLinkDeviceType_t *type)
{
    LINK_CALL(type);
    if (str_equal(end, "off"))
        *type = NVML_NVLINK_DEVICE_TYPE_UNKNOWN;
    else if (str_equal(end, "switch"))
        *type = NVML_NVLINK_DEVICE_TYPE_SWITCH;
    else
        *type = NVML_NVLINK_DEVICE_TYPE_GPU;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetNvLinkRemotePciInfo_v2(nvmlDevice_t device, unsigned link,
                                                 nvmlPciInfo_t *pci)
{
    AUTO(scene) scene = {0};
    struct fake_pci address = {UINT_MAX, 0xff, 0xff}; /* what a switch is reported to have */
    int64_t peer;

    LINK_CALL(pci);
    NEED(!str_equal(end, "off"), NOT_SUPPORTED);
    NEED(scene_load(&scene), UNKNOWN);
    if (str_to_int(end, 0, (int64_t)scene.gpus.count - 1, &peer))
        scene_parse_pci(scene.gpus.items[peer].pci, &address);
    return give_pci(pci, address);
}

static unsigned char fabric_state(const struct fake_gpu *gpu)
{
    if (gpu->fabric == FABRIC_NONE)
        return NVML_GPU_FABRIC_STATE_NOT_SUPPORTED;
    return gpu->fabric == FABRIC_WAITING ? NVML_GPU_FABRIC_STATE_IN_PROGRESS
                                         : NVML_GPU_FABRIC_STATE_COMPLETED;
}

nvmlReturn_t nvmlDeviceGetGpuFabricInfo(nvmlDevice_t device, nvmlGpuFabricInfo_t *info)
{
    DEVICE_CALL(info);
    info->state = fabric_state(&gpu);
    info->status = gpu.fabric == FABRIC_FAILED ? NVML_ERROR_TIMEOUT : NVML_SUCCESS;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetGpuFabricInfoV(nvmlDevice_t device, nvmlGpuFabricInfoV_t *info)
{
    DEVICE_CALL(info);
    NEED(info->version == nvmlGpuFabricInfo_v2, ARGUMENT_VERSION_MISMATCH);
    info->state = fabric_state(&gpu);
    info->status = gpu.fabric == FABRIC_FAILED ? NVML_ERROR_TIMEOUT : NVML_SUCCESS;
    return NVML_SUCCESS;
}
