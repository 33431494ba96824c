/* The short cuts that many nodes call for change nothing. */
#include "cluster.h"

#include "core/scheduler.h"
#include "model/outline.h"

static int64_t chance_below(int64_t limit)
{
    static uint64_t seed = 1;

    seed = seed * UINT64_C(6364136223846793005) + 1;
    return (int64_t)(seed >> 33) % limit;
}

/* n1 and so on, with up to 16 CPUs and 4 GPUs. */
static struct cluster cluster_with(int nodes, bool alike)
{
    struct cluster cluster = cluster_of(16, 4);

    for (int number = nodes; number > 1; number--) {
        AUTO(node) node = node_copy(&cluster.node);

        str_move(&node.name, str_format("n%d", number));
        str_set(&node.spool_id, node.name);
        node.generation = core_generation(cluster.core);
        node.inventory.cpus -= alike ? 0 : 4 * chance_below(3);
        node.own_weight = alike ? 0 : chance_below(3);
        for (int64_t fewer = alike ? 0 : chance_below(4); fewer > 0; fewer--)
            gpu_done(&node.inventory.gpus.items[--node.inventory.gpus.count]);
        assert_int_equal(
            core_node_hello(cluster.core, &node, &(struct step_reports){0}, cluster.now_ms, NULL),
            0);
    }
    settle(&cluster);
    return cluster;
}

static const struct demand demands[] = {
    {.gres = "gpu:1"},
    {.gres = "gpu:4"},
    {.cpus_per_task = 7, .mem_mib = 300},
    {.ntasks = 3, .mem_per_cpu_mib = 100},
    {.ntasks = 30},
    {.ntasks = 40, .overcommit = true},
    {.mem_mib = MEM_ALL},
    {.exclusive = EXCLUSIVE_NODE},
    {.gpus = "7"},
    {.gpus = "6", .ntasks_per_gpu = 2},
    {.ntasks = 5, .gpus_per_task = "2"},
    {.nodes = 2, .ntasks = 26},
    {.nodes = 3, .ntasks_per_node = 5, .gpus_per_node = "2"},
    {.nodes = 1, .max_nodes = 5, .gres = "gpu:3"},
    {.nodes = 3, .contiguous = true, .gres = "gpu:1"},
    {.nodes = 2, .nodelist = "n17"},
    {.nodes = 1, .nodelist = "n[20-25]", .cpus_per_task = 5},
    {.ntasks = 6, .spread = true, .exclude = "n[1-9]"},
};

/* NULL if it does not fit. */
static char *choice_of(const struct bid *bid, bool fits, const struct offers *offers)
{
    AUTO(grants) grants = fits ? bid_grants(bid, offers) : (struct grants){0};
    struct buf text = {0};

    vec_each (grant, &grants)
        buf_printf(&text, "%s:%d/%d/%zu ", grant->node, (int)grant->tasks,
                   bitmap_count(&grant->cpus), grant->gpus.count);
    return text.data;
}

static bool compare_choices(const struct cluster *cluster, struct demand demand,
                            enum outlook outlook)
{
    AUTO(shape) shape = {0};
    AUTO(offers) all = {0}, enough = {0};

    assert_int_equal(shape_init(&shape, &demand, NULL), 0);

    struct bid bid = {
        cluster->core, partition_find(cluster->core, NULL), &(struct job_spec){.demand = demand},
        shape,         .from_ms = cluster->now_ms,          .until_ms = INT64_MAX};
    AUTO_FREE char *slow = choice_of(&bid, !bid_try(&bid, outlook, &all).resource, &all);
    AUTO_FREE char *quick = choice_of(&bid, bid_choose(&bid, outlook, &enough), &enough);
    assert_string_equal(quick ?: "none", slow ?: "none");
    return slow;
}

static void finish(struct cluster *cluster, size_t place)
{
    struct step_report report = {cluster->spool.items[place].key,
                                 {STATE_COMPLETED, cluster->now_ms}};
    AUTO_FREE char *node = str_copy(job_of(cluster, report.key.job_id)->grants.items->node);

    vec_remove(&cluster->spool, place);
    core_step_ended(cluster->core, node, &report, cluster->now_ms);
    settle(cluster);
}

