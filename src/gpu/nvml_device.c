#include "gpu/nvml_device.h"

#include <limits.h>

#include "base/str.h"
#include "gpu/device_file.h"
#include "gpu/nvml_events.h"
#include "gpu/nvml_reading.h"
#include "gpu/pci.h"
#include "os/clock.h"

enum {
    CPUS_MAX = 8192 /* the most that Linux can be built for */
};

// clang-format off
SCHEMA(nvml_device,
    RECORD_FIELD(nvml_device, gpu, gpu),
    LIST_FIELD(nvml_device, slices, gpu),
    FIELD(nvml_device, os_cpus),
    FIELD(nvml_device, peers),
    LIST_FIELD(nvml_device, samples, gpu_sample));

/* By compute capability, which every driver tells: 37 is 3.7. */
static const struct {
    int first, last;
    const char *name;
} architectures[] = {
    {20, 29, "fermi"},  {30, 39, "kepler"}, {50, 59, "maxwell"}, {60, 69, "pascal"},
    {70, 74, "volta"},  {75, 79, "turing"}, {80, 88, "ampere"},  {89, 89, "ada"},
    {90, 99, "hopper"}, {100, 129, "blackwell"},
};
// clang-format on

static void read_identity(struct reading *reading, struct gpu *gpu)
{
    const struct nvml *nvml = reading->nvml;
    char uuid[NV_DEVICE_UUID_V2_BUFFER_SIZE], name[NV_DEVICE_NAME_V2_BUFFER_SIZE];
    struct nv_pci_info pci;

    if (reading_check(reading, nvml->nvmlDeviceGetPciInfo_v3(reading->handle, &pci),
                      "read its address"))
        gpu->pci = pci_normalise(pci.bus_id) ?: str_printable(pci.bus_id);
    if (reading_check(reading, nvml->nvmlDeviceGetUUID(reading->handle, uuid, sizeof uuid),
                      "read its UUID"))
        gpu->uuid = str_copy(uuid);
    if (reading_check(reading, nvml->nvmlDeviceGetName(reading->handle, name, sizeof name),
                      "read its name")) {
        gpu->model = str_printable(name);
        gpu->type = gpu_type_of_model(gpu->model);
    }
}

static void read_architecture(const struct reading *reading, struct gpu *gpu)
{
    int major, minor;

    if (NVML_OPTIONAL(reading->nvml, nvmlDeviceGetCudaComputeCapability, reading->handle, &major,
                      &minor) != NV_SUCCESS)
        return;

    int capability = major * 10 + minor;
    for (size_t i = 0; i < COUNT_OF(architectures); i++)
        if (capability >= architectures[i].first && capability <= architectures[i].last)
            str_set(&gpu->architecture, architectures[i].name);
}

static void read_memory(struct reading *reading, struct gpu *gpu)
{
    struct nv_memory memory;
    unsigned long long errors;
    unsigned code = reading->nvml->nvmlDeviceGetMemoryInfo(reading->handle, &memory);

    /* Some GPUs share the host's memory, and one in MIG mode tells only privileged users. */
    if (reading_check_optional(reading, code, "read the size of its memory"))
        gpu->mem_mib = (int64_t)(memory.total >> 20);
    if (NVML_OPTIONAL(reading->nvml, nvmlDeviceGetTotalEccErrors, reading->handle,
                      NV_MEMORY_ERROR_TYPE_UNCORRECTED, NV_VOLATILE_ECC, &errors) == NV_SUCCESS) {
        gpu->vitals.counts_ecc = true;
        gpu->vitals.ecc_errors = (int64_t)errors;
    }
}

static void read_file(struct reading *reading, struct gpu *gpu)
{
    unsigned code = reading->nvml->nvmlDeviceGetMinorNumber(reading->handle, &reading->minor);

    if (reading_check(reading, code, "read its minor number"))
        device_file_assign_nvidia("", reading->minor, gpu,
                                  reading->failure ? NULL : &reading->problem);
}

