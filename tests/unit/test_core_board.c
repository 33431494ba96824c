/* The board, from the core's state and a node's readings to what a client unpacks. */
#include "cluster.h"

#include "core/board.h"

enum {
    MINUTE_MS = 60 * 1000
};

/* Job 1 has the first GPU whole, jobs 2 and 3 share the second, and the last has a fault. */
static struct cluster busy_cluster(void)
{
    struct cluster cluster = cluster_of(8, 4);

    vec_each (gpu, &cluster.node.inventory.gpus)
        gpu->mem_mib = 16384;
    cluster.node.inventory.gpus.items[3].problem = str_copy("it has fallen off the bus");
    say_hello(&cluster);
    submit(&cluster, (struct demand){.gpus = "1"});
    submit(&cluster, (struct demand){.gres = "gpumem:4G"});
    submit(&cluster, (struct demand){.gres = "gpumem:8G"});
    cluster.now_ms += INT64_C(40) * MINUTE_MS;
    return cluster;
}

/* Every page, packed and unpacked. Each node gives the same readings. */
static struct board fetch(const struct cluster *cluster, struct caller caller,
                          const struct gpu_readings *readings, int *pages)
{
    struct board whole = {0};
    const char *from = NULL;

    do {
        AUTO(board) part = core_board(cluster->core, caller, from, cluster->now_ms, &from);

        vec_each (node, &part.nodes)
            board_take_readings(node, readings ?: &(struct gpu_readings){0});

        AUTO(board_page) page = board_pack(&part, from);
        assert_int_equal(board_unpack(&whole, &page, NULL), 0);
        if (pages)
            ++*pages;
    } while (from);
    return whole;
}

static const struct board_gpu *first_with(const struct board *board, enum gpu_status status)
{
    vec_each (gpu, &board->nodes.items[0].gpus)
        if (gpu->status == status)
            return gpu;
    fail_msg("no GPU is %s", gpu_status_names[status]);
    abort();
}

static struct board measured(const struct cluster *cluster, struct caller caller,
                             struct gpu_meters meters, int64_t idle_ms)
{
    struct gpu_reading gpus[] = {
        {"GPU-0", meters, idle_ms}, {"GPU-1", meters, idle_ms}, {"GPU-2", meters, idle_ms}};

    return fetch(cluster, caller,
                 &(struct gpu_readings){{gpus, 3}, {&(struct share_reading){2, 30, 1000}, 1}},
                 NULL);
}

static void each_gpu_has_its_state_and_its_jobs(void **state)
{
    AUTO(cluster) cluster = busy_cluster();
    AUTO(board) board = fetch(&cluster, BOB, NULL, NULL);
    const struct board_gpu *shared = first_with(&board, GPU_SHARED);

    assert_int_equal(first_with(&board, GPU_WHOLE)->holders.items->job_id, 1);
    assert_int_equal(first_with(&board, GPU_WHOLE)->holders.items->uid, ALICE.uid);
    assert_int_equal(shared->holders.count, 2);
    assert_int_equal(shared->holders.items[1].share_mib, 8192);
    assert_false(shared->is_measured);
    assert_int_equal(first_with(&board, GPU_FREE)->holders.count, 0);
    assert_string_equal(first_with(&board, GPU_WITHDRAWN)->problem, "it has fallen off the bus");
}

static void no_gpu_is_free_on_a_drained_node(void **state)
{
    AUTO(cluster) cluster = busy_cluster();
    struct node_update drain = {{(char *[]){"n1"}, 1}, .change = NODE_DRAIN, .reason = "fans"};

    assert_int_equal(core_update_nodes(cluster.core, ROOT, &drain, cluster.now_ms, NULL), 0);

    AUTO(board) board = fetch(&cluster, BOB, NULL, NULL);
    assert_int_equal(board.nodes.items->service, SERVICE_DRAINED);
    assert_string_equal(first_with(&board, GPU_WITHDRAWN)->problem, "its node takes no jobs: fans");
    assert_int_equal(first_with(&board, GPU_WHOLE)->holders.count, 1);
}

