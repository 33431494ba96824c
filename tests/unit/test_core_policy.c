/* Backfill, fair share, limits and preemption, where they need hours to pass. */
#include "cluster.h"

#define GPUS(count) ((struct demand){.gpus = #count})

enum {
    MINUTE_MS = 60 * 1000
};

static int64_t submit_as(struct cluster *cluster, struct caller caller, struct job_spec spec)
{
    AUTO(submission) submission = submission_of(spec.demand);
    int64_t id = 0;

    spec.name = "job";
    spec.work_dir = "/";
    job_spec_done(&submission.spec);
    submission.spec = job_spec_copy(&spec);
    assert_int_equal(core_submit(cluster->core, caller, &submission, cluster->now_ms, &id, NULL),
                     0);
    settle(cluster);
    return id;
}

static int64_t timed(struct cluster *cluster, struct demand demand, int64_t minutes)
{
    return submit_as(cluster, ALICE,
                     (struct job_spec){.demand = demand, .time_limit_min = minutes});
}

static char *why(struct cluster *cluster, int64_t id, int64_t *start_ms)
{
    AUTO(explanation) explanation = {0};

    assert_int_equal(core_explain(cluster->core, BOB, &(struct job_ref){id}, cluster->now_ms,
                                  &explanation, NULL),
                     0);
    strv_add_all(&explanation.causes, explanation.advice.items);
    if (start_ms)
        *start_ms = explanation.forecast.start_ms;
    return strv_join(&explanation.causes, " ");
}

static void a_short_job_fills_the_gap_before_a_large_one_and_a_long_one_does_not(void **state)
{
    AUTO(cluster) cluster = cluster_of(16, 8);
    int64_t busy = timed(&cluster, GPUS(6), 60), large = timed(&cluster, GPUS(8), 120);
    int64_t slow = timed(&cluster, GPUS(1), 600), quick = timed(&cluster, GPUS(1), 10), start_ms;

    assert_state(&cluster, quick, RUNNING);
    assert_reason(&cluster, large, Resources);
    assert_reason(&cluster, slow, Priority);
    end_job(&cluster, quick, STATE_COMPLETED);
    assert_text(why(&cluster, large, &start_ms),
                "It is next in line. n1: the job needs 8 GPUs, and 2 are free, so it lacks 6. "
                "With --gpus=2 it would start now.");
    assert_int_equal(start_ms, cluster.now_ms + 60 * MINUTE_MS);
    assert_text(why(&cluster, slow, &start_ms),
                "1 job is ahead of it: 2. n1: room now, but a job ahead needs it before this one "
                "would end. With --time=60 it would start now.");
    assert_int_equal(start_ms, cluster.now_ms + 180 * MINUTE_MS);
    end_job(&cluster, busy, STATE_COMPLETED);
    assert_state(&cluster, large, RUNNING);
}

static void a_long_job_may_have_what_the_job_ahead_will_not_need(void **state)
{
    AUTO(cluster) cluster = cluster_of(16, 8);

    timed(&cluster, GPUS(2), 5);
    timed(&cluster, GPUS(6), 60);
    end_job(&cluster, 1, STATE_COMPLETED);
    timed(&cluster, GPUS(7), 60);
    assert_state(&cluster, timed(&cluster, GPUS(1), 600), RUNNING);
    assert_state(&cluster, timed(&cluster, GPUS(1), 600), PENDING);
}

static void time_min_shortens_a_job_to_its_gap_and_a_deadline_drops_one(void **state)
{
    AUTO(cluster) cluster = cluster_of(16, 8);

    timed(&cluster, GPUS(6), 60);
    timed(&cluster, GPUS(8), 120);

    int64_t id =
        submit_as(&cluster, ALICE,
                  (struct job_spec){.demand = GPUS(1), .time_limit_min = 600, .time_min = 20});
    assert_state(&cluster, id, RUNNING);
    assert_int_equal(job_of(&cluster, id)->spec.time_limit_min, 60);

    id = submit_as(&cluster, ALICE,
                   (struct job_spec){.demand = GPUS(4),
                                     .time_limit_min = 10,
                                     .deadline_ms = cluster.now_ms + 30 * MINUTE_MS});
    pass_time(&cluster, 20 * 60);
    assert_state(&cluster, id, PENDING);
    pass_time(&cluster, 60);
    assert_state(&cluster, id, DEADLINE);
}

