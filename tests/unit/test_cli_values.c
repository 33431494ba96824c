#include "unit.h"

#include <time.h>

#include "cli/output/times.h"
#include "cli/output/tres.h"

#define DAY_MS (24 * 3600 * INT64_C(1000))
#define NOW_MS INT64_C(1750000000000) /* Sunday 2025-06-15T15:06:40 */

static void durations_have_two_forms(void **state)
{
    static const struct {
        int64_t seconds;
        const char *span;
        const char *clock;
    } cases[] = {
        {0, "0:00", "00:00:00"},
        {3599, "59:59", "00:59:59"},
        {5400, "1:30:00", "01:30:00"},
        {86400, "1-00:00:00", "1-00:00:00"},
        {365 * 86400 + 61, "365-00:01:01", "365-00:01:01"},
        {SECONDS_UNLIMITED, "UNLIMITED", "UNLIMITED"},
    };

    each_row (row, cases) {
        assert_text(times_format_span(row->seconds), row->span);
        assert_text(times_format_clock(row->seconds), row->clock);
    }
}

static void cpu_time_has_milliseconds_below_an_hour(void **state)
{
    assert_text(times_format_cpu(0), "00:00:00");
    assert_text(times_format_cpu(17), "00:00.017");
    assert_text(times_format_cpu(62345), "01:02.345");
    assert_text(times_format_cpu(3600999), "01:00:00");
}

static void stamps_follow_the_time_format(void **state)
{
    static const struct {
        int days_ahead;
        const char *form;
        const char *expected;
    } cases[] = {
        {0, NULL, "2025-06-15T15:06:40"}, {0, "standard", "2025-06-15T15:06:40"},
        {0, "%s", "1750000000"},          {0, "relative", "15:06:40"},
        {-1, "relative", "Ystday 15:06"}, {1, "relative", "Tomorr 15:06"},
        {6, "relative", "Sat 15:06"},     {7, "relative", "22 Jun 15:06"},
        {-10, "relative", "5 Jun 15:06"}, {400, "relative", "20 Jul 2026"},
    };

    each_row (row, cases)
        assert_text(times_format_stamp(NOW_MS + row->days_ahead * DAY_MS, row->form, NOW_MS),
                    row->expected);
}

static void sizes_grow_while_they_stay_exact(void **state)
{
    static const struct {
        int64_t mib;
        struct size_style style;
        const char *expected;
    } cases[] = {
        {0, {0}, "0"},
        {512, {0}, "512M"},
        {1500, {0}, "1500M"},
        {1536, {0}, "1.50G"},
        {256000, {0}, "250G"},
        {1 << 20, {0}, "1T"},
        {2048, {.as_is = true}, "2048M"},
        {1500, {.unit = 'G'}, "1.46G"},
        {1500, {.as_is = true, .unit = 'K'}, "1536000K"},
    };

    each_row (row, cases)
        assert_text(sizes_format(row->mib, 'M', row->style), row->expected);
}

static void a_demand_counts_what_it_asks_for(void **state)
{
    AUTO(tres)
    tres = tres_of_demand(&(struct demand){
        .ntasks = 2, .cpus_per_task = 2, .mem_per_cpu_mib = 512, .gres = "gpu:a100:2,gpu"});

    assert_text(tres_format(&tres, (struct size_style){0}),
                "cpu=4,mem=2G,node=1,billing=4,gres/gpu=3,gres/gpu:a100=2");
    assert_text(tres_format_sorted(&tres, (struct size_style){0}),
                "billing=4,cpu=4,gres/gpu:a100=2,gres/gpu=3,mem=2G,node=1");
}

static void a_grant_counts_each_type_of_gpu(void **state)
{
    AUTO(grant) grant = {.node = strdup("n1")};

    bitmap_set(&grant.cpus, 3);
    for (int i = 0; i < 3; i++)
        vec_push(&grant.gpus)->type = strdup(i == 1 ? "t4" : "a100");

    AUTO(tres) tres = tres_of_grants(&(struct grants){&grant, 1});
    assert_text(tres_format(&tres, (struct size_style){0}),
                "cpu=1,node=1,billing=1,gres/gpu=3,gres/gpu:a100=2,gres/gpu:t4=1");
}

static void requests_keep_the_users_spelling(void **state)
{
    assert_text(tres_per_node(&(struct demand){.gres = "gpu"}), "gres/gpu");
    assert_text(tres_per_node(&(struct demand){.gres = "gres:gpu:2"}), "gres/gpu:2");
    assert_text(tres_per_node(&(struct demand){.gpus_per_node = "t4:1,2"}),
                "gres/gpu:t4:1,gres/gpu:2");
    assert_text(tres_of_gpu_option("1"), "gres/gpu:1");
    assert_null(tres_per_node(&(struct demand){.gres = "none", .gpus = "1"}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(durations_have_two_forms),
        cmocka_unit_test(cpu_time_has_milliseconds_below_an_hour),
        cmocka_unit_test(stamps_follow_the_time_format),
        cmocka_unit_test(sizes_grow_while_they_stay_exact),
        cmocka_unit_test(a_demand_counts_what_it_asks_for),
        cmocka_unit_test(a_grant_counts_each_type_of_gpu),
        cmocka_unit_test(requests_keep_the_users_spelling),
    };

    setenv("TZ", "UTC", 1);
    tzset();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
