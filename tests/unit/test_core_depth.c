/* Long queues. Work is counted in slices, and never timed. */
#include "cluster.h"

enum {
    DEEP = 25000, /* more than one slice of any kind takes */
};

static int64_t add(struct cluster *cluster, struct submission borrowed)
{
    borrowed.spec.name = borrowed.spec.name ?: "job";
    borrowed.spec.work_dir = "/";
    borrowed.payload.script = "#!/bin/sh\n";

    AUTO(submission) submission = submission_copy(&borrowed);
    int64_t id = 0;
    assert_int_equal(core_submit(cluster->core, ALICE, &submission, cluster->now_ms, &id, NULL), 0);
    return id;
}

static void add_many(struct cluster *cluster, int count, struct submission submission)
{
    for (int i = 0; i < count; i++) {
        add(cluster, submission);
        settle(cluster);

        struct changes changes = core_take_changes(cluster->core);
        changes_done(&changes);
    }
}

static void order(struct cluster *cluster, int64_t id, enum job_action action)
{
    struct job_order request = {.job.id = id, .action = action};

    assert_int_equal(core_order_job(cluster->core, ALICE, &request, cluster->now_ms, NULL), 0);
    settle(cluster);
}

static void one_slice_starts_a_job_behind_a_deep_queue_of_another_kind(void **state)
{
    AUTO(cluster) cluster = cluster_of(4, 2);

    add_many(&cluster, DEEP, (struct submission){.spec.demand.gpus = "2"});

    int64_t last = add(&cluster, (struct submission){0});
    core_schedule(cluster.core, cluster.now_ms);
    assert_state(&cluster, last, RUNNING);
    assert_reason(&cluster, 2, Resources);
    assert_reason(&cluster, DEEP, Priority);
}

static void configure_ageing(struct cluster *cluster)
{
    struct config config = config_default();

    config.settings.policy.priorities.multifactor = true;
    config.settings.policy.priorities.age = 1000;
    config.settings.policy.priorities.max_age_ms = INT64_C(1000) * 1000; /* a point each second */
    core_configure(cluster->core, &config, cluster->now_ms);
    say_hello(cluster);
}

/* By the priorities that are shown, and then by id. */
static int64_t best_waiting(const struct cluster *cluster, int64_t last_id)
{
    int64_t best = 0, best_priority = 0;

    for (int64_t id = 1; id <= last_id; id++) {
        const struct job *job = job_of(cluster, id);

        if (job && job->state == STATE_PENDING && job_priority(job) > best_priority) {
            best = id;
            best_priority = job->priority;
        }
    }
    return best;
}

static void jobs_start_by_priority_whatever_order_they_became_eligible_in(void **state)
{
    const int jobs = 101; /* a prime, so that stepping by 37 comes to each */
    AUTO(cluster) cluster = cluster_of(1, 0);

    configure_ageing(&cluster);
    for (int i = 0; i < jobs; i++)
        add(&cluster, (struct submission){.spec.nice = i % 3 ? 0 : 20, .hold = true});
    for (int i = 0; i < jobs; i++) {
        order(&cluster, 1 + i * 37 % jobs, JOB_RELEASE);
        pass_time(&cluster, i % 4);
    }
    for (int left = jobs - 1; left > 0; left--) {
        pass_time(&cluster, 17); /* in the end all are as old as counts, and tie */

        AUTO(standings)
        standings =
            core_standings(cluster.core, ROOT, &(struct standings_query){true}, cluster.now_ms);
        int64_t best = best_waiting(&cluster, jobs);
        assert_int_equal(standings.jobs.count, left);
        vec_each (standing, &standings.jobs)
            assert_int_equal(standing->priority, job_of(&cluster, standing->job_id)->priority);
        end_step(&cluster, 0, STATE_COMPLETED);
        assert_state(&cluster, best, RUNNING);
    }
}

static size_t count_standings(struct cluster *cluster, struct standings_query query)
{
    AUTO(standings) standings = core_standings(cluster->core, ROOT, &query, cluster->now_ms);

    return standings.jobs.count;
}

static void only_the_jobs_that_are_asked_for_are_given_a_standing(void **state)
{
    AUTO(cluster) cluster = cluster_of(1, 0);

    configure_ageing(&cluster);
    add_many(&cluster, 10, (struct submission){0});
    assert_int_equal(count_standings(&cluster, (struct standings_query){0}), 0);
    assert_int_equal(
        count_standings(&cluster, (struct standings_query){true, {(int64_t[]){1, 5, 99}, 3}}), 1);
    assert_int_equal(
        count_standings(&cluster, (struct standings_query){true, .uids = {&ALICE.uid, 1}}), 9);
    assert_int_equal(
        count_standings(&cluster, (struct standings_query){true, .uids = {&BOB.uid, 1}}), 0);
}

static void standings_come_in_pages_that_leave_no_job_out(void **state)
{
    const int queued = 2500;
    AUTO(cluster) cluster = cluster_of(1, 0);
    struct standings_query query = {true};
    int64_t next_id = DEEP + 2;
    int pages = 0;

    configure_ageing(&cluster);
    add_many(&cluster, DEEP, (struct submission){.hold = true});
    add_many(&cluster, 1 + queued, (struct submission){0});
    do {
        AUTO(standings) page = core_standings(cluster.core, ROOT, &query, cluster.now_ms);

        vec_each (standing, &page.jobs)
            assert_int_equal(standing->job_id, next_id++);
        assert_int_equal(page.shares.count > 0, pages++ == 0);
        query.after_id = page.last_id;
    } while (query.after_id);
    assert_int_equal(next_id, DEEP + 2 + queued);
    assert_int_equal(pages, 4);
}

