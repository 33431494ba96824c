/* Which GPUs a node offers. "As in Slurm" marks what `slurmd -G` of 22.05 prints for such files. */
#include "merge_scene.h"

#define V100S "Tesla V100S-PCIE-32GB"

static void add_simulated(struct scene *scene, int count)
{
    for (int i = 0; i < count; i++)
        *vec_push(&scene->found.gpus) = (struct gpu){
            .uuid = str_format("SIMULATED-%d", i),
            .type = str_copy("simulated"),
            .vendor = GPU_SIMULATED,
        };
}

static void a_node_that_no_file_names_offers_everything(void **state)
{
    AUTO(scene) scene = scene_of(NULL, AUTODETECT_FULL);

    scene_gpu(&scene, "Tesla K80", 1);
    scene_gpu(&scene, "Tesla T4", 0);
    scene_line(&scene, "gpu", "ve", "veslot0");
    assert_offers(&scene, "tesla_k80@nvidia1 tesla_t4@nvidia0 ve@veslot0?");
    assert_int_equal(scene.inventory.notes.count, 0);
}

static void a_type_is_part_of_the_model_or_is_the_architecture(void **state)
{
    static const struct {
        const char *gres, *expected;
    } cases[] = {
        {"gpu:tesla:1", "tesla@nvidia0"},
        {"gpu:K80:1", "K80@nvidia0"},
        {"gpu:kepler:1", "kepler@nvidia0"},
        {"gpu:1", "-@nvidia0"},
        {"gpu:kep:1", "kep@-!"},
    };

    each_row (row, cases) {
        AUTO(scene) scene = scene_of(row->gres, AUTODETECT_NVML);

        scene_gpu(&scene, "Tesla K80", 0)->architecture = str_copy("kepler");
        assert_offers(&scene, row->expected);
    }
}

static void a_renamed_type_is_the_same_gpu(void **state)
{
    static const char *const types[] = {"tesla", "v100s-pcie-32gb"};

    each_row (type, types) {
        AUTO_FREE char *gres = str_format("gpu:%s:1", *type);
        AUTO(scene) scene = scene_of(gres, AUTODETECT_NVML);

        scene_gpu(&scene, V100S, 0);
        scene_line(&scene, "gpu", *type, "nvidia0");

        const struct gpu *gpu = scene_merge(&scene)->gpus.items;
        assert_string_equal(gpu->type, *type);
        assert_string_equal(gpu->uuid, "GPU-0");
        assert_string_equal(gpu->model, V100S);
        assert_int_equal(scene.inventory.notes.count, 0);
    }
}

static void the_longer_type_matches_first(void **state)
{
    AUTO(scene) scene = scene_of("gpu:2080:1,gpu:2080_ti:1", AUTODETECT_NVML);

    scene_gpu(&scene, "RTX 2080 Ti", 0);
    scene_gpu(&scene, "RTX 2080", 1);
    assert_offers(&scene, "2080_ti@nvidia0 2080@nvidia1");
}

static void a_line_gives_its_gpu_a_nickname(void **state)
{
    AUTO(scene) scene = scene_of("gpu:tesla:1,gpu:big:1", AUTODETECT_NVML);

    scene_gpu(&scene, V100S, 0);
    scene_gpu(&scene, V100S, 1);
    scene_line(&scene, "gpu", "big", "nvidia0");
    assert_offers(&scene, "big@nvidia0 tesla@nvidia1");
    assert_notes(&scene, "gres.conf:1: Type=big is kept, but does not describe the " V100S);
}

static void the_lowest_files_stay_and_keep_pci_order(void **state)
{
    AUTO(scene) scene = scene_of("gpu:t4:2,mps:200", AUTODETECT_NVML);

    scene_gpu(&scene, "T4", 10);
    scene_gpu(&scene, "T4", 2);
    scene_gpu(&scene, "T4", 0);
    assert_offers(&scene, "t4@nvidia2 t4@nvidia0");
    assert_text(scene_list(&scene.inventory.left_out), "t4@nvidia10!");
    assert_notes(&scene, "/dev/nvidia10 is left out: Gres= asks for only gpu:t4:2\n"
                         "To offer all, write Gres=gpu:t4:3,mps:200 at slurm.conf:7.");
}

