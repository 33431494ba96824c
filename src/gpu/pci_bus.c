/* What the PCI bus says of NVIDIA's devices, which it knows before any driver does. */
#include "base/str.h"
#include "gpu/order.h"
#include "gpu/procfs.h"
#include "gpu/sources.h"
#include "gpu/sysfs.h"

enum {
    VENDOR_NVIDIA = 0x10de,
    CLASS_VGA = 0x030000,
    CLASS_3D = 0x030200,
    CLASS_BRIDGE = 0x068000,
};

struct device {
    char *pci;
    uint64_t class;
    char *driver; /* or NULL */
};

struct devices {
    VEC_OF(struct device);
};

static void devices_done(struct devices *devices)
{
    vec_each (device, devices) {
        free(device->pci);
        free(device->driver);
    }
    vec_free(devices);
}

static bool is_passthrough(const char *driver)
{
    /* Grace Hopper's is nvgrace_gpu_vfio_pci. */
    return driver && (strstr(driver, "vfio") || str_equal(driver, "pci-stub") ||
                      str_equal(driver, "pciback"));
}

static bool is_for_guests(const char *dir)
{
    AUTO_FREE char *driver = sysfs_link(dir, "driver");
    AUTO_FREE char *override = sysfs_text(dir, "driver_override");
    AUTO_FREE char *physical_function = sysfs_link(dir, "physfn");

    return is_passthrough(driver) || is_passthrough(override) || physical_function;
}

/* Those that this host is meant to drive. */
static struct devices list_devices(const char *root)
{
    AUTO(strv) addresses = sysfs_list_pci(root, "sys/bus/pci/devices");
    struct devices devices = {0};

    vec_each (pci, &addresses) {
        AUTO_FREE char *dir = sysfs_pci_dir(root, *pci);

        if (sysfs_number(dir, "vendor") == VENDOR_NVIDIA && !is_for_guests(dir))
            *vec_push(&devices) = (struct device){str_copy(*pci), sysfs_number(dir, "class"),
                                                  sysfs_link(dir, "driver")};
    }
    return devices;
}

static char *explain_absence(const char *driver)
{
    if (!driver)
        return str_copy("it is on the PCI bus, but no driver is bound to it\n"
                        "Install NVIDIA's driver, and load it: `modprobe nvidia` as root.\n"
                        "If it is loaded, look for NVRM lines in `dmesg`.");
    if (!str_equal(driver, "nvidia"))
        return str_format("it is bound to the %s driver, not to NVIDIA's\n"
                          "Install NVIDIA's driver, put `blacklist %s` in /etc/modprobe.d,\n"
                          "rebuild the initramfs, and reboot.",
                          driver, driver);
    return str_copy("it is bound to NVIDIA's driver, which has not reported it yet\n"
                    "If this lasts, see what `nvidia-smi` says, and look for NVRM in `dmesg`.\n"
                    "A job or a container sees only the GPUs that it was given.");
}

static bool is_listed(const struct gpu_list *gpus, const char *pci)
{
    vec_each (gpu, gpus)
        if (str_equal(gpu->pci, pci))
            return true;
    return false;
}

static struct gpu_list find_missing(const char *root, const struct gpu_list *gpus)
{
    AUTO(devices) devices = list_devices(root);
    struct gpu_list missing = {0};

    vec_each (device, &devices) {
        if ((device->class != CLASS_VGA && device->class != CLASS_3D) ||
            is_listed(gpus, device->pci))
            continue;

        AUTO(gpu)
        gpu = {.vendor = GPU_NVIDIA, .pci = str_copy(device->pci), .vitals.bus_only = true};
        if (str_equal(device->driver, "nvidia") && !procfs_describe(root, &gpu))
            continue;
        str_move(&gpu.problem, explain_absence(device->driver));
        *vec_push(&missing) = TAKE(gpu);
    }
    return missing;
}

/* NVML counts a GPU that is lost or hung, but cannot say where it is. */
static bool lacks_address(const struct gpu *gpu)
{
    return gpu->vendor == GPU_NVIDIA && !gpu->pci;
}

static size_t count_without_address(const struct gpu_list *gpus)
{
    size_t count = 0;

    vec_each (gpu, gpus)
        count += lacks_address(gpu);
    return count;
}

/* Both lists are in PCI order. */
static void give_addresses(struct gpu_list *gpus, const struct gpu_list *missing)
{
    size_t next = 0;

    vec_each (gpu, gpus)
        if (lacks_address(gpu) && next < missing->count)
            gpu->pci = str_copy(missing->items[next++].pci);
}

void pci_add_expected(const char *root, struct gpu_list *gpus)
{
    AUTO(gpu_survey) missing = {.gpus = find_missing(root, gpus)};

    /* An address that is only a guess could have the wrong card replaced. */
    if (missing.gpus.count == count_without_address(gpus))
        give_addresses(gpus, &missing.gpus);
    else
        order_merge(gpus, &missing.gpus);
}

bool pci_has_nvswitch(const char *root)
{
    AUTO(devices) devices = list_devices(root);

    vec_each (device, &devices)
        if (device->class == CLASS_BRIDGE)
            return true;
    return false;
}
