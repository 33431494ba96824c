/* Which job starts when, and with what. */
#include "cluster.h"

#define GPUS(count) ((struct demand){.gpus = #count})

static void jobs_get_different_gpus_and_cpus_near_them(void **state)
{
    AUTO(cluster) cluster = cluster_of(8, 2);
    int64_t first = submit(&cluster, GPUS(1)), second = submit(&cluster, GPUS(1));
    int64_t third = submit(&cluster, GPUS(1));

    assert_string_equal(job_of(&cluster, first)->grants.items[0].gpus.items[0].uuid, "GPU-0");
    assert_string_equal(job_of(&cluster, second)->grants.items[0].gpus.items[0].uuid, "GPU-1");
    assert_text(bitmap_format(&job_of(&cluster, second)->grants.items[0].cpus), "4");
    assert_reason(&cluster, third, Resources);
    end_job(&cluster, second, STATE_COMPLETED);
    assert_string_equal(job_of(&cluster, third)->grants.items[0].gpus.items[0].uuid, "GPU-1");
}

static void each_gpu_of_a_job_has_cpus_near_it(void **state)
{
    AUTO(cluster) cluster = cluster_of(8, 2);
    int64_t id = submit(&cluster, (struct demand){.gpus = "2", .cpus_per_task = 4});

    assert_text(bitmap_format(&job_of(&cluster, id)->grants.items[0].cpus), "0-1,4-5");
}

static void a_small_job_does_not_take_what_a_large_one_waits_for(void **state)
{
    AUTO(cluster) cluster = cluster_of(8, 2);
    int64_t running = submit(&cluster, GPUS(1)), large = submit(&cluster, GPUS(2));
    int64_t small = submit(&cluster, GPUS(1)), cpu_only = submit(&cluster, (struct demand){0});

    assert_reason(&cluster, small, Priority);
    assert_state(&cluster, cpu_only, RUNNING);
    end_job(&cluster, running, STATE_COMPLETED);
    assert_state(&cluster, large, RUNNING);
}

static void a_job_passes_only_with_cpus_that_the_waiting_one_will_not_need(void **state)
{
    AUTO(cluster) cluster = cluster_of(8, 1);

    submit(&cluster, (struct demand){.gpus = "1", .cpus_per_task = 2});
    submit(&cluster, (struct demand){.gpus = "1", .cpus_per_task = 6});
    int64_t fits = submit(&cluster, (struct demand){.cpus_per_task = 2});
    int64_t would_delay = submit(&cluster, (struct demand){0});

    assert_state(&cluster, fits, RUNNING);
    assert_state(&cluster, would_delay, PENDING);
}

static void cancelling_a_waiting_job_lets_those_behind_it_start(void **state)
{
    AUTO(cluster) cluster = cluster_of(8, 2);

    submit(&cluster, GPUS(1));
    int64_t large = submit(&cluster, GPUS(2)), small = submit(&cluster, GPUS(1));
    assert_int_equal(cancel(&cluster, ALICE, large), 0);
    assert_state(&cluster, small, RUNNING);
}

static void a_job_behind_thousands_that_wait_is_still_reached(void **state)
{
    AUTO(cluster) cluster = cluster_of(2, 1);
    int64_t holder = submit(&cluster, GPUS(1)), first = submit(&cluster, (struct demand){0});

    for (int i = 0; i < 5000; i++)
        submit(&cluster, GPUS(1));
    int64_t last = submit(&cluster, (struct demand){0});
    assert_state(&cluster, last, PENDING);
    end_job(&cluster, first, STATE_COMPLETED);
    assert_state(&cluster, last, RUNNING);
    assert_state(&cluster, holder, RUNNING);
}

static void a_request_that_can_never_run_is_refused_and_uses_no_id(void **state)
{
    static const struct {
        struct demand demand;
        const char *cause;
    } cases[] = {
        {{.gpus = "3"}, "asks for 3 GPUs, but n1 has 2"},
        {{.gres = "gpu:t4:2,gpu:1"}, "asks for 3 GPUs, but n1 has 2"},
        {{.gpus = "a100:1"}, "of type a100, but n1 has none; its GPUs are of type t4"},
        {{.ntasks = 3, .cpus_per_task = 3}, "asks for 9 CPUs, but n1 has 8"},
        {{.mem_mib = 1001}, "1001 MiB of memory, but n1 has 1000"},
        {{.ntasks = 8, .mem_per_cpu_mib = MEM_MAX_MIB}, "of memory, but n1 has 1000"},
        {{.gres = "fpga:1"}, "there is no resource 'fpga'; the only one is gpu"},
        {{.constraint = "fast"}, "no node has the feature 'fast'"},
        {{.constraint = "(a|b"}, "Invalid feature specification"},
        {{.nodes = 2}, "2 nodes, but the partition main has 1 that would do"},
        {{.ntasks = -1}, "Task count specification invalid"},
    };
    AUTO(cluster) cluster = cluster_of(8, 2);

    each_row (row, cases) {
        AUTO(submission) submission = submission_of(row->demand);
        AUTO(error) err = {0};

        assert_int_equal(core_submit(cluster.core, ALICE, &submission, 0, &(int64_t){0}, &err), -1);
        assert_contains(err.text, row->cause);
    }
    assert_int_equal(submit(&cluster, GPUS(1)), 1);
}

