#include "gpu/nvml_device.h"

#include <limits.h>

#include "base/str.h"
#include "gpu/device_file.h"
#include "gpu/pci.h"

enum {
    CPUS_MAX = 8192, /* the most that Linux can be built for */
    LINKS_MAX = 64,  /* NVML's own limit grows with the hardware, and it refuses numbers past it */
};

struct reader {
    const struct nvml *nvml;
    struct nv_device *handle;
    struct error problem;
};

static bool succeeded(struct reader *reader, unsigned code, const char *action)
{
    if (code != NV_SUCCESS && !reader->problem.text)
        nvml_fail(reader->nvml, code, action, &reader->problem);
    return code == NV_SUCCESS;
}

static void read_identity(struct reader *reader, struct gpu *gpu)
{
    const struct nvml *nvml = reader->nvml;
    char uuid[NV_DEVICE_UUID_V2_BUFFER_SIZE], name[NV_DEVICE_NAME_V2_BUFFER_SIZE];
    struct nv_pci_info pci;

    if (succeeded(reader, nvml->nvmlDeviceGetPciInfo_v3(reader->handle, &pci), "read its address"))
        gpu->pci = pci_normalise(pci.bus_id) ?: str_printable(pci.bus_id);
    if (succeeded(reader, nvml->nvmlDeviceGetUUID(reader->handle, uuid, sizeof uuid),
                  "read its UUID"))
        gpu->uuid = str_copy(uuid);
    if (succeeded(reader, nvml->nvmlDeviceGetName(reader->handle, name, sizeof name),
                  "read its name")) {
        gpu->model = str_printable(name);
        gpu->type = gpu_type_of_model(gpu->model);
    }
}

static void read_memory(struct reader *reader, struct gpu *gpu)
{
    struct nv_memory memory;
    unsigned code = reader->nvml->nvmlDeviceGetMemoryInfo(reader->handle, &memory);

    /* Some GPUs share the host's memory, and one in MIG mode tells only privileged users. */
    if (code != NV_ERROR_NOT_SUPPORTED && code != NV_ERROR_NO_PERMISSION &&
        succeeded(reader, code, "read the size of its memory"))
        gpu->mem_mib = (int64_t)(memory.total >> 20);
}

static void read_file(struct reader *reader, struct gpu *gpu)
{
    struct error *err = reader->problem.text ? NULL : &reader->problem;
    unsigned minor;

    if (succeeded(reader, reader->nvml->nvmlDeviceGetMinorNumber(reader->handle, &minor),
                  "read its minor number"))
        device_file_assign_nvidia("", minor, gpu, err);
}

static void read_cpus(const struct reader *reader, struct bitmap *cpus)
{
    unsigned long words[CPUS_MAX / LONG_WIDTH] = {0};

    if (NVML_OPTIONAL(reader->nvml, nvmlDeviceGetCpuAffinity, reader->handle, COUNT_OF(words),
                      words) != NV_SUCCESS)
        return;
    for (int cpu = 0; cpu < CPUS_MAX; cpu++)
        if (words[cpu / LONG_WIDTH] >> (cpu % LONG_WIDTH) & 1)
            bitmap_set(cpus, cpu);
}

static void read_far_end(const struct reader *reader, unsigned link, struct nvml_device *device)
{
    struct nv_pci_info pci;
    unsigned type;

    if (NVML_OPTIONAL(reader->nvml, nvmlDeviceGetNvLinkRemoteDeviceType, reader->handle, link,
                      &type) == NV_SUCCESS &&
        type == NV_NVLINK_DEVICE_TYPE_SWITCH) {
        device->gpu.switch_links++;
    } else if (NVML_OPTIONAL(reader->nvml, nvmlDeviceGetNvLinkRemotePciInfo_v2, reader->handle,
                             link, &pci) == NV_SUCCESS) {
        AUTO_FREE char *peer = pci_normalise(pci.bus_id);

        /* A switch that is not on this host's bus has the address FFFFFFFF:FF:FF.0. */
        if (peer)
            strv_add(&device->peers, peer);
        else
            device->gpu.switch_links++;
    }
}

static void read_links(const struct reader *reader, struct nvml_device *device)
{
    unsigned code = NV_SUCCESS, state;

    for (unsigned link = 0; link < LINKS_MAX && code != NV_ERROR_INVALID_ARGUMENT; link++) {
        code = NVML_OPTIONAL(reader->nvml, nvmlDeviceGetNvLinkState, reader->handle, link, &state);
        if (code == NV_SUCCESS && state == NV_FEATURE_ENABLED)
            read_far_end(reader, link, device);
    }
}

void nvml_device_read(const struct nvml *nvml, unsigned index, struct nvml_device *device)
{
    struct reader reader = {nvml};

    if (succeeded(&reader, nvml->nvmlDeviceGetHandleByIndex_v2(index, &reader.handle),
                  "reach it")) {
        read_identity(&reader, &device->gpu);
        read_memory(&reader, &device->gpu);
        read_file(&reader, &device->gpu);
        read_cpus(&reader, &device->os_cpus);
        read_links(&reader, device);
    }
    device->gpu.vendor = GPU_NVIDIA;
    device->gpu.problem = reader.problem.text;
}

void nvml_device_done(struct nvml_device *device)
{
    gpu_done(&device->gpu);
    bitmap_done(&device->os_cpus);
    strv_done(&device->peers);
}
