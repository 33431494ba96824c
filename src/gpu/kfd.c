/* AMD's GPUs, as for AutoDetect=rsmi, from the topology that ROCm itself reads. */
#include <inttypes.h>

#include "base/str.h"
#include "gpu/device_file.h"
#include "gpu/drm_files.h"
#include "gpu/pci.h"
#include "gpu/sources.h"
#include "gpu/sysfs.h"

#define NODES_DIR "sys/devices/virtual/kfd/kfd/topology/nodes"

enum {
    LINK_XGMI = 11,
    ONE_HOP_WEIGHT = 15, /* GPUs that are further apart in a hive are listed as linked too */
};

/* MI300A is left off: it is an APU, but computing is what it is for. */
static const char *const integrated_architectures[] = {
    "gfx700",  "gfx801",  "gfx902",  "gfx909",  "gfx90c",  "gfx1033", "gfx1035",
    "gfx1036", "gfx1037", "gfx1103", "gfx1150", "gfx1151", "gfx1152", "gfx1153",
};

/* A node of the topology that is a GPU, or one compute partition of a GPU. */
struct kfd_node {
    uint64_t number;
    char *dir;
    char *properties;
    char *pci;
};

struct kfd_nodes {
    VEC_OF(struct kfd_node);
};

static void kfd_node_done(struct kfd_node *node)
{
    free(node->dir);
    free(node->properties);
    free(node->pci);
}

static void kfd_nodes_done(struct kfd_nodes *nodes)
{
    vec_each (node, nodes)
        kfd_node_done(node);
    vec_free(nodes);
}

static uint64_t property(const struct kfd_node *node, const char *name)
{
    return sysfs_field_number(node->properties, name);
}

/* 90010 is version 9.0.10, which is gfx90a. Old kernels do not tell it. */
static char *architecture_of(const struct kfd_node *node)
{
    unsigned version = (unsigned)property(node, "gfx_target_version");

    return version ? str_format("gfx%u%x%x", version / 10000, version / 100 % 100, version % 100)
                   : NULL;
}

static bool is_integrated(const struct kfd_node *node)
{
    AUTO_FREE char *architecture = architecture_of(node);

    for (size_t i = 0; i < COUNT_OF(integrated_architectures); i++)
        if (str_equal(architecture, integrated_architectures[i]))
            return true;
    /* Older kernels describe an APU as one node with both kinds of core. */
    return property(node, "cpu_cores_count") > 0;
}

static char *address_at(unsigned domain, unsigned location)
{
    return str_format("%04x:%02x:%02x.%x", domain, location >> 8 & 0xff, location >> 3 & 0x1f,
                      location & 7);
}

/* A partition has its number where the function's would be, and the bus has no such GPU. */
static char *address_of(const char *root, const struct kfd_node *node)
{
    unsigned domain = (unsigned)property(node, "domain");
    unsigned location = (unsigned)property(node, "location_id");
    AUTO_FREE char *pci = address_at(domain, location);
    AUTO_FREE char *dir = sysfs_pci_dir(root, pci);
    AUTO_FREE char *driver = sysfs_link(dir, "driver");

    return str_equal(driver, "amdgpu") ? TAKE(pci) : address_at(domain, location & ~7U);
}

static int by_address(const void *first, const void *second)
{
    const struct kfd_node *a = first, *b = second;

    return pci_compare(a->pci, b->pci) ?: (a->number > b->number) - (a->number < b->number);
}

/* The properties of a GPU that our cgroup denies cannot be read, so it is passed over. */
static struct kfd_nodes list_nodes(const char *root)
{
    AUTO(strv) names = sysfs_list(root, NODES_DIR);
    struct kfd_nodes nodes = {0};

    vec_each (name, &names) {
        AUTO(kfd_node) node = {strtoull(*name, NULL, 10)};

        node.dir = str_format("%s/" NODES_DIR "/%s", root, *name);
        node.properties = sysfs_text(node.dir, "properties");
        if (!property(&node, "simd_count"))
            continue;
        node.pci = address_of(root, &node);
        *vec_push(&nodes) = TAKE(node);
    }
    if (nodes.count)
        qsort(nodes.items, nodes.count, sizeof *nodes.items, by_address);
    return nodes;
}

/* The properties of each of a node's "mem_banks" or "io_links". */
static struct strv read_parts(const struct kfd_node *node, const char *kind)
{
    AUTO(strv) names = sysfs_list(node->dir, kind);
    struct strv parts = {0};

    vec_each (name, &names) {
        AUTO_FREE char *file = str_format("%s/%s/properties", kind, *name);
        char *properties = sysfs_text(node->dir, file);

        if (properties)
            *vec_push(&parts) = properties;
    }
    return parts;
}

