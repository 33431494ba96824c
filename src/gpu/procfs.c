/* NVIDIA's GPUs without NVML, as for AutoDetect=nvidia. */
#include "gpu/procfs.h"

#include "base/str.h"
#include "gpu/device_file.h"
#include "gpu/pci.h"
#include "gpu/sources.h"
#include "gpu/sysfs.h"

#define GPUS_DIR "proc/driver/nvidia/gpus"

static void read_identity(const char *information, struct gpu *gpu)
{
    AUTO_FREE char *uuid = sysfs_field(information, "GPU UUID:");

    /* For a GPU that was never woken, the line is absent, or has `?` for every digit. */
    if (uuid && !strchr(uuid, '?'))
        gpu->uuid = TAKE(uuid);
    if ((gpu->model = sysfs_field(information, "Model:")))
        gpu->type = gpu_type_of_model(gpu->model);
}

static void read_file(const char *root, const char *information, struct gpu *gpu)
{
    AUTO_FREE char *text = sysfs_field(information, "Device Minor:");
    AUTO(error) err = {0};
    int64_t minor;

    if (!text || !str_to_int(text, 0, NVIDIA_GPU_MINORS - 1, &minor))
        gpu->problem = str_format("/" GPUS_DIR "/%s/information gives no Device Minor\n"
                                  "Look for NVRM lines in `dmesg`.",
                                  gpu->pci);
    else if (device_file_assign_nvidia(root, (unsigned)minor, gpu, &err) < 0)
        gpu->problem = TAKE(err.text);
}

bool procfs_describe(const char *root, struct gpu *gpu)
{
    AUTO_FREE char *dir = str_format("%s/" GPUS_DIR "/%s", root, gpu->pci);
    AUTO_FREE char *information = sysfs_text(dir, "information");
    /* The second is the name that older drivers use. */
    AUTO_FREE char *excluded =
        sysfs_field(information, "GPU Excluded:") ?: sysfs_field(information, "Blacklisted:");

    read_identity(information, gpu);
    read_file(root, information, gpu);
    return !str_equal(excluded, "Yes");
}

struct gpu_survey procfs_survey(const char *root, const struct machine *machine)
{
    struct gpu_survey survey = {.driver = sysfs_module_version(root, "nvidia")};
    AUTO(strv) addresses = sysfs_list_pci(root, GPUS_DIR);

    vec_each (pci, &addresses) {
        AUTO_FREE char *dir = sysfs_pci_dir(root, *pci);
        AUTO(gpu) gpu = {.vendor = GPU_NVIDIA, .pci = str_copy(*pci)};

        if (!procfs_describe(root, &gpu))
            continue;
        gpu.uuid = gpu.uuid ?: pci_identity(gpu.pci);
        gpu.cpus = sysfs_near_cpus(dir, machine);
        *vec_push(&survey.gpus) = TAKE(gpu);
    }
    if (!survey.gpus.count)
        survey.problem = str_copy(
            addresses.count
                ? "every GPU in /" GPUS_DIR " is excluded from the driver\n"
                  "See the nvidia module's option NVreg_ExcludedGpus, in /etc/modprobe.d."
                : "/" GPUS_DIR " lists no GPU\n"
                  "If this machine has an NVIDIA GPU, load the driver: `modprobe nvidia` as root.");
    return survey;
}