static void a_retry_makes_no_second_job_unless_it_is_another_users(void **state)
{
    AUTO(cluster) cluster = cluster_of(8, 2);
    AUTO(submission) again = submission_of(GPUS(1));
    int64_t first = submit(&cluster, GPUS(1)), id;

    again.retry = true;
    assert_int_equal(core_submit(cluster.core, ALICE, &again, 0, &id, NULL), 0);
    assert_int_equal(id, first);
    assert_int_equal(core_submit(cluster.core, BOB, &again, 0, &id, NULL), 0);
    assert_int_equal(id, first + 1);
}

static void a_released_job_takes_its_place_again(void **state)
{
    AUTO(cluster) cluster = cluster_of(8, 1);
    int64_t running = submit(&cluster, GPUS(1)), held = submit(&cluster, GPUS(1));

    submit(&cluster, GPUS(1));
    assert_int_equal(core_order_job(cluster.core, ALICE, &(struct job_order){{held}}, 0, NULL), 0);
    assert_int_equal(
        core_order_job(cluster.core, BOB, &(struct job_order){{held}, JOB_RELEASE}, 0, NULL), -1);
    assert_int_equal(
        core_order_job(cluster.core, ALICE, &(struct job_order){{held}, JOB_RELEASE}, 0, NULL), 0);
    end_job(&cluster, running, STATE_COMPLETED);
    assert_state(&cluster, held, RUNNING);
}

static void an_ended_job_is_forgotten_after_min_job_age(void **state)
{
    AUTO(cluster) cluster = cluster_of(8, 1);
    int64_t id = submit(&cluster, GPUS(1));

    end_job(&cluster, id, STATE_FAILED);
    assert_int_equal(core_tick(cluster.core, cluster.now_ms + 299999), cluster.now_ms + 300000);
    assert_state(&cluster, id, FAILED);
    assert_int_equal(core_tick(cluster.core, cluster.now_ms + 300000), 0);
    assert_null(job_of(&cluster, id));

    AUTO(changes) changes = core_take_changes(cluster.core);
    assert_true(ints_contain(&changes.forgotten_jobs, id));
}

static void a_new_end_becomes_a_limit_in_whole_minutes(void **state)
{
    AUTO(cluster) cluster = cluster_of(8, 1);
    int64_t running = submit(&cluster, GPUS(1)), waiting = submit(&cluster, GPUS(1));
    int64_t start_ms = cluster.now_ms, now_ms = start_ms + 90000;
    struct job_update update = {{running}, {(char *[]){"time_limit_min"}, 1}, .end_ms = now_ms};

    assert_int_equal(core_update_job(cluster.core, ALICE, &update, now_ms, NULL), -1);
    update.end_ms = start_ms + 300000;
    assert_int_equal(core_update_job(cluster.core, ALICE, &update, now_ms, NULL), 0);
    assert_int_equal(job_of(&cluster, running)->spec.time_limit_min, 5);
    update.end_ms++;
    assert_int_equal(core_update_job(cluster.core, ALICE, &update, now_ms, NULL), -1);
    assert_int_equal(core_update_job(cluster.core, ROOT, &update, now_ms, NULL), 0);
    assert_int_equal(job_of(&cluster, running)->spec.time_limit_min, 6);
    update.job.id = waiting;
    assert_int_equal(core_update_job(cluster.core, ROOT, &update, now_ms, NULL), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(jobs_get_different_gpus_and_cpus_near_them),
        cmocka_unit_test(each_gpu_of_a_job_has_cpus_near_it),
        cmocka_unit_test(a_small_job_does_not_take_what_a_large_one_waits_for),
        cmocka_unit_test(a_job_passes_only_with_cpus_that_the_waiting_one_will_not_need),
        cmocka_unit_test(cancelling_a_waiting_job_lets_those_behind_it_start),
        cmocka_unit_test(a_job_behind_thousands_that_wait_is_still_reached),
        cmocka_unit_test(a_request_that_can_never_run_is_refused_and_uses_no_id),
        cmocka_unit_test(a_retry_makes_no_second_job_unless_it_is_another_users),
        cmocka_unit_test(a_released_job_takes_its_place_again),
        cmocka_unit_test(an_ended_job_is_forgotten_after_min_job_age),
        cmocka_unit_test(a_new_end_becomes_a_limit_in_whole_minutes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
