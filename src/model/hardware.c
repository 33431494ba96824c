#include "model/hardware.h"

#include <ctype.h>

#include "base/str.h"

static const char *const vendor_names[] = {
    [GPU_NVIDIA] = "nvidia", [GPU_SIMULATED] = "simulated",    [GPU_AMD] = "amd",
    [GPU_INTEL] = "intel",   [GPU_UNKNOWN_VENDOR] = "unknown", NULL,
};

static const char *const driver_state_names[] = {
    [DRIVER_ANSWERS] = "answers",       [DRIVER_WAKING] = "waking",
    [DRIVER_NOT_LOADED] = "not_loaded", [DRIVER_UNUSABLE] = "unusable",
    [DRIVER_UNKNOWN] = "unknown",       NULL,
};

// clang-format off
SCHEMA(machine,
    FIELD(machine, cpus),
    FIELD(machine, sockets),
    FIELD(machine, cores),
    FIELD(machine, mem_mib),
    FIELD(machine, os_cpus));

SCHEMA(device_file,
    FIELD(device_file, path),
    FIELD(device_file, major),
    FIELD(device_file, minor));

SCHEMA(gpu_vitals,
    FIELD(gpu_vitals, parent_uuid),
    FIELD(gpu_vitals, preparing),
    FIELD(gpu_vitals, gone),
    FIELD(gpu_vitals, bus_only),
    FIELD(gpu_vitals, xid),
    FIELD(gpu_vitals, xid_ms),
    FIELD(gpu_vitals, counts_ecc),
    FIELD(gpu_vitals, ecc_errors));

SCHEMA(outsider,
    FIELD(outsider, pid),
    FIELD(outsider, uid));

SCHEMA(gpu,
    FIELD(gpu, uuid),
    FIELD(gpu, model),
    FIELD(gpu, type),
    ENUM_FIELD(gpu, vendor, vendor_names),
    FIELD(gpu, pci),
    FIELD(gpu, file),
    FIELD(gpu, major),
    FIELD(gpu, minor),
    FIELD(gpu, mem_mib),
    FIELD(gpu, cpus),
    FIELD(gpu, links),
    FIELD(gpu, switch_links),
    FIELD(gpu, problem),
    FIELD(gpu, failed),
    FIELD(gpu, architecture),
    FIELD(gpu, mig_profile),
    LIST_FIELD(gpu, more_files, device_file),
    RECORD_FIELD(gpu, vitals, gpu_vitals),
    LIST_FIELD(gpu, outsiders, outsider),
    FIELD(gpu, limits_memory),
    FIELD(gpu, bridges),
    FIELD(gpu, unverified),
    FIELD(gpu, variables));

SCHEMA(gpu_survey,
    FIELD(gpu_survey, library),
    FIELD(gpu_survey, driver),
    FIELD(gpu_survey, problem),
    ENUM_FIELD(gpu_survey, driver_state, driver_state_names),
    LIST_FIELD(gpu_survey, gpus, gpu));
// clang-format on

struct bitmap machine_os_cpus(const struct machine *machine, const struct bitmap *cpus)
{
    struct bitmap os_cpus = {0};

    for (size_t cpu = 0; cpu < machine->os_cpus.count; cpu++)
        if (bitmap_has(cpus, (int)cpu))
            bitmap_set(&os_cpus, (int)machine->os_cpus.items[cpu]);
    return os_cpus;
}

struct bitmap machine_cpus_from_os(const struct machine *machine, const struct bitmap *os_cpus)
{
    struct bitmap cpus = {0};

    for (size_t cpu = 0; cpu < machine->os_cpus.count; cpu++)
        if (bitmap_has(os_cpus, (int)machine->os_cpus.items[cpu]))
            bitmap_set(&cpus, (int)cpu);
    return cpus;
}

const struct device_file *device_files_find(const struct device_files *files, const char *path)
{
    vec_each (file, files)
        if (str_equal(file->path, path))
            return file;
    return NULL;
}

void device_files_done(struct device_files *files)
{
    vec_each (file, files)
        device_file_done(file);
    vec_free(files);
}

const char *gpu_vendor_name(enum gpu_vendor vendor)
{
    return vendor_names[vendor];
}

char *gpu_type_of_model(const char *model)
{
    char *type = str_copy(model);

    for (char *c = type; *c; c++)
        *c = (char)(isspace((unsigned char)*c) ? '_' : tolower((unsigned char)*c));
    return type;
}

/* A compute instance's has a higher number than that of the GPU instance that it is part of. */
const char *gpu_slice_file(const struct gpu *gpu)
{
    const char *highest = NULL;

    vec_each (file, &gpu->more_files)
        if (file->path && strstr(file->path, "/nvidia-cap") &&
            (!highest || strverscmp(file->path, highest) > 0))
            highest = file->path;
    return highest;
}

int gpu_list_find(const struct gpu_list *gpus, const char *uuid)
{
    vec_each (gpu, gpus)
        if (str_equal(gpu->uuid, uuid))
            return (int)(gpu - gpus->items);
    return -1;
}
