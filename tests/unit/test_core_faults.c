/* Lost messages, restarts and failing GPUs. */
#include "cluster.h"

#define ONE_GPU ((struct demand){.gpus = "1"})

static void a_gpu_is_free_only_when_its_job_has_no_process_left(void **state)
{
    AUTO(cluster) cluster = cluster_of(8, 1);
    int64_t first = submit(&cluster, ONE_GPU), second = submit(&cluster, ONE_GPU);

    assert_int_equal(cancel(&cluster, BOB, first), -1);
    assert_int_equal(cancel(&cluster, ROOT, first), 0);
    assert_state(&cluster, first, COMPLETING);
    assert_state(&cluster, second, PENDING);
    end_job(&cluster, first, STATE_COMPLETED);
    assert_state(&cluster, first, CANCELLED);
    assert_state(&cluster, second, RUNNING);
}

static void silence_is_not_death(void **state)
{
    AUTO(cluster) cluster = cluster_of(8, 2);
    int64_t running = submit(&cluster, ONE_GPU);

    core_node_silent(cluster.core, "n1", cluster.now_ms);
    cluster.now_ms += 24 * INT64_C(3600000);
    int64_t waiting = submit(&cluster, ONE_GPU);
    assert_state(&cluster, running, RUNNING);
    assert_reason(&cluster, waiting, ReqNodeNotAvail);
    say_hello(&cluster);
    assert_state(&cluster, waiting, RUNNING);
    assert_int_equal(cluster.launches, 2);
}

static void a_launch_that_was_lost_is_sent_again_unless_the_job_was_cancelled(void **state)
{
    AUTO(cluster) cluster = cluster_of(8, 2);
    int64_t kept = submit(&cluster, ONE_GPU), cancelled = submit(&cluster, ONE_GPU);

    cancel(&cluster, ALICE, cancelled);
    vec_free(&cluster.spool);
    say_hello(&cluster);
    assert_int_equal(cluster.spool.count, 1);
    assert_int_equal(job_of(&cluster, kept)->attempt, 0);
    assert_state(&cluster, cancelled, CANCELLED);
}

static void after_a_reboot_a_job_is_a_new_attempt_until_it_has_had_enough(void **state)
{
    AUTO(cluster) cluster = cluster_of(8, 1);
    int64_t id = submit(&cluster, ONE_GPU);

    for (int boot = 0; boot <= 5; boot++) {
        assert_int_equal(cluster.spool.items[0].key.attempt, boot);
        vec_free(&cluster.spool);
        str_move(&cluster.node.boot_id, str_format("%d", boot));
        say_hello(&cluster);
    }
    assert_state(&cluster, id, NODE_FAIL);
}

static void a_report_of_an_earlier_attempt_changes_nothing(void **state)
{
    AUTO(cluster) cluster = cluster_of(8, 1);
    int64_t id = submit(&cluster, ONE_GPU);
    struct step_report stale = {cluster.spool.items[0].key, {STATE_COMPLETED}};

    end_job(&cluster, id, STATE_NODE_FAIL);
    core_step_ended(cluster.core, "n1", &stale, cluster.now_ms);
    assert_state(&cluster, id, RUNNING);
}

static void a_node_with_a_stray_step_takes_no_job_until_it_is_gone(void **state)
{
    AUTO(cluster) cluster = cluster_of(8, 1);

    vec_push(&cluster.spool)->key = (struct step_key){77, 0, STEP_BATCH};
    say_hello(&cluster);
    int64_t id = submit(&cluster, ONE_GPU);
    assert_int_equal(cluster.signals, 1);
    assert_state(&cluster, id, PENDING);
    end_job(&cluster, 77, STATE_CANCELLED);
    assert_state(&cluster, id, RUNNING);
}

static void a_job_keeps_its_gpu_when_the_nodes_list_is_reordered(void **state)
{
    AUTO(cluster) cluster = cluster_of(8, 2);
    struct gpu *gpus = cluster.node.inventory.gpus.items, first = gpus[0];

    submit(&cluster, ONE_GPU);
    gpus[0] = gpus[1];
    gpus[1] = first;
    say_hello(&cluster);
    int64_t second = submit(&cluster, ONE_GPU);
    assert_string_equal(job_of(&cluster, second)->grants.items[0].gpus.items[0].uuid, "GPU-1");
}

static void only_a_failed_gpu_costs_its_job(void **state)
{
    AUTO(cluster) cluster = cluster_of(8, 1);
    struct gpu *gpu = cluster.node.inventory.gpus.items;
    int64_t id = submit(&cluster, ONE_GPU);

    gpu->problem = str_copy("not ready");
    say_hello(&cluster);
    assert_state(&cluster, id, RUNNING);
    gpu->failed = true;
    say_hello(&cluster);
    end_job(&cluster, id, STATE_NODE_FAIL);
    assert_reason(&cluster, id, ReqNodeNotAvail);
    assert_contains(job_of(&cluster, id)->failure, "the GPU GPU-0 of n1 failed");
}

/* A small generator, so that a seed gives the same run everywhere. */
static int below(uint64_t *seed, size_t bound)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (int)((*seed >> 33) % bound);
}

static void add_step(struct cluster *cluster, int64_t id, uint64_t *seed)
{
    AUTO_FREE char *address = str_format("@%d", below(seed, 1 << 30));
    struct step_request request = {id, {"step", .exact = below(seed, 2), .srun = address}};

    core_add_step(cluster->core, ALICE, &request, cluster->now_ms, &(struct step_key){0}, NULL);
}