static void read_cpus(const struct reading *reading, struct bitmap *cpus)
{
    unsigned long words[CPUS_MAX / LONG_WIDTH] = {0};

    if (NVML_OPTIONAL(reading->nvml, nvmlDeviceGetCpuAffinity, reading->handle, COUNT_OF(words),
                      words) != NV_SUCCESS)
        return;
    for (int cpu = 0; cpu < CPUS_MAX; cpu++)
        if (words[cpu / LONG_WIDTH] >> (cpu % LONG_WIDTH) & 1)
            bitmap_set(cpus, cpu);
}

/* These take dozens of calls, so they are not read again while the GPU stays well and whole. */
static void read_surroundings(struct reading *reading, const struct nvml_device *before)
{
    struct nvml_device *device = &reading->device;
    bool sliced = reading_add_slices(reading);

    if (before->gpu.uuid && !before->gpu.problem && sliced == (before->slices.count > 0)) {
        bitmap_add_all(&device->os_cpus, &before->os_cpus);
        strv_add_all(&device->peers, before->peers.items);
        device->gpu.switch_links = before->gpu.switch_links;
        return;
    }
    read_cpus(reading, &device->os_cpus);
    if (!sliced) /* MIG mode turns NVLink off */
        reading_add_links(reading);
}

static bool reach(struct reading *reading)
{
    struct nvml_reader *reader = reading->reader;
    unsigned code = NV_SUCCESS;

    if (!reader->handle)
        code = reader->nvml.nvmlDeviceGetHandleByIndex_v2(reader->index, &reading->handle);
    if (!reading_check(reading, code, "reach it"))
        return false;
    reader->handle = reading->handle;
    reader->events = reader->events ?: nvml_events_open(&reader->nvml, reader->handle);
    return true;
}

/* Also on a GPU that has failed, whose last event may say why. */
static void read_events(const struct reading *reading, const struct gpu_vitals *before,
                        struct gpu_vitals *vitals)
{
    int64_t xid = nvml_events_take(reading->nvml, reading->reader->events);

    vitals->xid = xid ?: before->xid;
    vitals->xid_ms = xid ? clock_steady_ms() : before->xid_ms;
}

static void record_failure(struct reading *reading, const struct nvml_device *before)
{
    struct gpu *gpu = &reading->device.gpu;

    if (before->gpu.uuid) {
        nvml_device_done(&reading->device);
        reading->device = nvml_device_copy(before);
    }
    gpu->failed = true;
    gpu->vitals.preparing = false;
    gpu->vitals.gone =
        reading->failure == NV_ERROR_GPU_IS_LOST || reading->failure == NV_ERROR_RESET_REQUIRED;
}

struct nvml_device nvml_device_read(struct nvml_reader *reader, const struct nvml_device *before)
{
    struct reading reading = {reader, &reader->nvml, reader->handle};
    struct gpu *gpu = &reading.device.gpu;

    gpu->vendor = GPU_NVIDIA;
    if (reach(&reading)) {
        read_identity(&reading, gpu);
        read_architecture(&reading, gpu);
        read_memory(&reading, gpu);
        read_file(&reading, gpu);
        read_surroundings(&reading, before);
        gpu->limits_memory =
            reader->nvml.nvmlDeviceSetMemoryLimits_v1 && !reading.device.slices.count;
        if (!reading.device.slices.count)
            reading_add_sample(&reading, reading.handle, gpu);
    }
    if (reading.failure)
        record_failure(&reading, before);
    str_move(&gpu->problem, reading.problem.text);
    read_events(&reading, &before->gpu.vitals, &gpu->vitals);
    return reading.device;
}

void nvml_reader_done(struct nvml_reader *reader)
{
    nvml_events_close(&reader->nvml, reader->events);
    free(reader->mig_caps);
}
