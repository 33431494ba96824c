/* The mails that follow the clock. */
#include "cluster.h"

enum {
    MINUTE_MS = 60 * 1000
};

static int64_t start_for_100_minutes(struct cluster *cluster)
{
    AUTO(submission) submission = submission_of((struct demand){0});
    int64_t id = 0;

    submission.spec.time_limit_min = 100;
    for (int event = MAIL_TIME_LIMIT; event <= MAIL_TIME_LIMIT_50; event++)
        if (event != MAIL_TIME_LIMIT_80)
            bitmap_set(&submission.spec.mail.events, event);
    assert_int_equal(core_submit(cluster->core, ALICE, &submission, cluster->now_ms, &id, NULL), 0);
    settle(cluster);
    return id;
}

/* The event of the one mail that is sent by then, or -1 if there is none. */
static int mail_by(struct cluster *cluster, int64_t now_ms)
{
    int event = -1;

    while (core_schedule(cluster->core, now_ms))
        continue;

    AUTO(effects) effects = core_take_effects(cluster->core);
    vec_each (effect, &effects) {
        if (effect->kind != EFFECT_MAIL)
            continue;
        assert_int_equal(event, -1);
        event = (int)effect->event;
    }
    return event;
}

static void each_mark_that_was_asked_for_is_mailed_once_and_on_time(void **state)
{
    AUTO(cluster) cluster = cluster_of(1, 0);
    int64_t id = start_for_100_minutes(&cluster), start_ms = cluster.now_ms;
    struct step_report report = {cluster.spool.items[0].key,
                                 {STATE_TIMEOUT, start_ms + 100 * MINUTE_MS}};

    assert_int_equal(mail_by(&cluster, start_ms + 50 * MINUTE_MS - 1), -1);
    assert_int_equal(mail_by(&cluster, start_ms + 50 * MINUTE_MS), MAIL_TIME_LIMIT_50);
    assert_int_equal(mail_by(&cluster, start_ms + 90 * MINUTE_MS - 1), -1);
    assert_int_equal(mail_by(&cluster, start_ms + 90 * MINUTE_MS), MAIL_TIME_LIMIT_90);
    assert_int_equal(mail_by(&cluster, start_ms + 99 * MINUTE_MS), -1);
    core_step_ended(cluster.core, "n1", &report, start_ms + 100 * MINUTE_MS);
    assert_int_equal(mail_by(&cluster, start_ms + 100 * MINUTE_MS), MAIL_TIME_LIMIT);
    assert_state(&cluster, id, TIMEOUT);
}

static void a_new_limit_moves_the_marks(void **state)
{
    AUTO(cluster) cluster = cluster_of(1, 0);
    int64_t id = start_for_100_minutes(&cluster), start_ms = cluster.now_ms;
    struct job_update update = {{id}, {(char *[]){"time_limit_min"}, 1}, {.time_limit_min = 10}};

    assert_int_equal(core_update_job(cluster.core, ALICE, &update, start_ms, NULL), 0);
    assert_int_equal(mail_by(&cluster, start_ms + 5 * MINUTE_MS - 1), -1);
    assert_int_equal(mail_by(&cluster, start_ms + 5 * MINUTE_MS), MAIL_TIME_LIMIT_50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_mark_that_was_asked_for_is_mailed_once_and_on_time),
        cmocka_unit_test(a_new_limit_moves_the_marks),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
