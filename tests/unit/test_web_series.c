/* Jobs' series and the metrics' text. */
#include "unit.h"

#include "web/exposition.h"
#include "web/series.h"

#define HOUR_MS INT64_C(3600000)

/* Jobs `first` to `last` each have two GPUs, of which the second does nothing. */
static void see(struct series_set *set, int64_t first, int64_t last, int64_t util, int64_t now_ms)
{
    AUTO(board) board = {0};
    struct board_node *node = vec_push(&board.nodes);

    for (int index = 0; index < 2; index++) {
        struct board_gpu *gpu = vec_push(&node->gpus);

        gpu->mem_mib = 1000;
        for (int64_t id = first; id <= last; id++)
            *vec_push(&gpu->holders) =
                (struct holder){id, .is_measured = true, .util = index ? 0 : util, .used_mib = 300};
    }
    series_set_add(set, &board, now_ms);
}

static bool has(const struct series_set *set, int64_t id)
{
    AUTO(series) series = series_set_copy(set, id);

    return series.points.count;
}

static void a_long_run_is_kept_whole_with_its_gap(void **state)
{
    AUTO(series_set) set = {0};

    for (int64_t ms = 0; ms < 30 * HOUR_MS; ms += 5000)
        if (ms < 10 * HOUR_MS || ms >= 20 * HOUR_MS)
            see(&set, 1, 1, ms < 10 * HOUR_MS ? 100 : 40, ms);

    AUTO(series) series = series_set_copy(&set, 1);
    assert_in_range(series.points.count, SERIES_POINTS_MAX / 3, SERIES_POINTS_MAX);
    assert_int_equal(series.points.items->at_ms, 0);
    assert_true(series.points.items[series.points.count - 1].at_ms > 29 * HOUR_MS);
    assert_int_equal(series.mem_mib, 2000);
    vec_each (point, &series.points) {
        assert_not_in_range(point->at_ms, 10 * HOUR_MS, 20 * HOUR_MS - 1);
        assert_float_equal(point->util, point->at_ms < 10 * HOUR_MS ? 50 : 20, 0.01);
        assert_float_equal(point->used_mib, 600, 0.01);
    }
}

static void a_new_job_displaces_only_one_that_has_gone(void **state)
{
    AUTO(series_set) set = {0};

    see(&set, 2, SERIES_JOBS_MAX + 1, 0, 1000);
    see(&set, 1, SERIES_JOBS_MAX + 1, 0, 2000);
    assert_false(has(&set, 1));
    see(&set, 1, SERIES_JOBS_MAX, 0, 3000);
    assert_true(has(&set, 1));
    assert_false(has(&set, SERIES_JOBS_MAX + 1));
    assert_int_equal(set.count, SERIES_JOBS_MAX);
}

static void a_label_can_hold_any_bytes(void **state)
{
    AUTO(buf) out = {0};

    family_add((struct family){&out, "x"}, 85899345920.0, LABELS("a", "\"\\\n\xff", "b", NULL));
    assert_string_equal(out.data, "berth_x{a=\"\\\"\\\\\\n?\",b=\"\"} 85899345920\n");
}

static void a_histograms_buckets_add_up(void **state)
{
    AUTO(timing) timing = {0};
    AUTO(buf) out = {0};

    timing_add(&timing, 63);
    timing_add(&timing, 65);
    timing_add(&timing, 100000000);
    family_of_timing(&out, "t", "Help.", &timing);
    assert_contains(out.data, "{le=\"0.000064\"} 1\nberth_t_bucket{le=\"0.000256\"} 2\n");
    assert_contains(out.data, "{le=\"16.777216\"} 2\nberth_t_bucket{le=\"+Inf\"} 3\n"
                              "berth_t_sum 100.000128\nberth_t_count 3\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_run_is_kept_whole_with_its_gap),
        cmocka_unit_test(a_new_job_displaces_only_one_that_has_gone),
        cmocka_unit_test(a_label_can_hold_any_bytes),
        cmocka_unit_test(a_histograms_buckets_add_up),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