static void why_warns_of_a_deadline_only_if_the_forecast_misses_it(void **state)
{
    AUTO(cluster) cluster = cluster_of(16, 8);
    struct job_spec spec = {.demand = GPUS(1), .time_limit_min = 10};

    timed(&cluster, GPUS(8), 60);
    spec.deadline_ms = cluster.now_ms + 70 * MINUTE_MS;
    assert_text(why(&cluster, submit_as(&cluster, ALICE, spec), NULL),
                "It is next in line. n1: the job needs 1 GPU, and none is free.");
    spec.deadline_ms -= MINUTE_MS;

    AUTO_FREE char *text = why(&cluster, submit_as(&cluster, ALICE, spec), NULL);
    assert_contains(text, "Unless it can start within 59 minutes, it will miss its --deadline");
    spec.dependency = "afterok:1";

    AUTO_FREE char *unqueued = why(&cluster, submit_as(&cluster, ALICE, spec), NULL);
    assert_contains(unqueued, "it will miss its --deadline");
}

static void one_users_sweep_does_not_bury_anothers_job(void **state)
{
    AUTO(cluster) cluster = cluster_of(8, 2);

    for (int count = 0; count < 1000; count++)
        submit(&cluster, GPUS(1));
    cluster.now_ms += 1000;

    int64_t id = submit_as(&cluster, BOB, (struct job_spec){.demand = GPUS(1)});
    end_job(&cluster, 1, STATE_COMPLETED);
    assert_state(&cluster, id, RUNNING);
}

static void use_halves_in_each_half_life(void **state)
{
    AUTO(cluster) cluster = cluster_of(8, 2);
    int64_t id = submit(&cluster, GPUS(2));

    pass_time(&cluster, 10 * 60);
    end_job(&cluster, id, STATE_COMPLETED);

    AUTO(standings)
    before = core_standings(cluster.core, ALICE, &(struct standings_query){true}, cluster.now_ms);
    AUTO(standings)
    after = core_standings(cluster.core, ALICE, &(struct standings_query){true},
                           cluster.now_ms + INT64_C(7) * 24 * 60 * MINUTE_MS);
    assert_int_equal(before.shares.items[1].usage_s, 1200);
    assert_int_equal(after.shares.items[1].usage_s, 600);
}

static void put_book(struct cluster *cluster, struct book *book)
{
    assert_int_equal(core_put_book(cluster->core, ROOT, book, cluster->now_ms, NULL), 0);
    settle(cluster);
}

static void limit_all(struct cluster *cluster, enum limit_kind kind, const char *tres,
                      int64_t value)
{
    AUTO(book) book = core_book(cluster->core, ROOT);

    *vec_push(&book.qos.items[0].limits) = (struct limit){kind, str_copy(tres), value};
    put_book(cluster, &book);
}

static void an_untyped_request_is_steered_round_a_typed_limit_and_never_past_it(void **state)
{
    AUTO(cluster) cluster = cluster_of(8, 4);

    str_set(&cluster.node.inventory.gpus.items[3].type, "a100");
    say_hello(&cluster);
    limit_all(&cluster, LIMIT_MAX_TRES_PER_USER, "gres/gpu:t4", 1);
    submit(&cluster, GPUS(1));
    assert_string_equal(job_of(&cluster, submit(&cluster, GPUS(1)))->grants.items->gpus.items->type,
                        "a100");

    int64_t id = submit(&cluster, GPUS(1));
    assert_string_equal(job_reason(job_of(&cluster, id)), "QOSMaxGRESPerUser");
    AUTO_FREE char *text = why(&cluster, id, NULL);
    assert_contains(text, "With what is free now it would pass a limit: the QOS normal has "
                          "MaxTRESPerUser=gres/gpu:t4=1; 1 is in use, and the job would add 1.");
    assert_null(strstr(text, "would start now"));
    assert_state(&cluster, submit_as(&cluster, BOB, (struct job_spec){.demand = GPUS(1)}), RUNNING);
}

static void spent_minutes_end_a_groups_jobs_and_start_no_more(void **state)
{
    AUTO(cluster) cluster = cluster_of(8, 4);

    limit_all(&cluster, LIMIT_GRP_TRES_MINS, "gres/gpu", 100);

    int64_t id = submit(&cluster, GPUS(2));
    pass_time(&cluster, 49 * 60);
    assert_state(&cluster, id, RUNNING);
    pass_time(&cluster, 2 * 60);
    end_job(&cluster, id, STATE_TIMEOUT);
    assert_state(&cluster, id, TIMEOUT);
    assert_string_equal(job_reason(job_of(&cluster, submit(&cluster, GPUS(1)))),
                        "QOSGrpGRESMinutes");
    assert_state(&cluster, submit(&cluster, (struct demand){0}), RUNNING);
}

