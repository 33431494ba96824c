/* The sources other than NVML, on trees like the kernel's. A link to /dev/null is a device file. */
#include "unit.h"

#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

#include "base/str.h"
#include "gpu/sources.h"
#include "os/file.h"

#define BUS "sys/bus/pci/devices/"
#define KFD "sys/devices/virtual/kfd/kfd/topology/nodes/"

/* Two cores, whose threads the kernel numbers 0 and 2, and 1 and 3. */
static const struct machine machine = {.cpus = 4, .os_cpus = {(int64_t[]){0, 2, 1, 3}, 4}};
static char *root;

static int make_root(void **state)
{
    root = str_copy("/tmp/berth-test-XXXXXX");
    return mkdtemp(root) ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    return remove(path);
}

static int remove_root(void **state)
{
    AUTO_FREE char *path = TAKE(root);

    return nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static char *place(const char *name)
{
    char *path = str_format("%s/%s", root, name);
    AUTO_FREE char *parent = file_parent(path);

    assert_int_equal(file_make_dirs(parent, 0755, NULL), 0);
    return path;
}

static PRINTF_LIKE(2, 3) void put(const char *text, const char *format, ...)
{
    AUTO_FREE char *name = STR_FORMAT_ARGS(format);
    AUTO_FREE char *path = place(name), *line = str_format("%s\n", text);

    assert_int_equal(file_replace(path, line, 0644, false, NULL), 0);
}

static PRINTF_LIKE(2, 3) void link_to(const char *target, const char *format, ...)
{
    AUTO_FREE char *name = STR_FORMAT_ARGS(format);
    AUTO_FREE char *path = place(name);

    assert_int_equal(symlink(target, path), 0);
}

static void add_device(const char *pci, const char *vendor, const char *class, const char *driver)
{
    AUTO_FREE char *target = str_format("../../../bus/pci/drivers/%s", driver ?: "");

    put(vendor, BUS "%s/vendor", pci);
    put(class, BUS "%s/class", pci);
    put("(null)", BUS "%s/driver_override", pci);
    put("1,3", BUS "%s/local_cpulist", pci);
    if (driver)
        link_to(target, BUS "%s/driver", pci);
}

static void add_nvidia(const char *pci, int minor, const char *more_lines)
{
    AUTO_FREE char *text =
        str_format("Model: \t\t Tesla T4\nIRQ:   \t\t 77\n%sBus Location: \t %s\n"
                   "Device Minor: \t %d",
                   more_lines, pci, minor);

    add_device(pci, "0x10de", "0x030200", "nvidia");
    put(text, "proc/driver/nvidia/gpus/%s/information", pci);
}

/* Gives the device in `dir` cardN and its render node, in sysfs and in /dev. */
static void add_drm(const char *dir, int card)
{
    AUTO_FREE char *target = str_format("%s/%s", root, dir);

    put("", "%s/drm/card%d/dev", dir, card);
    put("", "%s/drm/renderD%d/dev", dir, 128 + card);
    link_to(target, "sys/class/drm/card%d/device", card);
    link_to(target, "sys/class/drm/renderD%d/device", 128 + card);
    link_to("/dev/zero", "dev/dri/card%d", card);
    link_to("/dev/null", "dev/dri/renderD%d", 128 + card);
}

static void add_card(const char *pci, const char *vendor, const char *driver, int card)
{
    AUTO_FREE char *dir = str_format(BUS "%s", pci);

    add_device(pci, vendor, "0x038000", driver);
    add_drm(dir, card);
}

static void add_intel(const char *pci, const char *id, const char *driver, int card)
{
    add_card(pci, "0x8086", driver, card);
    put(id, BUS "%s/device", pci);
}

static void add_kfd_node(int node, int location, int card, int version, const char *id)
{
    AUTO_FREE char *text =
        str_format("cpu_cores_count 0\nsimd_count 440\nsimd_count_max 1\ngfx_target_version %d\n"
                   "location_id %d\ndomain 0\ndrm_render_minor %d\nunique_id %s",
                   version, location, 128 + card, id);

    put(text, KFD "%d/properties", node);
    put("heap_type 1\nsize_in_bytes 68702699520", KFD "%d/mem_banks/0/properties", node);
}

static void add_kfd(void)
{
    put("cpu_cores_count 64\nsimd_count 0", KFD "0/properties");
    link_to("/dev/null", "dev/kfd");
}

static void remove_file(const char *name)
{
    AUTO_FREE char *path = place(name);

    assert_int_equal(unlink(path), 0);
}

static char *addresses_of(const struct gpu_list *gpus)
{
    struct buf text = {0};

    vec_each (gpu, gpus) {
        buf_separate(&text, " ");
        buf_add_str(&text, gpu->pci ?: "?");
    }
    return buf_take(&text);
}

static char *links_of(const struct gpu *gpu)
{
    struct buf text = {0};

    vec_each (count, &gpu->links)
        buf_printf(&text, "%d", (int)*count);
    return buf_take(&text);
}

static void no_driver_is_normal(void **state)
{
    AUTO(gpu_survey) nvidia = procfs_survey(root, &machine);
    AUTO(gpu_survey) amd = kfd_survey(root, &machine);
    AUTO(gpu_survey) intel = drm_survey(root, &machine, true);

    pci_add_expected(root, &nvidia.gpus);
    assert_int_equal(nvidia.gpus.count + amd.gpus.count + intel.gpus.count, 0);
    assert_contains(nvidia.problem, "/proc/driver/nvidia/gpus lists no GPU");
    assert_contains(amd.problem, "topology/nodes lists no GPU");
    assert_contains(intel.problem, "/sys/class/drm has no GPU");
    assert_false(pci_has_nvswitch(root));
}

static void procfs_describes_a_gpu(void **state)
{
    add_nvidia("0000:3b:00.0", 2, "GPU UUID: \t GPU-1234\nGPU Excluded:\t No\n");
    link_to("/dev/null", "dev/nvidia2");
    put("570.86.15", "sys/module/nvidia/version");

    AUTO(gpu_survey) survey = procfs_survey(root, &machine);
    const struct gpu *gpu = survey.gpus.items;
    assert_text(addresses_of(&survey.gpus), "0000:3b:00.0");
    assert_string_equal(survey.driver, "570.86.15");
    assert_string_equal(gpu->uuid, "GPU-1234");
    assert_string_equal(gpu->model, "Tesla T4");
    assert_string_equal(gpu->type, "tesla_t4");
    assert_string_equal(gpu->file, "/dev/nvidia2");
    assert_true(gpu->vendor == GPU_NVIDIA && gpu->major == 1 && gpu->minor == 3);
    assert_text(bitmap_format(&gpu->cpus), "2-3");
    assert_true(!survey.problem && !gpu->problem);
}

static void procfs_copes_with_what_is_missing(void **state)
{
    add_nvidia("10000:01:00.0", 0, "");
    add_nvidia("0000:b1:00.0", 999, "");
    add_nvidia("0000:0a:00.0", 1,
               "GPU UUID: \t GPU-????????"
               "-????"
               "-????\n");
    add_nvidia("0000:02:00.0", 3, "GPU Excluded:\t Yes\n");

    AUTO(gpu_survey) survey = procfs_survey(root, &machine);
    const struct gpu *gpus = survey.gpus.items;
    assert_text(addresses_of(&survey.gpus), "0000:0a:00.0 0000:b1:00.0 10000:01:00.0");
    assert_string_equal(gpus[0].uuid, "PCI-0000:0a:00.0");
    assert_string_equal(gpus[2].uuid, "PCI-10000:01:00.0");
    assert_contains(gpus[0].problem, "device file /dev/nvidia1: No such file");
    assert_contains(gpus[0].problem, "nvidia-modprobe -c 1");
    assert_true(gpus[0].major == NVIDIA_MAJOR && gpus[0].minor == 1);
    assert_contains(gpus[1].problem, "gives no Device Minor");
}

static void kfd_describes_a_gpu(void **state)
{
    add_kfd();
    add_card("0000:c1:00.0", "0x1002", "amdgpu", 1);
    add_kfd_node(1, 0xc100, 1, 90010, "18364758544493064720");
    put("AMD Instinct MI210", BUS "0000:c1:00.0/product_name");

    AUTO(gpu_survey) survey = kfd_survey(root, &machine);
    const struct gpu *gpu = survey.gpus.items;
    assert_text(addresses_of(&survey.gpus), "0000:c1:00.0");
    assert_string_equal(gpu->uuid, "GPU-fedcba9876543210");
    assert_string_equal(gpu->type, "amd_instinct_mi210");
    assert_string_equal(gpu->architecture, "gfx90a");
    assert_string_equal(gpu->file, "/dev/dri/renderD129");
    assert_true(gpu->vendor == GPU_AMD && gpu->major == 1 && gpu->minor == 3);
    assert_int_equal(gpu->mem_mib, 65520);
    assert_text(bitmap_format(&gpu->cpus), "2-3");
    assert_int_equal(gpu->more_files.count, 1);
    assert_string_equal(gpu->more_files.items->path, "/dev/dri/card1");
    assert_int_equal(gpu->more_files.items->minor, 5);
    assert_true(!survey.problem && !gpu->problem && !gpu->links.count);
}

static void kfd_links_are_direct_and_by_pci_order(void **state)
{
    add_kfd();
    for (int node = 1; node <= 3; node++)
        add_kfd_node(node, (4 - node) << 8, node, 90010, "0");
    put("type 11\nnode_to 0\nweight 15", KFD "1/io_links/0/properties");
    put("type 11\nnode_to 2\nweight 15", KFD "1/io_links/1/properties");
    put("type 11\nnode_to 3\nweight 30", KFD "1/io_links/2/properties");
    put("type 11\nnode_to 1\nweight 15", KFD "2/io_links/0/properties");
    put("type 2\nnode_to 2\nweight 15", KFD "3/io_links/0/properties");

    AUTO(gpu_survey) survey = kfd_survey(root, &machine);
    assert_text(addresses_of(&survey.gpus), "0000:01:00.0 0000:02:00.0 0000:03:00.0");
    assert_text(links_of(&survey.gpus.items[0]), "");
    assert_text(links_of(&survey.gpus.items[1]), "001");
    assert_text(links_of(&survey.gpus.items[2]), "010");
}

static void kfd_partitions_are_gpus_of_one_card(void **state)
{
    add_kfd();
    add_card("0000:05:00.0", "0x1002", "amdgpu", 0);
    add_drm("sys/devices/platform/amdgpu_xcp.0", 1);
    add_kfd_node(9, 0x500, 0, 90402, "255");
    add_kfd_node(10, 0x501, 1, 90402, "255");

    AUTO(gpu_survey) survey = kfd_survey_discrete(root, &machine);
    const struct gpu *gpus = survey.gpus.items;
    assert_text(addresses_of(&survey.gpus), "0000:05:00.0 0000:05:00.0");
    assert_string_equal(gpus[0].uuid, "GPU-00000000000000ff");
    assert_string_equal(gpus[1].uuid, "GPU-00000000000000ff-1");
    assert_string_equal(gpus[1].file, "/dev/dri/renderD129");
    assert_string_equal(gpus[1].more_files.items->path, "/dev/dri/card1");
    assert_text(bitmap_format(&gpus[1].cpus), "2-3");
}

static void kfd_copes_with_what_is_missing(void **state)
{
    add_card("0000:03:00.0", "0x1002", "amdgpu", 0);
    add_card("0000:04:00.0", "0x1002", "amdgpu", 1);
    add_kfd_node(1, 0x300, 0, 110000, "0");
    add_kfd_node(2, 0x400, 1, 0, "0");
    put("", BUS "0000:03:00.0/product_name");
    put("vega20", KFD "2/name");
    put("4711", KFD "3/gpu_id");
    remove_file("dev/dri/renderD128");
    remove_file("dev/dri/card1");

    AUTO(gpu_survey) survey = kfd_survey(root, &machine);
    const struct gpu *gpus = survey.gpus.items;
    assert_int_equal(survey.gpus.count, 2);
    assert_string_equal(gpus[0].uuid, "PCI-0000:03:00.0");
    assert_string_equal(gpus[0].model, "AMD gfx1100");
    assert_string_equal(gpus[1].model, "AMD vega20");
    assert_contains(gpus[0].problem, "device file /dev/dri/renderD128: No such file");
    assert_contains(gpus[1].problem, "/dev/kfd");
    assert_int_equal(gpus[1].more_files.count, 0);
}

static void integrated_graphics_are_used_only_when_asked_for(void **state)
{
    add_kfd();
    add_kfd_node(1, 0x300, 0, 100306, "0");
    add_intel("0000:00:02.0", "0x4680", "i915", 1);

    AUTO(gpu_survey) amd = kfd_survey(root, &machine);
    AUTO(gpu_survey) no_amd = kfd_survey_discrete(root, &machine);
    AUTO(gpu_survey) intel = drm_survey(root, &machine, true);
    AUTO(gpu_survey) no_intel = drm_survey(root, &machine, false);
    assert_text(addresses_of(&amd.gpus), "0000:03:00.0");
    assert_text(addresses_of(&intel.gpus), "0000:00:02.0");
    assert_string_equal(intel.gpus.items->model, "Intel GPU 4680");
    assert_int_equal(no_amd.gpus.count + no_intel.gpus.count, 0);
    assert_contains(no_amd.problem, "AutoDetect=rsmi");
    assert_contains(no_intel.problem, "AutoDetect=oneapi");
}

static void drm_finds_intels_cards_only(void **state)
{
    add_intel("0000:9a:00.0", "0x0bd5", "i915", 0);
    add_intel("0000:00:02.0", "0xe20b", "xe", 1);
    add_intel("0000:9a:00.1", "0x0bd5", "i915", 2);
    link_to("../0000:9a:00.0", BUS "0000:9a:00.1/physfn");
    add_card("0000:03:00.0", "0x1002", "amdgpu", 3);
    put("drm 1.1.0", "sys/class/drm/version");
    remove_file("dev/dri/renderD129");

    AUTO(gpu_survey) survey = drm_survey(root, &machine, false);
    const struct gpu *gpu = &survey.gpus.items[1];
    assert_text(addresses_of(&survey.gpus), "0000:00:02.0 0000:9a:00.0");
    assert_contains(survey.gpus.items->problem, "/dev/dri/renderD129");
    assert_string_equal(gpu->uuid, "PCI-0000:9a:00.0");
    assert_string_equal(gpu->type, "intel_data_center_gpu_max_1550");
    assert_string_equal(gpu->file, "/dev/dri/renderD128");
    assert_string_equal(gpu->more_files.items->path, "/dev/dri/card0");
    assert_text(bitmap_format(&gpu->cpus), "2-3");
    assert_true(gpu->vendor == GPU_INTEL && !gpu->problem && !survey.problem);
}

static void the_bus_says_where_each_gpu_is_stuck(void **state)
{
    AUTO(gpu_survey) survey = {0};

    add_device("0000:01:00.0", "0x10de", "0x030000", NULL);
    add_device("0000:02:00.0", "0x10de", "0x030200", "nouveau");
    add_nvidia("0000:03:00.0", 5, "");
    pci_add_expected(root, &survey.gpus);
    pci_add_expected(root, &survey.gpus);

    const struct gpu *gpus = survey.gpus.items;
    assert_text(addresses_of(&survey.gpus), "0000:01:00.0 0000:02:00.0 0000:03:00.0");
    assert_contains(gpus[0].problem, "no driver is bound");
    assert_contains(gpus[1].problem, "blacklist nouveau");
    assert_contains(gpus[2].problem, "has not reported it yet");
    assert_string_equal(gpus[2].type, "tesla_t4");
    assert_true(gpus[2].major == NVIDIA_MAJOR && gpus[2].minor == 5);
}

static void the_bus_expects_only_gpus_that_are_the_hosts(void **state)
{
    AUTO(gpu_survey) survey = {0};

    add_device("0000:01:00.0", "0x10de", "0x030200", "vfio-pci");
    add_device("0000:01:00.1", "0x10de", "0x040300", "snd_hda_intel");
    add_device("0000:02:00.0", "0x10de", "0x030200", "pci-stub");
    add_device("0000:03:00.0", "0x10de", "0x030200", NULL);
    put("vfio-pci", BUS "0000:03:00.0/driver_override");
    add_device("0000:04:00.4", "0x10de", "0x030200", "nvidia");
    link_to("../0000:04:00.0", BUS "0000:04:00.4/physfn");
    add_nvidia("0000:05:00.0", 0, "GPU Excluded:\t Yes\n");
    add_device("0000:06:00.0", "0x1a03", "0x030000", "ast");
    add_device("0000:07:00.0", "0x10de", "0x068000", "vfio-pci");
    assert_false(pci_has_nvswitch(root));
    add_device("0000:08:00.0", "0x10de", "0x068000", NULL);
    assert_true(pci_has_nvswitch(root));
    pci_add_expected(root, &survey.gpus);
    assert_text(addresses_of(&survey.gpus), "");
}

static void list_gpu(struct gpu_list *gpus, const char *pci, const char *links)
{
    struct gpu *gpu = vec_push(gpus);

    gpu->pci = str_copy(pci);
    for (const char *count = links; *count; count++)
        *vec_push(&gpu->links) = *count - '0';
}

static void inserting_keeps_links_and_gpus_that_are_not_on_the_bus(void **state)
{
    AUTO(gpu_survey) survey = {0};

    list_gpu(&survey.gpus, "0000:02:00.0", "02");
    list_gpu(&survey.gpus, "0000:04:00.0", "20");
    add_nvidia("0000:01:00.0", 0, "");
    add_nvidia("0000:02:00.0", 1, "");
    add_nvidia("0000:03:00.0", 2, "");
    add_nvidia("0000:05:00.0", 3, "");
    pci_add_expected(root, &survey.gpus);
    assert_text(addresses_of(&survey.gpus),
                "0000:01:00.0 0000:02:00.0 0000:03:00.0 0000:04:00.0 0000:05:00.0");
    assert_text(links_of(&survey.gpus.items[1]), "00020");
    assert_text(links_of(&survey.gpus.items[2]), "");
    assert_text(links_of(&survey.gpus.items[3]), "02000");
}

static void a_lost_gpu_gets_its_address_and_is_not_counted_twice(void **state)
{
    AUTO(gpu_survey) survey = {0};

    list_gpu(&survey.gpus, NULL, "");
    list_gpu(&survey.gpus, "0000:02:00.0", "");
    add_nvidia("0000:01:00.0", 0, "");
    add_nvidia("0000:02:00.0", 1, "");
    pci_add_expected(root, &survey.gpus);
    assert_text(addresses_of(&survey.gpus), "0000:01:00.0 0000:02:00.0");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, make_root, remove_root)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(no_driver_is_normal),
        TEST(procfs_describes_a_gpu),
        TEST(procfs_copes_with_what_is_missing),
        TEST(kfd_describes_a_gpu),
        TEST(kfd_links_are_direct_and_by_pci_order),
        TEST(kfd_partitions_are_gpus_of_one_card),
        TEST(kfd_copes_with_what_is_missing),
        TEST(integrated_graphics_are_used_only_when_asked_for),
        TEST(drm_finds_intels_cards_only),
        TEST(the_bus_says_where_each_gpu_is_stuck),
        TEST(the_bus_expects_only_gpus_that_are_the_hosts),
        TEST(inserting_keeps_links_and_gpus_that_are_not_on_the_bus),
        TEST(a_lost_gpu_gets_its_address_and_is_not_counted_twice),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