static void fewer_offers_give_the_same_choice(void **state)
{
    AUTO(cluster) cluster = cluster_with(37, false);
    int outcomes[2] = {0};

    for (int round = 0; round < 150; round++) {
        int64_t id = submit(&cluster, demands[chance_below(COUNT_OF(demands))]);

        if (job_of(&cluster, id)->state == STATE_PENDING) {
            cancel(&cluster, ALICE, id);
            finish(&cluster, (size_t)chance_below((int64_t)cluster.spool.count));
        }
        each_row (demand, demands) {
            outcomes[compare_choices(&cluster, *demand, OUTLOOK_NOW)]++;
            compare_choices(&cluster, *demand, round % 2 ? OUTLOOK_PLANNED : OUTLOOK_USABLE);
        }
    }
    assert_true(outcomes[false] > 200 && outcomes[true] > 200);
}

static void a_start_looks_at_no_full_node(void **state)
{
    AUTO(cluster) cluster = cluster_with(300, true);

    for (int nodes = 0; nodes < 299; nodes++)
        submit(&cluster, (struct demand){.gres = "gpu:4"});

    const struct job *job = job_of(&cluster, submit(&cluster, (struct demand){.gres = "gpu:1"}));
    assert_string_equal(job->grants.items->node, "n300");
    assert_int_equal(cluster.core->walk.work, 1);
}

static void the_next_vacancy_is_what_a_search_finds(void **state)
{
    for (size_t length = 0; length < 20; length++) {
        AUTO(vacancies) row = {0};
        struct vacancy plain[20] = {0};

        vacancies_reset(&row, length);
        for (size_t change = 0; change < 20 * length; change++) {
            size_t index = (size_t)chance_below((int64_t)length);
            size_t from = (size_t)chance_below((int64_t)length + 1), expected = from;
            struct vacancy least = {1 + chance_below(3), chance_below(4), chance_below(4)};

            plain[index] = (struct vacancy){chance_below(4), chance_below(4), chance_below(4)};
            vacancies_set(&row, index, plain[index]);
            while (expected < length && !vacancy_covers(plain[expected], least))
                expected++;
            assert_int_equal(vacancies_next(&row, from, least),
                             expected < length ? expected : SIZE_MAX);
        }
    }
}

static void a_launch_folds_the_other_nodes_and_unfolds_to_them(void **state)
{
    AUTO(cluster) cluster = cluster_with(12, true);

    submit(&cluster, (struct demand){.nodelist = "n7"});

    const struct grants *grants =
        &job_of(&cluster, submit(&cluster, (struct demand){.nodes = 12, .gres = "gpu:2"}))->grants;
    AUTO(grants) outline = outline_fold(grants), sent = outline_with(&outline, &grants->items[9]);
    assert_int_equal(outline.count, 3);
    assert_string_equal(outline.items[2].node, "n[8-12]");
    assert_int_equal(outline_unfold(&sent, NULL), 0);
    assert_int_equal(sent.count, 12);
    for (size_t i = 0; i < sent.count; i++) {
        assert_string_equal(sent.items[i].node, grants->items[i].node);
        assert_true(bitmap_equal(&sent.items[i].cpus, &grants->items[i].cpus));
        assert_int_equal(sent.items[i].gpus.count, i == 9 ? 2 : 0);
    }
}

static int list_nodes(const struct cluster *cluster, struct node_query query,
                      struct cluster_status *all)
{
    AUTO_FREE char *after = NULL;
    int pages = 0;

    do {
        query.after = after;

        AUTO(node_page) page = core_list_nodes(cluster->core, &query, cluster->now_ms);
        assert_int_equal(node_page_read(&page, all, NULL), 0);
        str_set(&after, page.last);
        pages++;
    } while (after);
    return pages;
}

static void pages_give_each_node_once_and_in_order(void **state)
{
    AUTO(cluster) cluster = cluster_with(700, true);
    AUTO(cluster_status) all = {0}, some = {0};

    assert_true(list_nodes(&cluster, (struct node_query){0}, &all) > 1);
    assert_int_equal(all.nodes.count, 700);
    vec_each (status, &all.nodes)
        assert_text(str_format("n%d", (int)(status - all.nodes.items) + 1), status->node.name);

    list_nodes(&cluster, (struct node_query){{(char *[]){"n10", "none", "n9", "n10"}, 4}}, &some);
    assert_int_equal(some.nodes.count, 2);
    assert_string_equal(some.nodes.items[1].node.name, "n10");
    assert_string_equal(some.nodes.items[1].node.inventory.gpus.items[3].uuid, "GPU-3");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fewer_offers_give_the_same_choice),
        cmocka_unit_test(a_start_looks_at_no_full_node),
        cmocka_unit_test(the_next_vacancy_is_what_a_search_finds),
        cmocka_unit_test(a_launch_folds_the_other_nodes_and_unfolds_to_them),
        cmocka_unit_test(pages_give_each_node_once_and_in_order),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
