#include "unit.h"

#include "supervisor/timers.h"

/* The job starts at START_MS on the steady clock. */
enum {
    SECOND = 1000,
    MINUTE = 60 * SECOND,
    START_MS = 1000 * SECOND,
    WALL_MS = 7000 * SECOND,
};

static struct launch launch_of(int64_t step_id, int64_t limit_min, struct warning warning)
{
    return (struct launch){
        .job = {.spec = {.time_limit_min = limit_min, .warning = warning},
                .state = STATE_RUNNING,
                .start_ms = WALL_MS},
        .step = {.key.id = step_id, .start_ms = WALL_MS},
    };
}

static struct timers start(struct launch launch, int64_t after_ms)
{
    return timers_start(&launch, START_MS + after_ms, WALL_MS + after_ms);
}

static int64_t warning_of(struct launch launch, int64_t after_ms)
{
    struct timers timers = start(launch, after_ms);

    return timers_warning_ms(&timers);
}

static void a_warning_is_for_the_script_or_for_the_other_steps(void **state)
{
    const struct warning steps = {10, 90}, script = {10, 90, true};

    assert_int_equal(warning_of(launch_of(0, 5, steps), SECOND), START_MS + 210 * SECOND);
    assert_int_equal(warning_of(launch_of(STEP_BATCH, 5, steps), 0), 0);
    assert_int_equal(warning_of(launch_of(STEP_BATCH, 5, script), 0), START_MS + 210 * SECOND);
    assert_int_equal(warning_of(launch_of(0, 5, script), 0), 0);
    assert_int_equal(warning_of(launch_of(0, 0, steps), 0), 0);
}

static void a_step_that_starts_after_the_warning_has_none(void **state)
{
    assert_int_equal(warning_of(launch_of(1, 5, (struct warning){10, 90}), 211 * SECOND), 0);
}

static void a_warning_longer_than_the_limit_leaves_time_to_set_up(void **state)
{
    assert_int_equal(warning_of(launch_of(0, 1, (struct warning){10, 90}), SECOND),
                     START_MS + 30 * SECOND);
}

static void only_more_time_brings_a_second_warning(void **state)
{
    struct timers timers = start(launch_of(0, 5, (struct warning){10, 60}), 0);

    timers.has_warned = true;
    timers_adjust(&timers, &(struct step_terms){.left_ms = MINUTE + 20}, START_MS + 4 * MINUTE);
    assert_int_equal(timers_warning_ms(&timers), 0);
    timers_adjust(&timers, &(struct step_terms){.left_ms = 3 * MINUTE}, START_MS + 4 * MINUTE);
    assert_int_equal(timers_warning_ms(&timers), START_MS + 6 * MINUTE);
    assert_int_equal(timers_limit_ms(&timers), START_MS + 7 * MINUTE);
}

static void suspension_stops_the_steps_own_clock_too(void **state)
{
    struct launch launch = launch_of(0, 60, (struct warning){10, 60});

    launch.step.spec.time_limit_min = 2;

    struct timers timers = start(launch, 0);
    assert_int_equal(timers_limit_ms(&timers), START_MS + 2 * MINUTE);
    for (int told = 1; told <= 2; told++)
        timers_adjust(&timers, &(struct step_terms){.suspended = true}, START_MS + told * MINUTE);
    assert_true(!timers_limit_ms(&timers) && !timers_warning_ms(&timers));
    timers_adjust(&timers, &(struct step_terms){.left_ms = 59 * MINUTE}, START_MS + 10 * MINUTE);
    assert_int_equal(timers_limit_ms(&timers), START_MS + 11 * MINUTE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_warning_is_for_the_script_or_for_the_other_steps),
        cmocka_unit_test(a_step_that_starts_after_the_warning_has_none),
        cmocka_unit_test(a_warning_longer_than_the_limit_leaves_time_to_set_up),
        cmocka_unit_test(only_more_time_brings_a_second_warning),
        cmocka_unit_test(suspension_stops_the_steps_own_clock_too),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
