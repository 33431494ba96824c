/* Jobs and steps on several nodes, and the loss of one. */
#include "cluster.h"

#include <inttypes.h>

#include "base/buf.h"

/* n1 and n2 have 8 CPUs and 4 GPUs; n3 has 16 CPUs and 2 GPUs. */
static void greet(struct cluster *cluster, int number, const struct step_reports *steps)
{
    AUTO(node) node = node_copy(&cluster->node);

    str_move(&node.name, str_format("n%d", number));
    str_set(&node.spool_id, node.name);
    node.generation = core_generation(cluster->core);
    node.inventory.cpus = number == 3 ? 16 : 8;
    while (number == 3 && node.inventory.gpus.count > 2)
        gpu_done(&node.inventory.gpus.items[--node.inventory.gpus.count]);
    assert_int_equal(core_node_hello(cluster->core, &node, steps, cluster->now_ms, NULL), 0);
    settle(cluster);
}

static struct cluster three_nodes(void)
{
    struct cluster cluster = cluster_of(8, 4);

    greet(&cluster, 2, &(struct step_reports){0});
    greet(&cluster, 3, &(struct step_reports){0});
    return cluster;
}

/* "NODE:TASKS/CPUS/GPUS ..." */
static char *layout_of(const struct grants *grants)
{
    struct buf text = {0};

    vec_each (grant, grants) {
        buf_separate(&text, " ");
        buf_printf(&text, "%s:%" PRId64 "/%d/%zu", grant->node, grant->tasks,
                   bitmap_count(&grant->cpus), grant->gpus.count);
    }
    return buf_take(&text);
}

struct example {
    struct demand demand;
    const char *expected;
};

static void a_job_is_spread_as_it_asks(void **state)
{
    static const struct example cases[] = {
        {{.ntasks = 12}, "n3:12/12/0"},
        {{.ntasks = 20}, "n1:7/7/0 n2:7/7/0 n3:6/6/0"},
        {{.nodes = 2, .ntasks = 5}, "n1:3/3/0 n2:2/2/0"},
        {{.nodes = 2, .ntasks = 22}, "n1:8/8/0 n3:14/14/0"},
        {{.nodes = 1, .max_nodes = 9}, "n1:1/1/0 n2:1/1/0 n3:1/1/0"},
        {{.ntasks = 6, .ntasks_per_node = 4}, "n1:3/3/0 n2:3/3/0"},
        {{.gpus = "7"}, "n1:1/1/4 n2:1/1/3"},
        {{.gpus = "10", .cpus_per_gpu = 2}, "n1:1/8/4 n2:1/8/4 n3:1/4/2"},
        {{.gpus = "6", .ntasks_per_gpu = 2}, "n1:6/6/3 n2:6/6/3"},
        {{.gpus = "6", .gres = "gpu:3"}, "n1:1/1/3 n2:1/1/3"},
        {{.ntasks = 5, .gpus_per_task = "2"}, "n1:2/2/4 n2:2/2/4 n3:1/1/2"},
        {{.nodes = 2, .gpus_per_node = "2", .exclude = "n1"}, "n2:1/1/2 n3:1/1/2"},
        {{.nodes = 2, .nodelist = "n3"}, "n1:1/1/0 n3:1/1/0"},
        {{.nodes = 1, .nodelist = "n[2-3]", .cpus_per_task = 9}, "n3:1/9/0"},
        {{.nodelist = "n3,n1,n3", .distribution = DISTRIBUTION_ARBITRARY}, "n1:1/1/0 n3:2/2/0"},
        {{.nodes = 2, .exclusive = EXCLUSIVE_NODE}, "n1:1/8/4 n2:1/8/4"},
        {{.ntasks = 40, .overcommit = true}, "n1:40/1/0"},
    };

    each_row (row, cases) {
        AUTO(cluster) cluster = three_nodes();

        assert_text(layout_of(&job_of(&cluster, submit(&cluster, row->demand))->grants),
                    row->expected);
    }
}

