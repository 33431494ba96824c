/* CPUs, memory, and what a GPU is near to. */
#include "merge_scene.h"

static void configure(struct scene *scene, const int64_t shape[4])
{
    struct node_config *node = &scene->setup.node;

    node->cpus = shape[0];
    node->sockets = shape[1];
    node->cores_per_socket = shape[2];
    node->threads_per_core = shape[3];
}

static void the_shape_is_the_configured_one_if_the_machine_has_it(void **state)
{
    static const struct {
        int64_t shape[4]; /* CPUs, Sockets, CoresPerSocket, ThreadsPerCore */
        bool overrides;
        const char *expected; /* CPUs, sockets and CPUs per core */
        const char *note;
    } cases[] = {
        {{0}, false, "16 2 2"},
        {{8}, false, "8 2 2"},
        {{5}, false, "5 1 1"},
        {{0, 1, 4, 2}, false, "8 1 2"},
        {{8, 2, 4, 2}, false, "8 2 1"},
        {{64, 2, 16, 2}, true, "64 2 2"},
        {{64, 2, 16, 2}, false, "16 2 2", "is given 64 CPUs, but has 16"},
        {{16, 4, 2, 2},
         false,
         "16 2 2",
         "Write CPUs=16 Sockets=2 CoresPerSocket=4 ThreadsPerCore=2"},
    };

    each_row (row, cases) {
        AUTO(scene) scene = scene_of("", AUTODETECT_OFF);

        configure(&scene, row->shape);
        scene.setup.settings.config_overrides = row->overrides;

        const struct inventory *inventory = scene_merge(&scene);
        assert_text(str_format("%" PRId64 " %" PRId64 " %" PRId64, inventory->cpus,
                               inventory->sockets, inventory->cpus_per_core),
                    row->expected);
        assert_int_equal(inventory->notes.count, row->note != NULL);
        assert_notes(&scene, row->note ?: "");
    }
}

static void too_much_memory_gives_both_numbers_and_a_safe_one(void **state)
{
    AUTO(scene) scene = scene_of("", AUTODETECT_OFF);

    scene.setup.node.mem_mib = 60000;
    assert_int_equal(scene_merge(&scene)->mem_mib, 60000);
    scene.setup.node.mem_mib = 65536;
    assert_int_equal(scene_merge(&scene)->mem_mib, 64000);
    assert_notes(&scene, "RealMemory=65536 is more than the 64000 MiB");
    assert_notes(&scene, "RealMemory=63300 is safe");
    scene.setup.settings.config_overrides = true;
    assert_int_equal(scene_merge(&scene)->mem_mib, 65536);
}

static void cores_are_a_preference_however_they_are_written(void **state)
{
    static const struct {
        const char *cores;
        bool as_cpus;
        int64_t shape[4];
        const char *cpus, *note;
    } cases[] = {
        {NULL, false, {0}, "8-15"},
        {NULL, false, {8, 2, 4, 2}, "4-7"},
        {"0-3", false, {0}, "0-7"},
        {"1", false, {0}, "2-3"},
        {"0-3,8-11", false, {0}, "0-7", "Write Cores=0-3."},
        {"12-13", true, {0}, "8-11", "CPUs=12-13 is taken as the kernel's thread numbers"},
        {"0-15,32-47", false, {64, 2, 16, 2}, "0-31", "Write Cores=0-15."},
        {"40-50", false, {0}, "8-15", "Cores=40-50 is ignored"},
        {"x", false, {0}, "8-15", "Cores=x is ignored"},
    };

    each_row (row, cases) {
        AUTO(scene) scene = scene_of("gpu:1", AUTODETECT_NVML);
        struct gres_line *line = scene_line(&scene, "gpu", NULL, "nvidia0");

        configure(&scene, row->shape);
        scene.setup.settings.config_overrides = true;
        line->cores = str_copy(row->cores);
        line->cores_are_cpus = row->as_cpus;
        bitmap_parse(&scene_gpu(&scene, "T4", 0)->cpus, "8-15");
        assert_offers(&scene, "-@nvidia0");
        assert_text(bitmap_format(&scene.inventory.gpus.items[0].cpus), row->cpus);
        assert_int_equal(scene.inventory.notes.count, row->note != NULL);
        assert_notes(&scene, row->note ?: "");
    }
}