static struct cluster with_urgent_qos(int64_t grace_s)
{
    struct cluster cluster = cluster_of(16, 8);
    struct config config = config_default();

    config.settings.policy.preempt_type = PREEMPT_BY_QOS;
    config.settings.policy.preempt_mode = PREEMPT_REQUEUE;
    core_configure(cluster.core, &config, cluster.now_ms);
    say_hello(&cluster);

    AUTO(book) book = core_book(cluster.core, ROOT);
    book.qos.items[0].grace_s = grace_s;
    *vec_push(&book.qos) = (struct qos){str_copy("urgent"), .usage_percent = 100};
    strv_add(&book.qos.items[1].preempts, NORMAL_QOS);
    strv_add(&book.associations.items[0].qos, "urgent");
    put_book(&cluster, &book);
    return cluster;
}

static void preemption_takes_the_fewest_and_then_the_smallest_after_their_grace(void **state)
{
    AUTO(cluster) cluster = with_urgent_qos(120);
    int64_t ids[] = {submit(&cluster, GPUS(1)), submit(&cluster, GPUS(1)),
                     submit(&cluster, GPUS(4)), submit(&cluster, GPUS(2))};
    int64_t urgent =
        submit_as(&cluster, BOB, (struct job_spec){.demand = GPUS(2), .qos = "urgent"});

    pass_time(&cluster, 60);
    assert_state(&cluster, ids[3], RUNNING);
    pass_time(&cluster, 60);
    for (int i = 0; i < 3; i++)
        assert_state(&cluster, ids[i], RUNNING);
    assert_state(&cluster, ids[3], COMPLETING);
    end_job(&cluster, ids[3], STATE_PREEMPTED);
    assert_state(&cluster, urgent, RUNNING);
    assert_state(&cluster, ids[3], PENDING);
}

static void nobody_is_preempted_in_vain(void **state)
{
    AUTO(cluster) cluster = with_urgent_qos(0);
    int64_t small = submit(&cluster, GPUS(2));

    submit_as(&cluster, BOB, (struct job_spec){.demand = GPUS(6), .qos = "urgent"});
    submit_as(&cluster, BOB, (struct job_spec){.demand = GPUS(3), .qos = "urgent"});
    assert_state(&cluster, small, RUNNING);
}

static void urgent_jobs_give_notice_side_by_side_even_behind_one_that_cannot(void **state)
{
    AUTO(cluster) cluster = with_urgent_qos(600);
    struct job_spec urgent = {.demand = GPUS(2), .qos = "urgent", .time_limit_min = 600};
    int64_t ids[3];

    submit_as(&cluster, BOB, urgent);
    for (int i = 0; i < 3; i++)
        ids[i] = timed(&cluster, GPUS(2), 300);
    submit_as(&cluster, BOB, (struct job_spec){.demand = GPUS(8), .qos = "urgent"});
    submit_as(&cluster, BOB, urgent); /* it would delay the large one */
    assert_int_equal(job_of(&cluster, ids[2])->preempt_ms, 0);
    urgent.time_limit_min = 10;
    submit_as(&cluster, BOB, urgent);
    submit_as(&cluster, BOB, urgent);
    assert_int_equal(job_of(&cluster, ids[0])->preempt_ms, 0);
    for (int i = 1; i < 3; i++)
        assert_int_equal(job_of(&cluster, ids[i])->preempt_ms, cluster.now_ms + 10 * MINUTE_MS);
}

static void nobody_is_preempted_for_a_job_that_a_typed_limit_would_stop(void **state)
{
    AUTO(cluster) cluster = with_urgent_qos(0);
    AUTO(book) book = core_book(cluster.core, ROOT);
    int64_t id = submit(&cluster, GPUS(8));

    *vec_push(&book.qos.items[1].limits) =
        (struct limit){LIMIT_GRP_TRES, str_copy("gres/gpu:t4"), 0};
    put_book(&cluster, &book);
    submit_as(&cluster, BOB, (struct job_spec){.demand = GPUS(1), .qos = "urgent"});
    assert_state(&cluster, id, RUNNING);
}

static void a_second_partition_lends_a_job_no_tier_in_its_first(void **state)
{
    AUTO(cluster) cluster = cluster_of(8, 1);
    struct config config = config_default();

    *vec_push(&config.partitions) = (struct partition){str_copy("high"), .all_nodes = true,
                                                       .priority_tier = 9, .max_time_min = 10};
    core_configure(cluster.core, &config, cluster.now_ms);
    say_hello(&cluster);

    int64_t running = timed(&cluster, GPUS(1), 60), earlier = timed(&cluster, GPUS(1), 60);
    submit_as(&cluster, ALICE,
              (struct job_spec){.demand = GPUS(1), .partition = "main,high", .time_limit_min = 60});
    end_job(&cluster, running, STATE_COMPLETED);
    assert_state(&cluster, earlier, RUNNING);
}

