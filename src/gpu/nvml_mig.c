/* The MIG slices of a GPU. */
#include "base/str.h"
#include "gpu/mig_caps.h"
#include "gpu/nvml_reading.h"

enum {
    SLICES_MAX = 256
};

struct answers {
    struct nv_device *handle;
    char uuid[NV_DEVICE_UUID_V2_BUFFER_SIZE];
    char name[NV_DEVICE_NAME_V2_BUFFER_SIZE]; /* "NVIDIA A100-SXM4-40GB MIG 1g.5gb" */
    struct nv_memory memory;
    unsigned gpu_instance;
    unsigned compute_instance;
};

static unsigned ask(const struct reading *reading, unsigned slot, struct answers *answers)
{
    const struct nvml *nvml = reading->nvml;

    return NVML_OPTIONAL(nvml, nvmlDeviceGetMigDeviceHandleByIndex, reading->handle, slot, &answers->handle)
               ?: nvml->nvmlDeviceGetUUID(answers->handle, answers->uuid, sizeof answers->uuid)
               ?: nvml->nvmlDeviceGetName(answers->handle, answers->name, sizeof answers->name)
               ?: nvml->nvmlDeviceGetMemoryInfo(answers->handle, &answers->memory)
               ?: NVML_OPTIONAL(nvml, nvmlDeviceGetGpuInstanceId, answers->handle, &answers->gpu_instance)
               ?: NVML_OPTIONAL(nvml, nvmlDeviceGetComputeInstanceId, answers->handle,
                                &answers->compute_instance);
}

static int assign_files(const struct reading *reading, const struct answers *answers,
                        struct gpu *slice, struct error *err)
{
    char **table = &reading->reader->mig_caps;

    if (!*table && !(*table = mig_caps_read(err)))
        return error_hint(err, "In a container, mount it from the host.");
    return mig_caps_assign(*table, reading->minor, answers->gpu_instance, answers->compute_instance,
                           slice, err);
}

static struct gpu describe(const struct reading *reading, const struct answers *answers)
{
    const char *profile = str_after(strstr(answers->name, "MIG ") ?: "", "MIG ");
    struct gpu slice = {.uuid = str_copy(answers->uuid),
                        .mig_profile = str_printable(profile ?: "mig"),
                        .mem_mib = (int64_t)(answers->memory.total >> 20)};
    AUTO(error) err = {0};

    if (assign_files(reading, answers, &slice, &err) < 0)
        slice.problem = TAKE(err.text);
    return slice;
}

static void add_slice(struct reading *reading, unsigned slot)
{
    struct answers answers = {0};
    unsigned code = ask(reading, slot, &answers);

    /* The slot is empty, or its slice has just been destroyed. */
    if (code == NV_ERROR_NOT_FOUND || code == NV_ERROR_INVALID_ARGUMENT)
        return;
    if (!reading_check_optional(reading, code, "read its MIG slices"))
        return;

    struct gpu *slice = vec_push(&reading->device.slices);
    *slice = describe(reading, &answers);
    reading_add_sample(reading, answers.handle, slice);
}

bool reading_add_slices(struct reading *reading)
{
    const struct nvml *nvml = reading->nvml;
    unsigned mode = 0, pending, slots = 0;
    unsigned code = NVML_OPTIONAL(nvml, nvmlDeviceGetMigMode, reading->handle, &mode, &pending);

    if (!reading_check_optional(reading, code, "read its MIG mode") || mode != NV_DEVICE_MIG_ENABLE)
        return false;
    code = NVML_OPTIONAL(nvml, nvmlDeviceGetMaxMigDeviceCount, reading->handle, &slots);
    if (reading_check_optional(reading, code, "count its MIG slices"))
        for (unsigned slot = 0; slot < MIN(slots, SLICES_MAX); slot++)
            add_slice(reading, slot);
    if (!reading->device.slices.count)
        reading_defer(reading, "it is in MIG mode, and has no slices\n"
                               "Make some with `nvidia-smi mig -cgi PROFILE,... -C`, or leave the "
                               "mode with `nvidia-smi -mig 0`.");
    return true;
}