static void what_no_set_of_nodes_holds_is_refused_with_its_lack(void **state)
{
    static const struct example cases[] = {
        {{.nodes = 4}, "4 nodes, but the partition main has 3 that would do"},
        {{.nodes = 3, .gres = "gpu:3"}, "3 nodes, but the partition main has 2 that would do"},
        {{.gpus = "11"}, "11 GPUs, but the partition main has 10"},
        {{.ntasks = 1, .gpus = "5"}, "5 GPUs, but n1 has 4"},
        {{.ntasks = 33}, "33 tasks, but the partition main has room for 32"},
        {{.nodelist = "n[2-3]", .gres = "gpu:3"}, "3 GPUs, but n3 has 2"},
        {{.nodelist = "n9"}, "there is no node 'n9'"},
        {{.nodelist = "n1", .exclude = "n[1-2]"}, "n1 is both required and excluded"},
    };
    AUTO(cluster) cluster = three_nodes();

    each_row (row, cases) {
        AUTO(submission) submission = submission_of(row->demand);
        AUTO(error) err = {0};

        assert_int_equal(core_submit(cluster.core, ALICE, &submission, 0, &(int64_t){0}, &err), -1);
        assert_contains(err.text, row->expected);
    }
}

static const struct step *add_step(struct cluster *cluster, int64_t id, struct demand demand)
{
    struct step_request request = {id, {"step", demand, .srun = "@srun"}};
    struct step_key key;

    assert_int_equal(core_add_step(cluster->core, ALICE, &request, cluster->now_ms, &key, NULL), 0);
    settle(cluster);
    return core_step(cluster->core, id, key.id);
}

static void a_step_takes_from_its_job_what_it_leaves_out(void **state)
{
    static const struct example cases[] = {
        {{0}, "n1:2/2/3 n2:2/2/3"},
        {{.ntasks = 1}, "n1:1/2/3"},
        {{.nodes = 1}, "n1:1/2/3"},
        {{.ntasks_per_node = 1}, "n1:1/2/3 n2:1/2/3"},
        {{.nodelist = "n2"}, "n2:1/2/3"},
        {{.relative = 1, .ntasks = 2}, "n2:2/2/3"},
        {{.nodes = 1, .ntasks = 1, .gpus = "6"}, "n1:1/2/3"}, /* as the job's variable gives it */
        {{.gpus = "6", .gpus_per_task = "1"}, "n1:2/2/2 n2:2/2/2"},
        {{.gres = "none"}, "n1:2/2/0 n2:2/2/0"},
    };

    each_row (row, cases) {
        AUTO(cluster) cluster = three_nodes();
        int64_t id = submit(&cluster, (struct demand){.nodes = 2, .ntasks = 4, .gpus = "6"});

        assert_text(layout_of(&add_step(&cluster, id, row->demand)->grants), row->expected);
    }
}

static void ranks_follow_the_distribution(void **state)
{
    struct grants grants = {(struct grant[]){{"a", 3}, {"b", 2}}, 2};
    static const struct example cases[] = {
        {{0}, "aaabb"},
        {{.distribution = DISTRIBUTION_CYCLIC}, "ababa"},
        {{.distribution = DISTRIBUTION_PLANE, .plane_size = 2}, "aabba"},
        {{.distribution = DISTRIBUTION_ARBITRARY, .nodelist = "b,a,a,b,a"}, "baaba"},
    };

    each_row (row, cases) {
        AUTO(ints) nodes = grants_rank_nodes(&grants, &row->demand);
        struct buf text = {0};

        vec_each (node, &nodes)
            buf_add_str(&text, grants.items[*node].node);
        assert_text(buf_take(&text), row->expected);
    }
}

static void report(struct cluster *cluster, const char *node, struct step_key key,
                   struct step_end end)
{
    core_step_ended(cluster->core, node, &(struct step_report){key, end}, cluster->now_ms);
    settle(cluster);
}

static void a_step_that_cannot_start_on_one_node_is_stopped_on_the_others(void **state)
{
    AUTO(cluster) cluster = three_nodes();
    int64_t id = submit(&cluster, (struct demand){.nodes = 3});
    struct step_key key = add_step(&cluster, id, (struct demand){0})->key;

    report(&cluster, "n2", key, (struct step_end){STATE_FAILED, .failure = "no such directory"});
    assert_int_equal(cluster.signals, 2);
    report(&cluster, "n1", key, (struct step_end){STATE_CANCELLED});
    assert_string_equal(state_names[core_step(cluster.core, id, 0)->end.state], "FAILED");
    report(&cluster, "n3", key, (struct step_end){STATE_CANCELLED});
    assert_null(core_step(cluster.core, id, 0));
    assert_state(&cluster, id, RUNNING);
}

