/* A GPU's NVLinks, and the NVSwitch fabric without which CUDA does not start on it. */
#include "base/str.h"
#include "gpu/nvml_reading.h"
#include "gpu/pci.h"
#include "gpu/sources.h"

#define FABRIC_ADVICE "Fabric Manager sets it up: see `systemctl status nvidia-fabricmanager`."

enum {
    LINKS_MAX = 64 /* NVML's own limit grows with the hardware, and it refuses numbers past it */
};

static void read_far_end(struct reading *reading, unsigned link)
{
    struct nvml_device *device = &reading->device;
    struct nv_pci_info pci;
    unsigned type;

    if (NVML_OPTIONAL(reading->nvml, nvmlDeviceGetNvLinkRemoteDeviceType, reading->handle, link,
                      &type) == NV_SUCCESS &&
        type == NV_NVLINK_DEVICE_TYPE_SWITCH) {
        device->gpu.switch_links++;
    } else if (NVML_OPTIONAL(reading->nvml, nvmlDeviceGetNvLinkRemotePciInfo_v2, reading->handle,
                             link, &pci) == NV_SUCCESS) {
        AUTO_FREE char *peer = pci_normalise(pci.bus_id);

        /* A switch that is not on this host's bus has the address FFFFFFFF:FF:FF.0. */
        if (peer)
            strv_add(&device->peers, peer);
        else
            device->gpu.switch_links++;
    }
}

/* Returns whether it has links and all of them are down. */
static bool read_links(struct reading *reading)
{
    unsigned code = NV_SUCCESS, state, present = 0, up = 0;

    for (unsigned link = 0; link < LINKS_MAX && code != NV_ERROR_INVALID_ARGUMENT; link++) {
        code =
            NVML_OPTIONAL(reading->nvml, nvmlDeviceGetNvLinkState, reading->handle, link, &state);
        present += code == NV_SUCCESS;
        if (code == NV_SUCCESS && state == NV_FEATURE_ENABLED) {
            read_far_end(reading, link);
            up++;
        }
    }
    return present && !up;
}

static struct nv_gpu_fabric_info read_fabric(const struct reading *reading)
{
    struct nv_gpu_fabric_info_v2 newer = {NV_GPU_FABRIC_INFO_V2};
    struct nv_gpu_fabric_info older;

    if (NVML_OPTIONAL(reading->nvml, nvmlDeviceGetGpuFabricInfoV, reading->handle, &newer) ==
        NV_SUCCESS)
        return (struct nv_gpu_fabric_info){.status = newer.status, .state = newer.state};
    if (NVML_OPTIONAL(reading->nvml, nvmlDeviceGetGpuFabricInfo, reading->handle, &older) ==
        NV_SUCCESS)
        return older;
    return (struct nv_gpu_fabric_info){.state = NV_GPU_FABRIC_STATE_NOT_SUPPORTED};
}

void reading_add_links(struct reading *reading)
{
    /* In this order, so that links read after the fabric is complete are all up. */
    struct nv_gpu_fabric_info fabric = read_fabric(reading);
    bool all_down = read_links(reading);
    /* Before Hopper there is no state to ask for, but the links are down until they are trained. */
    bool waits = fabric.state == NV_GPU_FABRIC_STATE_NOT_SUPPORTED
                     ? all_down && pci_has_nvswitch("")
                     : fabric.state != NV_GPU_FABRIC_STATE_COMPLETED;

    if (waits) {
        reading_defer(reading, "it is waiting for the NVSwitch fabric\n" FABRIC_ADVICE);
    } else if (fabric.state == NV_GPU_FABRIC_STATE_COMPLETED && fabric.status != NV_SUCCESS) {
        AUTO_FREE char *problem =
            str_format("it could not join the NVSwitch fabric: %s (NVML error %u)\n" FABRIC_ADVICE,
                       reading->nvml->nvmlErrorString(fabric.status), fabric.status);

        reading_defer(reading, problem);
    }
}
