/* Resources other than GPUs. "As in Slurm" marks what `slurmd -G` of 22.05 prints. */
#include "merge_scene.h"

/* NAME:TYPE:COUNT@FILE for each, and `!` for a problem. */
static char *resources_of(struct scene *scene)
{
    struct buf text = {0};

    scene_merge(scene);
    vec_each (item, &scene->inventory.gres) {
        buf_separate(&text, " ");
        buf_printf(&text, "%s:%s:%" PRId64, item->name, item->type ?: "-", item->count);
        vec_each (file, &item->files)
            buf_printf(&text, "@%s", str_after(file->path, "/dev/"));
        buf_add_str(&text, item->problem ? "!" : "");
    }
    return buf_take(&text);
}

static struct scene three_gpus(const char *gres)
{
    struct scene scene = scene_of(gres, AUTODETECT_OFF);

    scene_line(&scene, "gpu", "a", "g0,g1,g2");
    return scene;
}

static void shares_are_spread_as_in_slurm(void **state)
{
    AUTO(scene) many = three_gpus("gpu:a:3,mps:200,shard:8"), few = three_gpus("gpu:a:3,shard:2");

    assert_text(resources_of(&many),
                "mps:a:66@g0 mps:a:67@g1 mps:a:67@g2 shard:a:2@g0 shard:a:3@g1 shard:a:3@g2");
    assert_text(resources_of(&few), "shard:a:1@g1 shard:a:1@g2");
}

static void lines_place_shares_as_in_slurm(void **state)
{
    AUTO(scene) scene = three_gpus("gpu:a:3,mps:300,shard:8");

    scene_line(&scene, "mps", NULL, "g0")->count = 100;
    scene_line(&scene, "mps", NULL, "g2")->count = 200;
    scene_line(&scene, "shard", NULL, "g0,g1")->count = 8;
    assert_text(resources_of(&scene), "mps:a:100@g0 mps:a:200@g2 shard:a:4@g0 shard:a:4@g1");
    assert_int_equal(scene.inventory.notes.count, 0);
}

static void typed_shares_go_to_gpus_of_the_type(void **state)
{
    AUTO(scene) scene = three_gpus("gpu:a:2,gpu:b:1,shard:a:4,shard:b:6,shard:c:1");

    scene_line(&scene, "gpu", "b", "g3");
    assert_text(resources_of(&scene), "shard:a:2@g0 shard:a:2@g1 shard:b:6@g3 shard:c:1!");
}

static void a_missing_gpu_keeps_its_shares(void **state)
{
    AUTO(scene) scene = three_gpus("gpu:a:4,shard:8");

    scene_remove_file(&scene, "/dev/g1");
    assert_text(resources_of(&scene), "shard:a:2@g0 shard:a:2@g1! shard:a:2@g2 shard:a:2!");
}

static void shares_of_an_unknown_file_are_noted(void **state)
{
    AUTO(scene) scene = three_gpus("gpu:a:1,mps:100");

    scene_line(&scene, "mps", NULL, "g9")->count = 100;
    assert_text(resources_of(&scene), "mps:a:100@g0");
    assert_notes(&scene, "gres.conf:2: /dev/g9 is not the file of a GPU");
}

static void gres_decides_the_count_as_in_slurm(void **state)
{
    AUTO(scene) less = scene_of("bw:5,nic:2", AUTODETECT_OFF);
    AUTO(scene) more = scene_of("bw:10", AUTODETECT_OFF);

    scene_line(&less, "bw", NULL, NULL)->count = 10;
    assert_text(resources_of(&less), "bw:-:5 nic:-:2");
    assert_notes(&less, "gres.conf:1: 5 of bw:10 are left out");
    scene_line(&more, "bw", NULL, NULL)->count = 4;
    assert_text(resources_of(&more), "bw:-:4 bw:-:6");
}

static void each_device_is_an_item(void **state)
{
    AUTO(scene) scene = scene_of("nic:ib:3,fpga:1", AUTODETECT_OFF);

    scene.setup.node.gres.items[1].no_consume = true;
    scene_line(&scene, "nic", "IB", "ib0,ib1");
    scene_line(&scene, "fpga", NULL, "ctl,dma")->multiple_files = true;
    scene_remove_file(&scene, "/dev/ib1");
    assert_text(resources_of(&scene), "nic:ib:1@ib0 nic:ib:1@ib1! nic:ib:1! fpga:-:1@ctl@dma");
    assert_int_equal(scene.inventory.gres.items[0].files.items[0].major, 240);
    assert_true(scene.inventory.gres.items[3].no_consume);
}

static void a_node_that_no_file_names_offers_its_lines(void **state)
{
    AUTO(scene) scene = three_gpus(NULL);

    scene_line(&scene, "bw", "lustre", NULL)->count = 1LL << 32;
    scene_line(&scene, "shard", NULL, NULL)->count = 3;
    assert_text(resources_of(&scene),
                "bw:lustre:4294967296 shard:a:1@g0 shard:a:1@g1 shard:a:1@g2");
    assert_int_equal(scene.inventory.notes.count, 0);
}

static void only_files_that_exist_are_listed(void **state)
{
    AUTO(scene) scene = scene_of("", AUTODETECT_OFF);

    scene_line(&scene, "nic", NULL, "null,no-such-file,null,.");

    AUTO(device_files) files = merge_examine_files(&scene.setup);
    assert_int_equal(files.count, 2);
    assert_int_equal(files.items[0].major, 1);
    assert_int_equal(files.items[0].minor, 3);
    assert_int_equal(files.items[1].major, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shares_are_spread_as_in_slurm),
        cmocka_unit_test(lines_place_shares_as_in_slurm),
        cmocka_unit_test(typed_shares_go_to_gpus_of_the_type),
        cmocka_unit_test(a_missing_gpu_keeps_its_shares),
        cmocka_unit_test(shares_of_an_unknown_file_are_noted),
        cmocka_unit_test(gres_decides_the_count_as_in_slurm),
        cmocka_unit_test(each_device_is_an_item),
        cmocka_unit_test(a_node_that_no_file_names_offers_its_lines),
        cmocka_unit_test(only_files_that_exist_are_listed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