static void a_job_that_wants_a_node_to_its_user_is_not_passed_for_ever(void **state)
{
    AUTO(cluster) cluster = cluster_of(8, 4);
    int64_t start_ms;

    timed(&cluster, GPUS(1), 60);

    int64_t id =
        submit_as(&cluster, BOB, (struct job_spec){.demand = {.exclusive = EXCLUSIVE_USER}});
    free(why(&cluster, id, &start_ms));
    assert_int_equal(start_ms, cluster.now_ms + 60 * MINUTE_MS);
    assert_state(&cluster, timed(&cluster, GPUS(1), 61), PENDING);
}

static void a_long_queue_of_one_kind_leaves_the_job_behind_it_its_place(void **state)
{
    AUTO(cluster) cluster = cluster_of(8, 1);

    timed(&cluster, GPUS(1), 6000);
    timed(&cluster, (struct demand){.ntasks = 3}, 60);
    for (int count = 0; count < 600; count++)
        timed(&cluster, GPUS(1), 60);
    timed(&cluster, (struct demand){.ntasks = 7}, 60);
    assert_state(&cluster, timed(&cluster, (struct demand){0}, 61), PENDING);
    assert_state(&cluster, timed(&cluster, (struct demand){0}, 60), RUNNING);
}

static void a_job_that_is_slow_to_end_keeps_the_next_its_place(void **state)
{
    AUTO(cluster) cluster = cluster_of(8, 2);
    int64_t slow = timed(&cluster, GPUS(1), 60);

    timed(&cluster, GPUS(2), 1);
    timed(&cluster, GPUS(1), 500);
    cancel(&cluster, ALICE, slow);
    pass_time(&cluster, 2 * 3600);
    assert_state(&cluster, timed(&cluster, GPUS(1), 600), PENDING);
}

static void test_only_takes_the_place_that_the_job_would_have(void **state)
{
    AUTO(cluster) cluster = cluster_of(8, 1);
    AUTO(submission) submission = submission_of(GPUS(1));
    AUTO(forecast) forecast = {0};

    for (int count = 0; count < 10; count++)
        timed(&cluster, GPUS(1), 60);
    pass_time(&cluster, 600);
    assert_int_equal(
        core_test_submit(cluster.core, BOB, &submission, cluster.now_ms, &forecast, NULL), 0);
    assert_int_equal(forecast.start_ms, cluster.now_ms + 50 * MINUTE_MS);
}

static void neither_an_update_nor_a_requeue_passes_a_limit_on_submissions(void **state)
{
    AUTO(cluster) cluster = with_urgent_qos(0);
    int64_t ended = submit(&cluster, GPUS(1));

    end_job(&cluster, ended, STATE_COMPLETED);
    limit_all(&cluster, LIMIT_MAX_SUBMIT_JOBS, NULL, 1);
    submit(&cluster, GPUS(1));

    int64_t other =
        submit_as(&cluster, ALICE, (struct job_spec){.qos = "urgent", .begin_ms = INT32_MAX});
    struct job_update update = {{other}, {(char *[]){"qos"}, 1}, {.qos = NORMAL_QOS}};
    assert_int_equal(core_update_job(cluster.core, ALICE, &update, cluster.now_ms, NULL), -1);
    assert_int_equal(core_order_job(cluster.core, ALICE, &(struct job_order){{ended}, JOB_REQUEUE},
                                    cluster.now_ms, NULL),
                     -1);
}

static void shares_add_up_under_their_name_and_are_billed_by_their_part(void **state)
{
    AUTO(cluster) cluster = cluster_of(8, 1);
    struct demand quarter = {.gres = "gpumem:4G"};

    cluster.node.inventory.gpus.items[0].mem_mib = 16 << 10;
    say_hello(&cluster);
    limit_all(&cluster, LIMIT_MAX_TRES_PER_USER, "gres/gpumem", INT64_C(6) << 30);
    assert_state(&cluster, submit(&cluster, quarter), RUNNING);
    assert_string_equal(job_reason(job_of(&cluster, submit(&cluster, quarter))),
                        "QOSMaxGRESPerUser");

    AUTO(standings)
    standings = core_standings(cluster.core, ALICE, &(struct standings_query){true},
                               cluster.now_ms + 400 * 1000);
    assert_int_equal(standings.shares.items[1].usage_s, 100);

    AUTO(tallies) asked = tallies_of_demand(&quarter);
    assert_int_equal(tallies_get(&asked, "gres/gpu"), 1);
}