static void cores_that_the_machine_lacks_are_not_thread_numbers(void **state)
{
    AUTO(scene) scene = scene_of("gpu:1", AUTODETECT_NVML);

    configure(&scene, (int64_t[]){32, 2, 8, 2});
    scene_line(&scene, "gpu", NULL, "nvidia0")->cores = str_copy("8-11");
    bitmap_parse(&scene_gpu(&scene, "T4", 0)->cpus, "8-15");
    assert_text(bitmap_format(&scene_merge(&scene)->gpus.items[0].cpus), "8-15");
    assert_int_equal(scene.inventory.notes.count, 1);
    assert_notes(&scene, "is given 32 CPUs");
}

static void assert_links(const struct gpu *gpu, int64_t first, int64_t second)
{
    assert_int_equal(gpu->links.count, 2);
    assert_int_equal(gpu->links.items[0], first);
    assert_int_equal(gpu->links.items[1], second);
}

static void links_skip_the_gpus_that_are_left_out(void **state)
{
    AUTO(scene) scene = scene_of("gpu:2", AUTODETECT_NVML);

    scene_gpu(&scene, "V100", 0);
    scene_gpu(&scene, "V100", 2);

    struct gpu *last = scene_gpu(&scene, "V100", 1);
    *vec_push(&last->links) = 2;
    *vec_push(&last->links) = 1;
    *vec_push(&last->links) = 0;
    assert_links(&scene_merge(&scene)->gpus.items[1], 2, 0);
}

static void links_may_come_from_the_file(void **state)
{
    AUTO(scene) scene = scene_of("gpu:2", AUTODETECT_OFF);

    scene_line(&scene, "gpu", NULL, "nvidia0")->links = str_copy("-1,4");
    scene_line(&scene, "gpu", NULL, "nvidia1")->links = str_copy("4");
    assert_links(&scene_merge(&scene)->gpus.items[0], 0, 4);
    assert_links(&scene.inventory.gpus.items[1], 4, 0);
}

static void variables_follow_the_flags_or_else_the_vendor(void **state)
{
    static const struct {
        enum gpu_vendor vendor;
        const char *flags, *variables;
    } cases[] = {
        {GPU_NVIDIA, "", "0"},
        {GPU_SIMULATED, "", "0"},
        {GPU_AMD, "", "1"},
        {GPU_INTEL, "", "2"},
        {GPU_UNKNOWN_VENDOR, "", "0-3"},
        {GPU_NVIDIA, "amd_gpu_env,opencl_env", "1,3"},
        {GPU_NVIDIA, "no_gpu_env", ""},
    };

    each_row (row, cases) {
        AUTO(scene) scene = scene_of("gpu:2", AUTODETECT_FULL);

        scene_gpu(&scene, "X", 0)->vendor = row->vendor;
        scene_gpu(&scene, "X", 1)->vendor = row->vendor;
        strv_split(&scene_line(&scene, "gpu", NULL, "nvidia0")->flags, row->flags, ",");
        scene_line(&scene, "gpu", NULL, "nvidia1");
        assert_int_equal(scene_merge(&scene)->gpus.count, 2);
        vec_each (gpu, &scene.inventory.gpus)
            assert_text(bitmap_format(&gpu->variables), row->variables);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_shape_is_the_configured_one_if_the_machine_has_it),
        cmocka_unit_test(too_much_memory_gives_both_numbers_and_a_safe_one),
        cmocka_unit_test(cores_are_a_preference_however_they_are_written),
        cmocka_unit_test(cores_that_the_machine_lacks_are_not_thread_numbers),
        cmocka_unit_test(links_skip_the_gpus_that_are_left_out),
        cmocka_unit_test(links_may_come_from_the_file),
        cmocka_unit_test(variables_follow_the_flags_or_else_the_vendor),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
