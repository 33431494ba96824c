/* What the merge says when files and hardware differ. */
#include "merge_scene.h"

static const char *problem_of(const struct scene *scene, size_t index)
{
    return scene->inventory.gpus.items[index].problem;
}

static void a_node_with_no_gpus_needs_no_library(void **state)
{
    AUTO(scene) scene = scene_of("", AUTODETECT_NVML);

    scene.found.problem = str_copy("cannot load libnvidia-ml.so.1");
    assert_offers(&scene, "");
    assert_int_equal(scene.inventory.notes.count, 0);
    assert_int_equal(scene.inventory.cpus, 16);
}

static void a_missing_library_or_driver_is_the_reason(void **state)
{
    AUTO(scene) scene = scene_of("gpu:t4:2", AUTODETECT_NVML);

    scene.found.problem = str_copy("the driver is not loaded");
    assert_offers(&scene, "t4@-! t4@-!");
    assert_string_equal(problem_of(&scene, 1), "the driver is not loaded");
    scene_line(&scene, "gpu", "t4", "nvidia0,nvidia1");
    scene_remove_file(&scene, "/dev/nvidia1");
    assert_offers(&scene, "t4@nvidia0? t4@nvidia1?!");
    assert_string_equal(problem_of(&scene, 1),
                        "its device file /dev/nvidia1 does not exist: the driver is not loaded");
}

static void gpus_join_one_by_one_at_boot(void **state)
{
    AUTO(scene) scene = scene_of("gpu:t4:2", AUTODETECT_NVML);

    scene_gpu(&scene, "T4", 0);
    scene_silent_gpu(&scene, "the driver does not know it yet", false);
    assert_offers(&scene, "t4@nvidia0 t4@-!");
    assert_string_equal(problem_of(&scene, 1), "the driver does not know it yet");
    gpu_done(&scene.found.gpus.items[--scene.found.gpus.count]);
    scene_gpu(&scene, "T4", 1);
    assert_offers(&scene, "t4@nvidia0 t4@nvidia1");
}

static void a_type_mismatch_names_what_was_found(void **state)
{
    AUTO(scene) scene = scene_of("gpu:a100:2", AUTODETECT_NVML);

    scene_gpu(&scene, "Tesla T4", 0);
    scene_gpu(&scene, "Tesla T4", 1);
    assert_offers(&scene, "a100@-! a100@-!");
    assert_string_equal(problem_of(&scene, 0),
                        "type mismatch: Gres= expects gpu:a100:2, but what was found is tesla_t4\n"
                        "Write Gres=gpu:tesla_t4:2 at slurm.conf:7.");
    assert_notes(&scene, "/dev/nvidia0, /dev/nvidia1 are left out: no type in Gres= matches");
    assert_int_equal(scene.inventory.notes.count, 1);
}

static void the_two_files_may_disagree_on_the_type(void **state)
{
    AUTO(scene) scene = scene_of("gpu:iris:1", AUTODETECT_OFF);

    scene_line(&scene, "gpu", "orin", "dri/renderD128");
    assert_offers(&scene, "iris@-!");
    assert_contains(problem_of(&scene, 0), "expects gpu:iris:1, but gres.conf gives orin");
}

static void a_node_with_no_line_is_given_one(void **state)
{
    AUTO(scene) scene = scene_of("gpu:t4:2", AUTODETECT_OFF);

    assert_offers(&scene, "t4@-! t4@-!");
    assert_contains(problem_of(&scene, 0), "gres.conf has no line for this node");
    assert_contains(problem_of(&scene, 0), "NodeName=n1 Name=gpu Type=t4 File=/dev/nvidia[0-1]");
    scene_line(&scene, "gpu", "t4", "nvidia0");
    assert_offers(&scene, "t4@nvidia0? t4@-!");
    assert_contains(problem_of(&scene, 1), "gres.conf gives this node only 1");
}

static void fewer_slices_cost_only_the_missing_one(void **state)
{
    AUTO(scene) scene = scene_of("gpu:1g.5gb:4", AUTODETECT_NVML);

    for (int slice = 1; slice <= 3; slice++)
        scene_slice(&scene, "1g.5gb", 0, slice);
    assert_offers(&scene, "1g.5gb@nvidia0 1g.5gb@nvidia0 1g.5gb@nvidia0 1g.5gb@-!");
    assert_contains(problem_of(&scene, 3), "than are configured: 3 for gpu:1g.5gb:4");
    scene_slice(&scene, "2g.10gb", 0, 4);
    scene_merge(&scene);
    assert_notes(&scene, "MIG-4 is left out");
    assert_notes(&scene, "Write Gres=gpu:1g.5gb:3,gpu:nvidia_a100_2g.10gb:1 at");
}

static void gpus_with_no_gres_get_the_line_to_add(void **state)
{
    AUTO(scene) scene = scene_of("", AUTODETECT_OFF);

    scene_line(&scene, "gpu", "t4", "nvidia0,nvidia1");
    scene_remove_file(&scene, "/dev/nvidia1");
    assert_offers(&scene, "");
    assert_text(scene_list(&scene.inventory.left_out), "t4@nvidia0?!");
    assert_notes(&scene, "Add Gres=gpu:t4:2 to NodeName=n1 at slurm.conf:7.");
}

static void each_decision_is_one_line(void **state)
{
    AUTO(scene) scene = scene_of("gpu:t4:2,bw:5", AUTODETECT_NVML);

    scene_gpu(&scene, "T4", 0);
    scene_gpu(&scene, "K80", 1);
    scene_merge(&scene);
    assert_text(
        strv_join(&scene.decisions, "\n"),
        "CPUs=16 Sockets=2 ThreadsPerCore=2 RealMemory=64000\n"
        "GPU 0 is /dev/nvidia0, T4, with type t4: ready\n"
        "GPU 1 is missing: type mismatch: Gres= expects gpu:t4:2, but what was found is k80\n"
        "/dev/nvidia1 is left out: no type in Gres= matches k80\n"
        "5 of bw with type (null), no file: ready");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_node_with_no_gpus_needs_no_library),
        cmocka_unit_test(a_missing_library_or_driver_is_the_reason),
        cmocka_unit_test(gpus_join_one_by_one_at_boot),
        cmocka_unit_test(a_type_mismatch_names_what_was_found),
        cmocka_unit_test(the_two_files_may_disagree_on_the_type),
        cmocka_unit_test(a_node_with_no_line_is_given_one),
        cmocka_unit_test(fewer_slices_cost_only_the_missing_one),
        cmocka_unit_test(gpus_with_no_gres_get_the_line_to_add),
        cmocka_unit_test(each_decision_is_one_line),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