static void an_array_whose_task_is_requeued_past_its_deadline_is_still_forgotten(void **state)
{
    AUTO(cluster) cluster = cluster_of(8, 1);
    AUTO(submission) submission = submission_of((struct demand){0});
    AUTO(job_order) order = {.action = JOB_REQUEUE};

    spans_parse(&submission.array, "0-1");
    submission.spec.deadline_ms = cluster.now_ms + 2 * MINUTE_MS;
    core_submit(cluster.core, ALICE, &submission, cluster.now_ms, &(int64_t){0}, NULL);
    settle(&cluster);
    end_job(&cluster, 1, STATE_COMPLETED);
    end_job(&cluster, 2, STATE_COMPLETED);
    pass_time(&cluster, 90);
    job_ref_parse(&order.job, "1_0");
    assert_int_equal(core_order_job(cluster.core, ALICE, &order, cluster.now_ms, NULL), 0);
    assert_state(&cluster, 2, DEADLINE);
    pass_time(&cluster, 301);
    assert_null(job_of(&cluster, 1) ?: job_of(&cluster, 2));
}

static void before_maintenance_only_jobs_that_end_in_time_start(void **state)
{
    AUTO(cluster) cluster = cluster_of(8, 2);
    int64_t start_ms = cluster.now_ms + 60 * MINUTE_MS, end_ms = start_ms + 30 * MINUTE_MS,
            forecast_ms;
    AUTO(reservation_request)
    request = {RESERVATION_CREATE, {str_copy("upgrade"), start_ms, end_ms, .maintenance = true}};

    vec_push(&request.reservation.uids);
    assert_int_equal(core_change_reservation(cluster.core, ALICE, &request, cluster.now_ms, NULL),
                     -1);
    assert_int_equal(core_change_reservation(cluster.core, ROOT, &request, cluster.now_ms, NULL),
                     0);

    int64_t late = timed(&cluster, GPUS(1), 61);
    assert_string_equal(job_reason(job_of(&cluster, late)),
                        "ReqNodeNotAvail, Reserved for maintenance");
    AUTO_FREE char *text = why(&cluster, late, &forecast_ms);
    assert_contains(text, "n1: reserved for maintenance (upgrade) before the job would end.");
    assert_int_equal(forecast_ms, end_ms);
    assert_state(&cluster, timed(&cluster, GPUS(1), 60), RUNNING);
    pass_time(&cluster, 90 * 60);
    assert_state(&cluster, late, RUNNING);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_short_job_fills_the_gap_before_a_large_one_and_a_long_one_does_not),
        cmocka_unit_test(a_long_job_may_have_what_the_job_ahead_will_not_need),
        cmocka_unit_test(time_min_shortens_a_job_to_its_gap_and_a_deadline_drops_one),
        cmocka_unit_test(why_warns_of_a_deadline_only_if_the_forecast_misses_it),
        cmocka_unit_test(one_users_sweep_does_not_bury_anothers_job),
        cmocka_unit_test(use_halves_in_each_half_life),
        cmocka_unit_test(an_untyped_request_is_steered_round_a_typed_limit_and_never_past_it),
        cmocka_unit_test(spent_minutes_end_a_groups_jobs_and_start_no_more),
        cmocka_unit_test(preemption_takes_the_fewest_and_then_the_smallest_after_their_grace),
        cmocka_unit_test(nobody_is_preempted_in_vain),
        cmocka_unit_test(urgent_jobs_give_notice_side_by_side_even_behind_one_that_cannot),
        cmocka_unit_test(nobody_is_preempted_for_a_job_that_a_typed_limit_would_stop),
        cmocka_unit_test(a_second_partition_lends_a_job_no_tier_in_its_first),
        cmocka_unit_test(a_job_that_wants_a_node_to_its_user_is_not_passed_for_ever),
        cmocka_unit_test(a_long_queue_of_one_kind_leaves_the_job_behind_it_its_place),
        cmocka_unit_test(a_job_that_is_slow_to_end_keeps_the_next_its_place),
        cmocka_unit_test(test_only_takes_the_place_that_the_job_would_have),
        cmocka_unit_test(neither_an_update_nor_a_requeue_passes_a_limit_on_submissions),
        cmocka_unit_test(shares_add_up_under_their_name_and_are_billed_by_their_part),
        cmocka_unit_test(an_array_whose_task_is_requeued_past_its_deadline_is_still_forgotten),
        cmocka_unit_test(before_maintenance_only_jobs_that_end_in_time_start),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