static int64_t memory_mib_of(const struct kfd_node *node)
{
    AUTO(strv) banks = read_parts(node, "mem_banks");
    uint64_t bytes = 0;

    vec_each (bank, &banks)
        bytes += sysfs_field_number(*bank, "size_in_bytes");
    return (int64_t)(bytes >> 20);
}

static struct ints links_of(const struct kfd_node *node, const struct kfd_nodes *nodes)
{
    AUTO(strv) parts = read_parts(node, "io_links");
    AUTO(ints) peers = {0};
    AUTO(ints) links = {0};

    vec_each (link, &parts)
        if (sysfs_field_number(*link, "type") == LINK_XGMI &&
            sysfs_field_number(*link, "weight") <= ONE_HOP_WEIGHT)
            *vec_push(&peers) = (int64_t)sysfs_field_number(*link, "node_to");
    vec_each (other, nodes)
        *vec_push(&links) = ints_contain(&peers, (int64_t)other->number);
    return ints_contain(&links, 1) ? TAKE(links) : (struct ints){0};
}

/* ROCm's form, if the GPU has an id. Partitions can share their card's, and are then numbered. */
static char *uuid_of(const struct kfd_node *node, const struct gpu_list *earlier)
{
    uint64_t id = property(node, "unique_id");
    AUTO_FREE char *card = id ? str_format("GPU-%016" PRIx64, id) : pci_identity(node->pci);
    char *uuid = str_copy(card);

    for (int partition = 1; gpu_list_find(earlier, uuid) >= 0; partition++)
        str_move(&uuid, str_format("%s-%d", card, partition));
    return uuid;
}

/* Only server cards know their product's name. */
static char *model_of(const struct kfd_node *node, const char *pci_dir)
{
    AUTO_FREE char *product = sysfs_text(pci_dir, "product_name");

    if (product)
        return str_printable(product);

    AUTO_FREE char *chip = architecture_of(node) ?: sysfs_text(node->dir, "name");
    return str_format("AMD %s", chip ?: "GPU");
}

static void read_files(const char *root, const struct kfd_node *node, struct gpu *gpu)
{
    AUTO_FREE char *render_node = str_format("renderD%" PRIu64, property(node, "drm_render_minor"));

    drm_files_assign(root, render_node, gpu);
    if (!gpu->problem && device_file_examine(root, &(struct device_file){"/dev/kfd"}, NULL) < 0)
        gpu->problem = str_copy("/dev/kfd, which every AMD GPU needs, is missing\n"
                                "The kernel makes it in devtmpfs; in a container, pass it in.");
}

static struct gpu_survey survey_of(const char *root, const struct kfd_nodes *nodes,
                                   const struct machine *machine)
{
    struct gpu_survey survey = {.driver = sysfs_module_version(root, "amdgpu")};

    vec_each (node, nodes) {
        AUTO_FREE char *pci_dir = sysfs_pci_dir(root, node->pci);
        struct gpu gpu = {
            .uuid = uuid_of(node, &survey.gpus),
            .model = model_of(node, pci_dir),
            .vendor = GPU_AMD,
            .pci = str_copy(node->pci),
            .mem_mib = memory_mib_of(node),
            .cpus = sysfs_near_cpus(pci_dir, machine),
            .links = links_of(node, nodes),
            .architecture = architecture_of(node),
        };

        gpu.type = gpu_type_of_model(gpu.model);
        read_files(root, node, &gpu);
        *vec_push(&survey.gpus) = gpu;
    }
    if (!nodes->count)
        survey.problem =
            str_copy("/" NODES_DIR " lists no GPU\n"
                     "If this machine has an AMD GPU, load the driver: `modprobe amdgpu` as root.");
    return survey;
}

struct gpu_survey kfd_survey(const char *root, const struct machine *machine)
{
    AUTO(kfd_nodes) nodes = list_nodes(root);

    return survey_of(root, &nodes, machine);
}

struct gpu_survey kfd_survey_discrete(const char *root, const struct machine *machine)
{
    AUTO(kfd_nodes) nodes = list_nodes(root);
    AUTO(kfd_nodes) discrete = {0};

    vec_each (node, &nodes)
        if (!is_integrated(node))
            *vec_push(&discrete) = TAKE(*node);

    struct gpu_survey survey = survey_of(root, &discrete, machine);
    if (nodes.count && !discrete.count)
        str_set(&survey.problem, "AMD's integrated graphics are left out\n"
                                 "To use them, put AutoDetect=rsmi in gres.conf.");
    return survey;
}