static void old_jobs_are_forgotten_in_slices_and_an_arrays_script_last(void **state)
{
    AUTO(cluster) cluster = cluster_of(1, 0);
    AUTO(ints) forgotten = {0};
    const int64_t tasks = 3, jobs = 5000;
    int slices = 0;

    int64_t array = add(&cluster, (struct submission){.array = {&(struct span){1, tasks, 1}, 1}});
    settle(&cluster);
    for (int64_t i = 0; i < jobs; i++)
        cancel(&cluster, ALICE, add(&cluster, (struct submission){.hold = true}));
    while (cluster.spool.count)
        end_step(&cluster, 0, STATE_COMPLETED);
    cluster.now_ms += INT64_C(300) * 1000;
    for (bool has_more = true; has_more; slices++) {
        has_more = core_tick(cluster.core, cluster.now_ms) == cluster.now_ms;

        AUTO(changes) changes = core_take_changes(cluster.core);
        vec_each (id, &changes.forgotten_jobs)
            *vec_push(&forgotten) = *id;
    }
    assert_in_range(slices, 2, 10);
    assert_int_equal(forgotten.count, jobs + tasks);
    assert_true(forgotten.items && forgotten.items[forgotten.count - 1] == array);
    assert_null(job_of(&cluster, jobs / 2));
    assert_state(&cluster, submit(&cluster, (struct demand){0}), RUNNING);
}

static void singletons_run_in_turn_and_see_jobs_that_came_before_them(void **state)
{
    const struct submission singleton = {.spec = {.name = "turn", .dependency = "singleton"}};
    AUTO(cluster) cluster = cluster_of(8, 0);

    add_many(&cluster, 1, (struct submission){.spec.name = "turn", .hold = true});
    add_many(&cluster, 50, singleton);
    assert_int_equal(cluster.launches, 0);
    order(&cluster, 1, JOB_RELEASE);
    for (int64_t id = 1; id <= 51; id++) {
        assert_int_equal(cluster.spool.count, 1);
        assert_state(&cluster, id, RUNNING);
        end_job(&cluster, id, STATE_COMPLETED);
    }
}

static void a_singleton_starts_once_a_younger_namesake_is_requeued(void **state)
{
    AUTO(cluster) cluster = cluster_of(8, 0);

    add_many(&cluster, 1, (struct submission){0});
    add_many(&cluster, 1, (struct submission){.spec.dependency = "singleton"});
    add_many(&cluster, 1, (struct submission){0});
    end_job(&cluster, 1, STATE_COMPLETED);
    assert_reason(&cluster, 2, Dependency);
    order(&cluster, 3, JOB_REQUEUE_AND_HOLD);
    end_job(&cluster, 3, STATE_CANCELLED);
    assert_state(&cluster, 3, PENDING);
    assert_state(&cluster, 2, RUNNING);
}

static void an_alarm_rings_again_after_the_clock_is_set_back(void **state)
{
    AUTO(cluster) cluster = cluster_of(1, 0);

    add_many(&cluster, 1, (struct submission){0});
    add_many(&cluster, 1, (struct submission){.spec.begin_ms = 60000});
    pass_time(&cluster, 70);
    core_clock_jumped(cluster.core, -30000);
    pass_time(&cluster, -30);
    order(&cluster, 2, JOB_HOLD);
    order(&cluster, 2, JOB_RELEASE);
    end_job(&cluster, 1, STATE_COMPLETED);
    assert_reason(&cluster, 2, BeginTime);
    pass_time(&cluster, 30);
    assert_state(&cluster, 2, RUNNING);
}

static void alarms_ring_in_order_of_time(void **state)
{
    const int jobs = 101;
    AUTO(cluster) cluster = cluster_of(128, 0);

    for (int64_t i = 0; i < jobs; i++)
        add_many(&cluster, 1, (struct submission){.spec.begin_ms = 2000 + i * 37 % jobs * 1000});
    for (int second = 1; second <= jobs; second++) {
        pass_time(&cluster, 1);
        assert_int_equal(cluster.launches, second);
    }
}

static void a_retry_finds_its_job_among_many(void **state)
{
    AUTO(cluster) cluster = cluster_of(1, 0);
    int64_t first = add(&cluster, (struct submission){.spec.token = "mine", .hold = true});

    add_many(&cluster, 300, (struct submission){.spec.token = "other", .hold = true});
    assert_int_equal(add(&cluster, (struct submission){.spec.token = "mine", .retry = true}),
                     first);
    assert_int_equal(add(&cluster, (struct submission){.spec.token = "new", .retry = true}), 302);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_slice_starts_a_job_behind_a_deep_queue_of_another_kind),
        cmocka_unit_test(jobs_start_by_priority_whatever_order_they_became_eligible_in),
        cmocka_unit_test(only_the_jobs_that_are_asked_for_are_given_a_standing),
        cmocka_unit_test(standings_come_in_pages_that_leave_no_job_out),
        cmocka_unit_test(old_jobs_are_forgotten_in_slices_and_an_arrays_script_last),
        cmocka_unit_test(singletons_run_in_turn_and_see_jobs_that_came_before_them),
        cmocka_unit_test(a_singleton_starts_once_a_younger_namesake_is_requeued),
        cmocka_unit_test(an_alarm_rings_again_after_the_clock_is_set_back),
        cmocka_unit_test(alarms_ring_in_order_of_time),
        cmocka_unit_test(a_retry_finds_its_job_among_many),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
