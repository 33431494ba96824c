#include "unit.h"

#include <time.h>

#include "cli/moment.h"
#include "cli/output/times.h"
#include "cli/sacct/window.h"

#define NOW_MS INT64_C(1750000000500) /* 2025-06-15T15:06:40.5 */

static int64_t at(const char *text)
{
    int64_t at_ms = -1;

    assert_true(moment_parse(text, NOW_MS, &at_ms));
    return at_ms;
}

static void every_form_of_time_is_understood(void **state)
{
    static const char *const cases[][2] = {
        {"2024-12-25", "2024-12-25T00:00:00"},
        {"2024-12-25T10:30", "2024-12-25T10:30:00"},
        {"2024-12-25 10:30:05", "2024-12-25T10:30:05"},
        {"1970-01-01-00:00:01", "1970-01-01T00:00:01"},
        {"1231", "2025-12-31T00:00:00"},
        {"122524", "2024-12-25T00:00:00"},
        {"1/2", "2025-01-02T00:00:00"},
        {"12.25.24-10:30", "2024-12-25T10:30:00"},
        {"23:30", "2025-06-15T23:30:00"},
        {"1:30PM", "2025-06-15T13:30:00"},
        {"12:30am", "2025-06-15T00:30:00"},
        {"midnight", "2025-06-15T00:00:00"},
        {"teatime", "2025-06-15T16:00:00"},
        {"tomorrow", "2025-06-16T00:00:00"},
        {"NOW", "2025-06-15T15:06:40"},
        {"now-5", "2025-06-15T15:06:35"},
        {"now+1hour", "2025-06-15T16:06:40"},
        {"now-2weeks", "2025-06-01T15:06:40"},
    };

    each_row (row, cases)
        assert_text(times_format_stamp(at((*row)[0]), NULL, 0), (*row)[1]);
}

static void a_time_to_begin_lies_ahead_if_it_can(void **state)
{
    static const char *const cases[][2] = {
        {"15:07", "2025-06-15T15:07:00"},          {"15:06", "2025-06-16T15:06:00"},
        {"4:00 PM", "2025-06-15T16:00:00"},        {"noon", "2025-06-16T12:00:00"},
        {"midnight", "2025-06-16T00:00:00"},       {"today", "2025-06-15T00:00:00"},
        {"Tomorrow 16:00", "2025-06-16T16:00:00"}, {"06/15", "2026-06-15T00:00:00"},
        {"06/15-23:00", "2025-06-15T23:00:00"},    {"2020-01-01", "2020-01-01T00:00:00"},
        {"now + 1 hour", "2025-06-15T16:06:40"},
    };

    each_row (row, cases) {
        int64_t at_ms = -1;

        assert_true(moment_parse_ahead((*row)[0], NOW_MS, &at_ms));
        assert_text(times_format_stamp(at_ms, NULL, 0), (*row)[1]);
    }
}

static void other_text_is_not_a_time(void **state)
{
    static const char *const cases[] = {
        "",         "yesterday",  "2024-13-01", "2024-12-25T10",
        "24-12-25", "12/25/2024", "25:00",      "now-",
        "now5",     "now-2d",     "now-3min",   "now-99999999999999999999weeks",
    };
    int64_t at_ms;

    each_row (text, cases)
        assert_false(moment_parse(*text, NOW_MS, &at_ms));
}

static bool shows(const struct job *job, const char *ids, const char *states, const char *since,
                  const char *until)
{
    AUTO(selection) selection = {0};
    struct window window;

    assert_int_equal(selection_add_jobs(&selection, ids ?: "", NULL), 0);
    if (states)
        assert_int_equal(selection_add_states(&selection, states, NULL), 0);
    assert_int_equal(window_parse(&window, since, until, &selection, NOW_MS, NULL), 0);
    return window_has_job(&window, &selection, job);
}

static void the_window_starts_at_midnight_unless_ids_are_given(void **state)
{
    struct job job = {.state = STATE_COMPLETED, .end_ms = at("today") - 1};

    job.submit_ms = job.eligible_ms = job.start_ms = at("now-2days");
    assert_false(shows(&job, NULL, NULL, NULL, NULL));
    assert_true(shows(&job, "1", NULL, NULL, NULL));
    assert_true(shows(&job, NULL, NULL, "now-1day", NULL));
    assert_false(shows(&job, NULL, NULL, "now-4days", "now-3days"));
    job.end_ms++;
    assert_true(shows(&job, NULL, NULL, NULL, NULL));
}

static void a_state_selects_jobs_that_had_it_in_the_window(void **state)
{
    const struct job job = {.state = STATE_FAILED,
                            .submit_ms = at("09:00"),
                            .eligible_ms = at("09:00"),
                            .start_ms = at("10:00"),
                            .end_ms = at("11:00") + 700};

    assert_false(shows(&job, NULL, "PD,R,F", NULL, NULL));
    assert_true(shows(&job, NULL, "PD", "09:30", NULL));
    assert_false(shows(&job, NULL, "R,F", "09:30", NULL));
    assert_true(shows(&job, NULL, "R", "10:30", NULL));
    assert_true(shows(&job, NULL, "F", "10:30", "11:00"));
    assert_false(shows(&job, NULL, "F", "10:30", "10:59"));
    assert_true(shows(&job, "1", "R", NULL, NULL));
    assert_false(shows(&job, "1", "CD,PREEMPTED", NULL, NULL));
}

static void a_held_job_is_shown_only_by_id(void **state)
{
    const struct job job = {.submit_ms = at("09:00"), .reason = REASON_HELD_BY_USER};

    assert_false(shows(&job, NULL, NULL, NULL, NULL));
    assert_true(shows(&job, "1", NULL, NULL, NULL));
    assert_false(shows(&job, "1", "PD", NULL, NULL));
}

static void a_completing_job_counts_as_its_outcome(void **state)
{
    const struct job job = {
        .state = STATE_COMPLETING, .outcome = STATE_TIMEOUT, .start_ms = at("10:00")};

    assert_true(shows(&job, "1", "TO", NULL, NULL));
    assert_false(shows(&job, "1", "CD", NULL, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_of_time_is_understood),
        cmocka_unit_test(a_time_to_begin_lies_ahead_if_it_can),
        cmocka_unit_test(other_text_is_not_a_time),
        cmocka_unit_test(the_window_starts_at_midnight_unless_ids_are_given),
        cmocka_unit_test(a_state_selects_jobs_that_had_it_in_the_window),
        cmocka_unit_test(a_held_job_is_shown_only_by_id),
        cmocka_unit_test(a_completing_job_counts_as_its_outcome),
    };

    setenv("TZ", "UTC", 1);
    tzset();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
