/* Which GPUs a job gets, whole or in part. */
#include "unit.h"

#include "base/str.h"
#include "sched/explain.h"

struct bench {
    struct inventory inventory;
    struct gres_specs max_gres;
    bool exclusive;
    struct pool free;
    struct grants grants;
};

static void bench_done(struct bench *bench)
{
    inventory_done(&bench->inventory);
    gres_specs_done(&bench->max_gres);
    pool_done(&bench->free);
    grants_done(&bench->grants);
}

/* 32 CPUs. The first half of the GPUs is near the first half of them. */
static struct bench bench_of(int gpus)
{
    struct bench bench = {{32, 2, 1, 1000}};

    for (int index = 0; index < gpus; index++) {
        struct gpu *gpu = vec_push(&bench.inventory.gpus);

        *gpu = (struct gpu){str_format("GPU-%d", index), .type = str_copy("t4"), .mem_mib = 16384};
        bitmap_parse(&gpu->cpus, index < gpus / 2 ? "0-15" : "16-31");
    }
    bench.free = pool_of_inventory(&bench.inventory, false);
    return bench;
}

static struct gpu *gpu_at(struct bench *bench, int index)
{
    return &bench->inventory.gpus.items[index];
}

/* The links of tests/fakes/nvml/samples/v100-x8-nvlink.txt. */
static struct bench cube_mesh(void)
{
    static const char *const far_ends[] = {"123344", "022355", "011336", "001227",
                                           "005677", "114667", "245577", "344566"};
    struct bench bench = bench_of(8);

    for (int index = 0; index < 8; index++) {
        struct ints *links = &gpu_at(&bench, index)->links;

        while (links->count < 8)
            vec_push(links);
        for (const char *end = far_ends[index]; *end; end++)
            links->items[*end - '0']++;
    }
    return bench;
}

static void offer_shares(struct bench *bench, const char *name, int gpu, int64_t count)
{
    *vec_push(&bench->inventory.gres) = (struct gres_item){str_copy(name), NULL, count, .gpu = gpu};
}

/* The indexes of the GPUs that it gets, or why it gets none. With `claim` it takes what there is.
 */
static char *place(struct bench *bench, struct demand demand, bool claim)
{
    struct site site = {&bench->inventory, .every_gpu = bench->exclusive, &bench->max_gres};
    AUTO(shape) shape = {0};
    AUTO(error) err = {0};

    if (shape_init(&shape, &demand, &err) < 0)
        return str_copy(strchr(err.text, '\n') + 1);

    struct need need = need_of(&shape, &demand, (struct portion){1, shape.job_gpus});
    struct shortfall lack = place_check(&site, &bench->free, &need);
    if (lack.resource && !claim)
        return lack.by_limit ? str_format("over %s", lack.gres) : explain_shortfall(&lack, "it");

    AUTO(pool) taken = place_take(&site, &bench->free, &need);
    struct grant *grant = vec_push(&bench->grants);
    *grant = pool_to_grant(&taken, &bench->inventory, "n1");

    AUTO(bitmap) gpus = grant_gpu_indexes(grant, &bench->inventory.gpus);
    return bitmap_format(&gpus);
}

static char *ask(struct bench *bench, const char *gres)
{
    return place(bench, (struct demand){.gres = (char *)gres}, false);
}

static void release(struct bench *bench, size_t job)
{
    pool_add_grant(&bench->free, &bench->grants.items[job], &bench->inventory);
}

static const struct share *share_of(const struct bench *bench, size_t job)
{
    return grant_share(&bench->grants.items[job]);
}

static void pairs_are_doubly_linked_to_the_last(void **state)
{
    AUTO(bench) bench = cube_mesh();

    assert_text(ask(&bench, "gpu:2"), "0,3");
    assert_text(ask(&bench, "gpu:2"), "1-2");
    assert_text(ask(&bench, "gpu:2"), "4,7");
    assert_text(ask(&bench, "gpu:2"), "5-6");
}

static void small_jobs_leave_a_fully_linked_four(void **state)
{
    AUTO(bench) idle = cube_mesh(), busy = cube_mesh();

    assert_text(ask(&idle, "gpu:4"), "0-3");
    assert_text(ask(&busy, "gpu:1"), "0");
    assert_text(ask(&busy, "gpu:2"), "2-3");
    assert_text(ask(&busy, "gpumem:1G"), "1");
    assert_text(ask(&busy, "gpu:4"), "4-7");
}

static void whatever_is_taken_a_pair_is_the_best_linked_that_is_left(void **state)
{
    for (int taken = 0; taken < 256; taken++) {
        AUTO(bench) bench = cube_mesh();
        AUTO(bitmap) got = {0};
        int64_t most = -1;

        for (int index = 0; index < 8; index++)
            pool_add_parts(&bench.free, index, taken >> index & 1 ? -GPU_PARTS : 0);
        bitmap_each (a, &bench.free.gpus)
            bitmap_each (b, &bench.free.gpus)
                most = a == b ? most : MAX(most, gpu_at(&bench, a)->links.items[b]);

        AUTO_FREE char *text = ask(&bench, "gpu:2");
        assert_int_equal(bitmap_parse(&got, text), most >= 0);
        if (most >= 0) {
            int first = bitmap_next(&got, 0);

            assert_int_equal(gpu_at(&bench, first)->links.items[bitmap_next(&got, first + 1)],
                             most);
        }
    }
}