static void a_silent_nodes_jobs_are_lost_and_die_before_its_gpus_are_given(void **state)
{
    AUTO(cluster) cluster = three_nodes();
    int64_t id = submit(&cluster, (struct demand){.gres = "gpu:4", .nodelist = "n2"});
    struct step_report stale = {{id, 0, STEP_BATCH}};

    core_node_silent(cluster.core, "n2", cluster.now_ms);
    pass_time(&cluster, 299);
    assert_state(&cluster, id, RUNNING);
    pass_time(&cluster, 1);
    assert_state(&cluster, id, PENDING);
    assert_contains(job_of(&cluster, id)->failure, "n2 did not respond");

    greet(&cluster, 2, &(struct step_reports){&stale, 1});
    assert_state(&cluster, id, PENDING);
    report(&cluster, "n2", stale.key, (struct step_end){STATE_CANCELLED});
    assert_state(&cluster, id, RUNNING);
    assert_int_equal(job_of(&cluster, id)->attempt, 1);
}

static void with_no_kill_a_job_outlives_a_node_other_than_its_first(void **state)
{
    AUTO(cluster) cluster = three_nodes();
    AUTO(submission) submission = submission_of((struct demand){.nodes = 2});
    int64_t id;

    submission.spec.no_kill = true;
    core_submit(cluster.core, ALICE, &submission, cluster.now_ms, &id, NULL);
    settle(&cluster);
    core_node_silent(cluster.core, "n2", cluster.now_ms);
    pass_time(&cluster, 300);
    assert_state(&cluster, id, RUNNING);
    assert_text(layout_of(&add_step(&cluster, id, (struct demand){.ntasks = 1})->grants),
                "n1:1/1/0");
}

static void a_range_of_nodes_shrinks_to_what_a_limit_allows(void **state)
{
    AUTO(cluster) cluster = three_nodes();
    AUTO(book) book = core_book(cluster.core, ROOT);

    *vec_push(&book.qos.items->limits) = (struct limit){LIMIT_MAX_TRES, str_copy("gres/gpu"), 2};
    core_put_book(cluster.core, ROOT, &book, cluster.now_ms, NULL);

    int64_t id = submit(&cluster, (struct demand){.nodes = 1, .max_nodes = 3, .gres = "gpu:1"});
    assert_text(layout_of(&job_of(&cluster, id)->grants), "n1:1/1/1 n2:1/1/1");
}

static void preemption_prefers_the_nodes_that_are_idle(void **state)
{
    AUTO(cluster) cluster = three_nodes();
    struct config config = config_default();
    AUTO(submission) urgent = submission_of((struct demand){.nodes = 2, .gres = "gpu:2"});

    config.settings.policy.preempt_type = PREEMPT_BY_PARTITION;
    config.settings.policy.preempt_mode = PREEMPT_CANCEL;
    *vec_push(&config.partitions) =
        (struct partition){str_copy("high"), .all_nodes = true, .priority_tier = 9};
    core_configure(cluster.core, &config, cluster.now_ms);
    say_hello(&cluster);
    for (int number = 2; number <= 3; number++)
        greet(&cluster, number, &(struct step_reports){0});

    int64_t large = submit(&cluster, (struct demand){.gres = "gpu:4"}),
            small = submit(&cluster, (struct demand){.gres = "gpu:3"});
    urgent.spec.partition = str_copy("high");
    core_submit(cluster.core, BOB, &urgent, cluster.now_ms, &(int64_t){0}, NULL);
    settle(&cluster);
    assert_state(&cluster, large, RUNNING);
    assert_state(&cluster, small, COMPLETING);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_is_spread_as_it_asks),
        cmocka_unit_test(what_no_set_of_nodes_holds_is_refused_with_its_lack),
        cmocka_unit_test(a_step_takes_from_its_job_what_it_leaves_out),
        cmocka_unit_test(ranks_follow_the_distribution),
        cmocka_unit_test(a_step_that_cannot_start_on_one_node_is_stopped_on_the_others),
        cmocka_unit_test(a_silent_nodes_jobs_are_lost_and_die_before_its_gpus_are_given),
        cmocka_unit_test(with_no_kill_a_job_outlives_a_node_other_than_its_first),
        cmocka_unit_test(a_range_of_nodes_shrinks_to_what_a_limit_allows),
        cmocka_unit_test(preemption_prefers_the_nodes_that_are_idle),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