static void the_first_lines_stay_as_in_slurm(void **state)
{
    AUTO(scene) scene = scene_of("gpu:2", AUTODETECT_OFF);

    scene_line(&scene, "gpu", NULL, "nvidia3");
    scene_line(&scene, "gpu", NULL, "nvidia1");
    scene_line(&scene, "gpu", NULL, "nvidia0");
    assert_offers(&scene, "-@nvidia1? -@nvidia3?");
    assert_text(scene_list(&scene.inventory.left_out), "-@nvidia0?!");
}

static void a_gpu_that_a_line_names_beats_one_that_is_only_detected(void **state)
{
    AUTO(scene) scene = scene_of("gpu:t4:2", AUTODETECT_NVML);

    for (int minor = 0; minor < 3; minor++)
        scene_gpu(&scene, "T4", minor);
    scene_line(&scene, "gpu", NULL, "nvidia2");
    assert_offers(&scene, "t4@nvidia0 t4@nvidia2");
}

static void a_faulty_gpu_is_not_swapped_for_a_spare(void **state)
{
    AUTO(scene) scene = scene_of("gpu:t4:2", AUTODETECT_NVML);

    for (int minor = 0; minor < 3; minor++)
        scene_gpu(&scene, "T4", minor);
    scene.found.gpus.items[1].problem = str_copy("it is lost");
    scene.found.gpus.items[1].failed = true;
    assert_offers(&scene, "t4@nvidia0 t4@nvidia1!");

    const struct gpu *lost = &scene.inventory.gpus.items[1];
    assert_true(lost->failed);
    assert_string_equal(lost->uuid, "GPU-1");
    assert_string_equal(lost->problem, "it is lost");
}

static void a_failed_gpu_of_no_known_type_keeps_its_place(void **state)
{
    AUTO(scene) scene = scene_of("gpu:t4:2", AUTODETECT_NVML);

    scene_silent_gpu(&scene, "it is lost", true);
    scene_gpu(&scene, "T4", 1);
    scene_gpu(&scene, "T4", 2);
    assert_offers(&scene, "t4@-! t4@nvidia1");
}

static void a_failed_gpu_among_two_kinds_fills_the_gap(void **state)
{
    AUTO(scene) scene = scene_of("gpu:k80:1,gpu:t4:2", AUTODETECT_NVML);

    scene_silent_gpu(&scene, "it is lost", true);
    scene_gpu(&scene, "K80", 1);
    scene_gpu(&scene, "T4", 2);
    assert_offers(&scene, "t4@-! k80@nvidia1 t4@nvidia2");
}

static void a_card_that_no_driver_takes_displaces_nothing(void **state)
{
    AUTO(scene) scene = scene_of("gpu:1", AUTODETECT_NVML);

    scene_silent_gpu(&scene, "no driver", false);
    scene_gpu(&scene, "T4", 0);
    assert_offers(&scene, "-@nvidia0");
}

static void the_file_of_a_lost_gpu_does_not_bring_it_back(void **state)
{
    AUTO(scene) scene = scene_of("gpu:t4:3", AUTODETECT_NVML);

    scene_gpu(&scene, "T4", 0);
    scene_silent_gpu(&scene, "it is lost", true);
    scene_gpu(&scene, "T4", 2);
    scene_line(&scene, "gpu", "t4", "nvidia0,nvidia1,nvidia2");
    assert_offers(&scene, "t4@nvidia0 t4@nvidia1! t4@nvidia2");
    assert_int_equal(scene.inventory.left_out.count, 0);
}

