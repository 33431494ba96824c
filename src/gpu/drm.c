/* Intel's GPUs, as for AutoDetect=oneapi. A card with several tiles is one GPU. */
#include "base/str.h"
#include "gpu/drm_files.h"
#include "gpu/pci.h"
#include "gpu/sources.h"
#include "gpu/sysfs.h"

#define CLASS_DIR "sys/class/drm"
#define INTEGRATED_ADDRESS "0000:00:02.0"

/* The kernel has no name for them. Adding a row changes the type that such GPUs have by default. */
static const struct {
    uint64_t id;
    const char *name;
} cards[] = {
    {0x0b69, "Data Center GPU Max 1450"},
    {0x0bd5, "Data Center GPU Max 1550"},
    {0x0bd6, "Data Center GPU Max 1550"},
    {0x0bd7, "Data Center GPU Max 1350"},
    {0x0bd8, "Data Center GPU Max 1350"},
    {0x0bd9, "Data Center GPU Max 1100"},
    {0x0bda, "Data Center GPU Max 1100"},
    {0x0bdb, "Data Center GPU Max 1100"},
    {0x56a0, "Arc A770"},
    {0x56a1, "Arc A750"},
    {0x56a2, "Arc A580"},
    {0x56a5, "Arc A380"},
    {0x56a6, "Arc A310"},
    {0x56c0, "Data Center GPU Flex 170"},
    {0x56c1, "Data Center GPU Flex 140"},
    {0xe20b, "Arc B580"},
    {0xe20c, "Arc B570"},
};

static const char *card_name(uint64_t id)
{
    for (size_t i = 0; i < COUNT_OF(cards); i++)
        if (cards[i].id == id)
            return cards[i].name;
    return NULL;
}

/* A virtual function is a part of another GPU, set aside for a virtual machine. */
static bool is_intel_gpu(const char *dir)
{
    AUTO_FREE char *driver = sysfs_link(dir, "driver");
    AUTO_FREE char *physical_function = sysfs_link(dir, "physfn");

    return (str_equal(driver, "i915") || str_equal(driver, "xe")) && !physical_function;
}

/* A virtual machine can have a card at the address that is otherwise the processor's graphics. */
static bool is_integrated(const char *dir, const char *pci)
{
    return str_equal(pci, INTEGRATED_ADDRESS) && !card_name(sysfs_number(dir, "device"));
}

static struct gpu read_gpu(const char *dir, const char *pci, const struct machine *machine)
{
    struct gpu gpu = {.vendor = GPU_INTEL, .pci = str_copy(pci), .uuid = pci_identity(pci)};
    uint64_t id = sysfs_number(dir, "device");
    const char *name = card_name(id);

    gpu.model = name ? str_format("Intel %s", name) : str_format("Intel GPU %04x", (unsigned)id);
    gpu.type = gpu_type_of_model(gpu.model);
    gpu.cpus = sysfs_near_cpus(dir, machine);
    return gpu;
}

static int by_address(const void *a, const void *b)
{
    return pci_compare(((const struct gpu *)a)->pci, ((const struct gpu *)b)->pci);
}

struct gpu_survey drm_survey(const char *root, const struct machine *machine, bool integrated_too)
{
    AUTO(strv) nodes = sysfs_list(root, CLASS_DIR);
    struct gpu_survey survey = {0};
    bool left_out = false;

    vec_each (node, &nodes) {
        AUTO_FREE char *node_dir = str_format("%s/" CLASS_DIR "/%s", root, *node);
        AUTO_FREE char *dir = str_format("%s/device", node_dir);
        AUTO_FREE char *pci = sysfs_link(node_dir, "device");

        if (!str_after(*node, "renderD") || !pci || !is_intel_gpu(dir))
            continue;
        if (!integrated_too && is_integrated(dir, pci)) {
            left_out = true;
            continue;
        }

        struct gpu *gpu = vec_push(&survey.gpus);
        *gpu = read_gpu(dir, pci, machine);
        drm_files_assign(root, *node, gpu);
    }
    if (survey.gpus.count)
        qsort(survey.gpus.items, survey.gpus.count, sizeof *survey.gpus.items, by_address);
    else
        survey.problem =
            str_copy(left_out ? "Intel's integrated graphics are left out\n"
                                "To use them, put AutoDetect=oneapi in gres.conf."
                              : "/" CLASS_DIR " has no GPU of Intel's i915 or xe driver\n"
                                "If this machine has an Intel GPU, load its driver.");
    return survey;
}