static void a_share_has_its_own_figures_and_is_idle_no_longer_than_it_has_run(void **state)
{
    AUTO(cluster) cluster = busy_cluster();
    AUTO(board) board = measured(&cluster, BOB, (struct gpu_meters){80, 5000, 60}, INT64_MAX);
    const struct holder *whole = first_with(&board, GPU_WHOLE)->holders.items;
    const struct holder *shares = first_with(&board, GPU_SHARED)->holders.items;

    assert_int_equal(whole->util, 80);
    assert_int_equal(whole->idle_ms, 40 * MINUTE_MS);
    assert_int_equal(shares[0].util, 30);
    assert_int_equal(shares[0].used_mib, 1000);
    assert_false(board_is_idle(&board, &shares[0]));
    assert_int_equal(shares[1].util, 0);
    assert_true(board_is_idle(&board, &shares[1]));
}

static void a_flagged_share_with_no_step_is_idle_on_a_busy_gpu(void **state)
{
    AUTO(cluster) cluster = busy_cluster();
    struct gpu_idleness busy[] = {{"GPU-0"}, {"GPU-1"}, {"GPU-2"}};

    core_gpu_news(cluster.core, "n1", &(struct gpu_news){{busy, 3}, {&(struct share_news){2}, 1}},
                  cluster.now_ms);

    AUTO(board) board = measured(&cluster, BOB, (struct gpu_meters){80}, 0);
    assert_false(board_is_idle(&board, &first_with(&board, GPU_SHARED)->holders.items[0]));
    assert_true(board_is_idle(&board, &first_with(&board, GPU_SHARED)->holders.items[1]));
}

static void a_nodes_figures_are_held_to_what_can_be(void **state)
{
    AUTO(cluster) cluster = busy_cluster();
    AUTO(board) board = measured(&cluster, BOB, (struct gpu_meters){900, -7, 0, INT64_MAX}, 0);
    const struct gpu_meters *meters = &first_with(&board, GPU_FREE)->meters;

    assert_int_equal(meters->util, 100);
    assert_int_equal(meters->used_mib, METER_UNKNOWN);
    assert_int_equal(meters->milliwatts, INT32_MAX);
}

static void private_jobs_show_only_how_much_they_hold(void **state)
{
    AUTO(cluster) cluster = busy_cluster();
    struct config config = config_default();

    bitmap_set(&config.settings.policy.private_data, PRIVATE_JOBS);
    core_configure(cluster.core, &config, cluster.now_ms);
    say_hello(&cluster);

    AUTO(board) own = measured(&cluster, ALICE, (struct gpu_meters){80}, 0);
    AUTO(board) others = measured(&cluster, BOB, (struct gpu_meters){80}, 0);
    const struct holder *hidden = first_with(&others, GPU_SHARED)->holders.items;

    assert_int_equal(first_with(&own, GPU_SHARED)->holders.items->job_id, 2);
    assert_true(others.hides_jobs);
    assert_int_equal(record_hash(&holder_schema, hidden, 0),
                     record_hash(&holder_schema, &(struct holder){.parts = GPU_PARTS / 4}, 0));
}

static void pages_list_every_node_once(void **state)
{
    AUTO(cluster) cluster = cluster_of(8, 8);
    int pages = 0;

    for (int number = 2; number <= 500; number++) {
        str_move(&cluster.node.name, str_format("n%d", number));
        str_set(&cluster.node.spool_id, cluster.node.name);
        say_hello(&cluster);
    }

    AUTO(board) board = fetch(&cluster, BOB, NULL, &pages);
    assert_int_equal(pages, 3);
    assert_int_equal(board.nodes.count, 500);
    vec_each (node, &board.nodes)
        assert_text(str_format("n%td", node - board.nodes.items + 1), node->name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_gpu_has_its_state_and_its_jobs),
        cmocka_unit_test(no_gpu_is_free_on_a_drained_node),
        cmocka_unit_test(a_share_has_its_own_figures_and_is_idle_no_longer_than_it_has_run),
        cmocka_unit_test(a_flagged_share_with_no_step_is_idle_on_a_busy_gpu),
        cmocka_unit_test(a_nodes_figures_are_held_to_what_can_be),
        cmocka_unit_test(private_jobs_show_only_how_much_they_hold),
        cmocka_unit_test(pages_list_every_node_once),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