static void a_file_that_detection_does_not_report_is_kept(void **state)
{
    AUTO(scene) scene = scene_of("gpu:t4:3", AUTODETECT_NVML);

    scene_gpu(&scene, "T4", 0);
    scene_gpu(&scene, "T4", 2);
    scene_line(&scene, "gpu", "t4", "nvidia0,nvidia1,nvidia2");
    assert_offers(&scene, "t4@nvidia0 t4@nvidia1? t4@nvidia2");

    const struct gpu *gpu = &scene.inventory.gpus.items[1];
    assert_int_equal(gpu->vendor, GPU_NVIDIA);
    assert_int_equal(gpu->major, NVIDIA_MAJOR);
    assert_int_equal(gpu->minor, 1);
}

static void with_no_library_the_file_decides(void **state)
{
    AUTO(scene) scene = scene_of("gpu:2", AUTODETECT_NVML);

    scene.found.problem = str_copy("no library");
    scene_silent_gpu(&scene, "only on the bus", false);
    scene_silent_gpu(&scene, "only on the bus", false);
    scene_line(&scene, "gpu", NULL, "nvidia0,nvidia1");
    scene_remove_file(&scene, "/dev/nvidia1");
    assert_offers(&scene, "-@nvidia0? -@nvidia1!");
}

static void another_name_for_a_file_is_the_same_gpu(void **state)
{
    AUTO(scene) scene = scene_of("gpu:1", AUTODETECT_NVML);

    scene_gpu(&scene, "T4", 3);
    scene_line(&scene, "gpu", NULL, "by-path/card");
    scene.existing.items[0].major = NVIDIA_MAJOR;
    scene.existing.items[0].minor = 3;
    assert_offers(&scene, "-@nvidia3");
    assert_int_equal(scene.inventory.left_out.count, 0);
}

static void a_file_named_twice_counts_once(void **state)
{
    AUTO(scene) scene = scene_of("gpu:2", AUTODETECT_OFF);

    scene_line(&scene, "gpu", NULL, "nvidia0");
    scene_line(&scene, "gpu", NULL, "nvidia0");
    assert_offers(&scene, "-@nvidia0? -@-!");
    assert_notes(&scene, "gres.conf:2: /dev/nvidia0 is named twice");
}

static void multiple_files_are_one_gpu(void **state)
{
    AUTO(scene) scene = scene_of("gpu:2", AUTODETECT_OFF);

    scene_line(&scene, "gpu", NULL, "nvidia0,cap1")->multiple_files = true;
    scene_line(&scene, "gpu", NULL, "nvidia0,cap2")->multiple_files = true;
    scene_remove_file(&scene, "/dev/cap2");
    assert_offers(&scene, "-@nvidia0? -@nvidia0?!");
    assert_string_equal(scene.inventory.gpus.items[0].more_files.items[0].path, "/dev/cap1");
    assert_contains(scene.inventory.gpus.items[1].problem, "/dev/cap2 does not exist");
}

static void multiple_files_tell_one_slice(void **state)
{
    AUTO(scene) scene = scene_of("gpu:1g.5gb:1", AUTODETECT_NVML);

    scene_slice(&scene, "1g.5gb", 0, 1);
    scene_slice(&scene, "1g.5gb", 0, 2);
    scene_line(&scene, "gpu", "1g.5gb", "nvidia0,cap2")->multiple_files = true;
    assert_offers(&scene, "1g.5gb@nvidia0");
    assert_string_equal(scene.inventory.gpus.items[0].uuid, "MIG-2");
}

static void a_model_means_a_whole_gpu_before_a_slice(void **state)
{
    AUTO(scene) scene = scene_of("gpu:nvidia_a100:1,gpu:1g.5gb:1", AUTODETECT_NVML);

    scene_slice(&scene, "1g.5gb", 0, 1);
    scene_slice(&scene, "1g.5gb", 0, 2);
    scene_gpu(&scene, "NVIDIA A100", 1);
    assert_offers(&scene, "1g.5gb@nvidia0 nvidia_a100@nvidia1");
}