static void reconfigure(struct cluster *cluster, bool with_hooks)
{
    struct config config = config_default();

    if (with_hooks) {
        strv_add(&config.settings.hooks.prolog, "/prolog");
        strv_add(&config.settings.hooks.epilog, "/epilog");
    }
    config.settings.min_job_age_ms = 0;
    core_configure(cluster->core, &config, cluster->now_ms);
}

static void resume(struct cluster *cluster)
{
    struct node_update update = {{(char *[]){"n1"}, 1}, .change = NODE_RESUME};

    assert_int_equal(core_update_nodes(cluster->core, ROOT, &update, cluster->now_ms, NULL), 0);
}

static void do_something(struct cluster *cluster, uint64_t *seed, int64_t *last_id)
{
    static char *const gpus[] = {NULL, "1", "1", "2", "4"};
    int64_t id = *last_id - below(seed, 12);
    struct gpu *gpu = &cluster->node.inventory.gpus.items[below(seed, 4)];
    int choice = below(seed, 100);

    if (choice < 20)
        *last_id = submit(cluster,
                          (struct demand){.gpus = gpus[below(seed, 5)], .ntasks = below(seed, 4)});
    else if (choice < 60 && cluster->spool.count)
        end_step(cluster, (size_t)below(seed, cluster->spool.count),
                 below(seed, 3) ? STATE_COMPLETED : STATE_COMPLETED + below(seed, 6));
    else if (choice < 70)
        add_step(cluster, id, seed);
    else if (choice < 76)
        cancel(cluster, ALICE, id);
    else if (choice < 84)
        core_order_job(cluster->core, ROOT, &(struct job_order){{id}, below(seed, JOB_RELEASE + 1)},
                       0, NULL);
    else if (choice < 86 && cluster->spool.count)
        vec_remove(&cluster->spool, cluster->spool.count - 1); /* the launch never arrived */
    else if (choice < 90)
        str_set(&gpu->problem, (gpu->failed = !below(seed, 4)) ? "lost" : NULL);
    else if (choice < 92)
        reconfigure(cluster, below(seed, 2));
    else
        resume(cluster);
    settle(cluster);
    if (choice >= 84)
        say_hello(cluster);
}

/* Returns how many jobs have not ended. */
static int check_nothing_is_given_twice(const struct cluster *cluster, int64_t last_id)
{
    AUTO(bitmap) cpus = {0}, gpus = {0};
    int live = 0, cpus_given = 0, gpus_given = 0;

    for (int64_t id = 1; id <= last_id; id++) {
        const struct job *job = job_of(cluster, id);

        live += job && !state_is_final(job->state);
        if (!job || state_is_final(job->state) || !job->grants.count)
            continue;

        AUTO(bitmap) own = grant_gpu_indexes(job->grants.items, &cluster->node.inventory.gpus);
        bitmap_add_all(&gpus, &own);
        bitmap_add_all(&cpus, &job->grants.items->cpus);
        gpus_given += bitmap_count(&own);
        cpus_given += bitmap_count(&job->grants.items->cpus);
    }
    assert_int_equal(bitmap_count(&gpus), gpus_given);
    assert_int_equal(bitmap_count(&cpus), cpus_given);
    vec_each (step, &cluster->spool)
        assert_non_null(job_of(cluster, step->key.job_id)->grants.items);
    return live;
}

static void whatever_happens_nothing_is_given_twice_and_every_job_ends(void **state)
{
    for (uint64_t run = 0; run < 100; run++) {
        AUTO(cluster) cluster = cluster_of(8, 4);
        uint64_t seed = run;
        int64_t last_id = 0;

        for (int event = 0; event < 500; event++) {
            do_something(&cluster, &seed, &last_id);
            check_nothing_is_given_twice(&cluster, last_id);
        }
        vec_each (gpu, &cluster.node.inventory.gpus) {
            free(TAKE(gpu->problem));
            gpu->failed = false;
        }
        for (int64_t id = 1; id <= last_id; id++)
            core_order_job(cluster.core, ROOT, &(struct job_order){{id}, JOB_RELEASE}, 0, NULL);
        resume(&cluster);
        say_hello(&cluster);
        while (cluster.spool.count) {
            end_step(&cluster, 0, STATE_COMPLETED);
            for (int64_t id = 1; !cluster.spool.count && id <= last_id; id++)
                core_order_job(cluster.core, ROOT, &(struct job_order){{id}, JOB_RELEASE}, 0, NULL);
            settle(&cluster);
        }
        assert_int_equal(check_nothing_is_given_twice(&cluster, last_id), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gpu_is_free_only_when_its_job_has_no_process_left),
        cmocka_unit_test(silence_is_not_death),
        cmocka_unit_test(a_launch_that_was_lost_is_sent_again_unless_the_job_was_cancelled),
        cmocka_unit_test(after_a_reboot_a_job_is_a_new_attempt_until_it_has_had_enough),
        cmocka_unit_test(a_report_of_an_earlier_attempt_changes_nothing),
        cmocka_unit_test(a_node_with_a_stray_step_takes_no_job_until_it_is_gone),
        cmocka_unit_test(a_job_keeps_its_gpu_when_the_nodes_list_is_reordered),
        cmocka_unit_test(only_a_failed_gpu_costs_its_job),
        cmocka_unit_test(whatever_happens_nothing_is_given_twice_and_every_job_ends),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