static void without_links_the_bus_decides_and_then_the_socket(void **state)
{
    AUTO(bench) bench = bench_of(8);

    for (int index = 0; index < 4; index++)
        strv_split(&gpu_at(&bench, index)->bridges, index % 2 ? "root b" : "root a", " ");
    assert_text(ask(&bench, "gpu:2"), "0,2");
    assert_text(ask(&bench, "gpu:3"), "4-6");
    assert_text(ask(&bench, "gpu:1"), "7");
}

static void a_switch_links_all_that_are_on_it(void **state)
{
    AUTO(bench) bench = bench_of(8);

    for (int index = 0; index < 8; index++)
        gpu_at(&bench, index)->switch_links = index == 1 ? 0 : 18;
    assert_text(ask(&bench, "gpu:5"), "0,4-7");
}

static void a_large_node_is_searched_around_each_gpu(void **state)
{
    AUTO(bench) bench = bench_of(72);

    for (int index = 40; index < 48; index++)
        gpu_at(&bench, index)->switch_links = 18;
    assert_text(ask(&bench, "gpu:8"), "40-47");
    assert_text(ask(&bench, "gpu:63"), "0-39,48-70");
}

static void types_and_outsiders_come_before_links(void **state)
{
    AUTO(bench) bench = cube_mesh();

    str_set(&gpu_at(&bench, 6)->type, "v100");
    vec_push(&gpu_at(&bench, 5)->outsiders);
    assert_text(ask(&bench, "gpu:v100:1,gpu:1"), "6-7");
}

static void a_gpu_with_free_cpus_near_it_is_preferred(void **state)
{
    AUTO(bench) bench = bench_of(4), strict = bench_of(4);
    struct demand wide = {.gres = "gpu:1", .cpus_per_task = 12};

    assert_text(place(&bench, wide, false), "0");
    assert_text(place(&bench, wide, false), "2");
    assert_text(
        place(&strict,
              (struct demand){.gres = "gpu:2", .cpus_per_task = 32, .enforce_binding = true},
              false),
        "0,2");
}

static void shares_are_packed_and_add_up_again(void **state)
{
    AUTO(bench) bench = bench_of(2);

    assert_text(ask(&bench, "gpumem:6G"), "0");
    assert_text(ask(&bench, "gpumem:6G"), "0");
    assert_int_equal(share_of(&bench, 0)->mem_mib, 6144);
    assert_text(ask(&bench, "gpu:2"), "asks for 2 GPUs, but it has 1");
    assert_text(ask(&bench, "gpu:1"), "1");
    assert_text(ask(&bench, "gpumem:6G"),
                "asks for 6144 MiB of one GPU, but it has 4096 MiB on one at most");
    assert_text(ask(&bench, "gpumem:4096"), "0");
    release(&bench, 0);
    release(&bench, 1);
    assert_text(ask(&bench, "gpu:1"), "asks for 1 GPU, but it has none");
    release(&bench, 3);
    assert_text(ask(&bench, "gpu:1"), "0");
}

static void a_share_takes_the_tightest_room(void **state)
{
    AUTO(bench) bench = bench_of(3);

    gpu_at(&bench, 0)->mem_mib = 81559;
    assert_text(ask(&bench, "gpumem:9G"), "1");
    assert_text(ask(&bench, "gpumem:12G"), "2");
    assert_text(ask(&bench, "gpumem:3G"), "2");
    assert_text(ask(&bench, "gpumem:20G"), "0");
    assert_text(ask(&bench, "gpumem:61079M"), "0");
    assert_text(ask(&bench, "gpumem:a100:1G"),
                "asks for 1024 MiB of one GPU of type a100, but it has none");
}

static void every_kind_of_share_counts_against_the_same_gpu(void **state)
{
    AUTO(bench) bench = bench_of(2);

    offer_shares(&bench, "shard", 1, 3);
    offer_shares(&bench, "mps", 1, 100);
    assert_text(ask(&bench, "shard:4"), "asks for 4 shard of one GPU, but it has 3 on one at most");
    for (int job = 0; job < 3; job++)
        assert_text(ask(&bench, "shard"), "1");
    assert_int_equal(share_of(&bench, 0)->mem_mib, 5461);
    assert_text(ask(&bench, "mps:1"), "asks for 1 mps of one GPU, but it has none");
    release(&bench, 0);
    assert_text(ask(&bench, "mps:25"), "1");
    assert_int_equal(share_of(&bench, 3)->mem_mib, 4096);
    assert_text(ask(&bench, "gpumem:1G"), "1");
    assert_text(ask(&bench, "gpumem:1G"), "0");
}