static void gpus_with_no_file_are_only_counted(void **state)
{
    AUTO(scene) scene = scene_of("gpu:p100:2", AUTODETECT_OFF);

    scene_line(&scene, "gpu", NULL, NULL)->count = 2;
    assert_offers(&scene, "p100@-? p100@-?");
    assert_string_equal(scene.inventory.gpus.items[0].uuid, "COUNTED-0");
    assert_string_equal(scene.inventory.gpus.items[1].uuid, "COUNTED-1");
}

static void with_detection_only_count_only_makes_up_gpus(void **state)
{
    AUTO(scene) scene = scene_of("gpu:1", AUTODETECT_NVML);
    struct gres_line *line = scene_line(&scene, "gpu", NULL, NULL);

    assert_offers(&scene, "-@-!");
    strv_add(&line->flags, "countonly");
    assert_offers(&scene, "-@-?");
}

static void simulated_gpus_come_on_top_unless_gres_asks_for_them(void **state)
{
    static const struct {
        const char *gres, *expected;
    } cases[] = {
        {"", "simulated@- simulated@-"},
        {"gpu:t4:2", "t4@nvidia0 t4@-! simulated@- simulated@-"},
        {"gpu:1", "-@nvidia0 simulated@- simulated@-"},
        {"gpu:3", "-@nvidia0 -@- -@-"},
        {"gpu:simulated:1", "simulated@-"},
    };

    each_row (row, cases) {
        AUTO(scene) scene = scene_of(row->gres, AUTODETECT_FULL);

        scene_gpu(&scene, "T4", 0);
        add_simulated(&scene, 2);
        assert_offers(&scene, row->expected);
    }
}

static void an_absurd_count_is_bounded(void **state)
{
    AUTO(scene) scene = scene_of("gpu:4294967296", AUTODETECT_NVML);

    assert_int_equal(scene_merge(&scene)->gpus.count, 1024);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_node_that_no_file_names_offers_everything),
        cmocka_unit_test(a_type_is_part_of_the_model_or_is_the_architecture),
        cmocka_unit_test(a_renamed_type_is_the_same_gpu),
        cmocka_unit_test(the_longer_type_matches_first),
        cmocka_unit_test(a_line_gives_its_gpu_a_nickname),
        cmocka_unit_test(the_lowest_files_stay_and_keep_pci_order),
        cmocka_unit_test(the_first_lines_stay_as_in_slurm),
        cmocka_unit_test(a_gpu_that_a_line_names_beats_one_that_is_only_detected),
        cmocka_unit_test(a_faulty_gpu_is_not_swapped_for_a_spare),
        cmocka_unit_test(a_failed_gpu_of_no_known_type_keeps_its_place),
        cmocka_unit_test(a_failed_gpu_among_two_kinds_fills_the_gap),
        cmocka_unit_test(a_card_that_no_driver_takes_displaces_nothing),
        cmocka_unit_test(the_file_of_a_lost_gpu_does_not_bring_it_back),
        cmocka_unit_test(a_file_that_detection_does_not_report_is_kept),
        cmocka_unit_test(with_no_library_the_file_decides),
        cmocka_unit_test(another_name_for_a_file_is_the_same_gpu),
        cmocka_unit_test(a_file_named_twice_counts_once),
        cmocka_unit_test(multiple_files_are_one_gpu),
        cmocka_unit_test(multiple_files_tell_one_slice),
        cmocka_unit_test(a_model_means_a_whole_gpu_before_a_slice),
        cmocka_unit_test(gpus_with_no_file_are_only_counted),
        cmocka_unit_test(with_detection_only_count_only_makes_up_gpus),
        cmocka_unit_test(simulated_gpus_come_on_top_unless_gres_asks_for_them),
        cmocka_unit_test(an_absurd_count_is_bounded),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