static void beside_gpus_gpumem_is_the_least_that_each_has(void **state)
{
    AUTO(bench) bench = bench_of(4);
    struct demand demand = {.gres = "gpumem:20G", .gpus = "2"};

    gpu_at(&bench, 1)->mem_mib = gpu_at(&bench, 3)->mem_mib = 32768;
    assert_text(place(&bench, demand, false), "1,3");
    assert_null(share_of(&bench, 0));
    assert_text(place(&bench, demand, false),
                "asks for 2 GPUs with 20G of memory, but it has none");
}

static void a_waiting_job_keeps_new_shares_off_the_gpu_that_it_needs(void **state)
{
    AUTO(bench) bench = bench_of(2);

    assert_text(ask(&bench, "gpumem:12G"), "0");
    assert_text(ask(&bench, "gpumem:8G"), "1");
    assert_text(place(&bench, (struct demand){.gres = "gpu:1"}, true), "1");
    assert_text(ask(&bench, "gpumem:1G"), "0");
    assert_text(place(&bench, (struct demand){.gres = "gpumem:8G"}, true), "0");
    assert_text(ask(&bench, "gpumem:1G"), "asks for 1024 MiB of one GPU, but it has none");
}

static void max_gres_holds_for_shares_and_whole_nodes(void **state)
{
    AUTO(bench) bench = bench_of(4);

    offer_shares(&bench, "shard", 0, 4);
    gres_list_parse(&bench.max_gres, "gpu:0,gpumem:4G", NULL);
    assert_text(ask(&bench, "gpu:1"), "over gpu");
    assert_text(ask(&bench, "shard:1"), "over gpu");
    assert_text(ask(&bench, "gpumem:5G"), "over gpumem");
    assert_text(ask(&bench, "gpumem:4G"), "0");
    bench.exclusive = true;
    assert_text(ask(&bench, NULL), "");
    bench.max_gres.items[0].count = 2;
    assert_text(ask(&bench, "gpu:1"), "1-2");
}

static void requests_that_make_no_sense_are_refused(void **state)
{
    static const struct {
        const char *gres, *why;
    } refusals[] = {
        {"gpumem", "should be gpumem[:TYPE]:SIZE"},
        {"gpumem:lots", "should be gpumem[:TYPE]:SIZE"},
        {"gpumem:9999T", "should be gpumem[:TYPE]:SIZE"},
        {"shard:1,mps:10", "asks for shard and for mps"},
        {"gpu:1,shard:1", "cannot go with whole GPUs"},
    };
    AUTO(bench) bench = bench_of(1);

    each_row (row, refusals) {
        AUTO_FREE char *why = ask(&bench, row->gres);

        assert_contains(why, row->why);
    }
}

static void defaults_fill_in_only_what_a_job_is_silent_about(void **state)
{
    static const struct {
        struct demand demand;
        const char *gres;
    } cases[] = {
        {{0}, "gpu:1,bw:2"},
        {{.gres = "bw:1"}, "bw:1,gpu:1"},
        {{.gres = "gpumem:1G"}, "gpumem:1G,bw:2"},
        {{.gres = "gpu:0"}, "gpu:0,bw:2"},
        {{.gpus = "2"}, "bw:2"},
        {{.gres = "none"}, "none"},
    };
    AUTO(partition) partition = {0};

    gres_list_parse(&partition.default_gres, "gpu:1,bw:2", NULL);
    each_row (row, cases)
        assert_text(need_default_gres(&row->demand, &partition), row->gres);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pairs_are_doubly_linked_to_the_last),
        cmocka_unit_test(small_jobs_leave_a_fully_linked_four),
        cmocka_unit_test(whatever_is_taken_a_pair_is_the_best_linked_that_is_left),
        cmocka_unit_test(without_links_the_bus_decides_and_then_the_socket),
        cmocka_unit_test(a_switch_links_all_that_are_on_it),
        cmocka_unit_test(a_large_node_is_searched_around_each_gpu),
        cmocka_unit_test(types_and_outsiders_come_before_links),
        cmocka_unit_test(a_gpu_with_free_cpus_near_it_is_preferred),
        cmocka_unit_test(shares_are_packed_and_add_up_again),
        cmocka_unit_test(a_share_takes_the_tightest_room),
        cmocka_unit_test(every_kind_of_share_counts_against_the_same_gpu),
        cmocka_unit_test(beside_gpus_gpumem_is_the_least_that_each_has),
        cmocka_unit_test(a_waiting_job_keeps_new_shares_off_the_gpu_that_it_needs),
        cmocka_unit_test(max_gres_holds_for_shares_and_whole_nodes),
        cmocka_unit_test(requests_that_make_no_sense_are_refused),
        cmocka_unit_test(defaults_fill_in_only_what_a_job_is_silent_about),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
