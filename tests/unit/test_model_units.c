#include "unit.h"

#include "model/units.h"

struct example {
    const char *text;
    int64_t number;
};

static void time_limits_round_up_to_minutes(void **state)
{
    static const struct example cases[] = {
        {"90", 90},
        {"1:30", 2},
        {"0:01", 1},
        {"2:03:00", 123},
        {"100:00:00", 6000},
        {"1-2", 1560},
        {"1-2:30", 1590},
        {"2-00:00:01", 2881},
        {"0", 0},
        {"-1", 0},
        {"INFINITE", 0},
        {"unlimited", 0},
        {"2147483647", INT32_MAX},
    };

    each_row (row, cases) {
        int64_t minutes = -1;

        assert_true(units_parse_time_limit(row->text, &minutes));
        assert_int_equal(minutes, row->number);
    }
}

static void malformed_time_limits_are_refused(void **state)
{
    static const char *const texts[] = {"",   "soon",    "1h",         "1.5",
                                        "-5", "1-",      "1-2-3",      "1::2",
                                        " 1", "1:2:3:4", "2147483648", "2147483647-0"};
    int64_t minutes = 7;

    each_row (text, texts)
        assert_false(units_parse_time_limit(*text, &minutes));
    assert_int_equal(minutes, 7);
}

static void sizes_round_up_to_mebibytes(void **state)
{
    static const struct example cases[] = {
        {"0", 0},       {"100", 100}, {"1K", 1},     {"1025k", 2},
        {"512MB", 512}, {"4g", 4096}, {"4Gb", 4096}, {"2T", 2 << 20},
    };

    each_row (row, cases) {
        int64_t mib = -1;

        assert_true(units_parse_mib(row->text, &mib));
        assert_int_equal(mib, row->number);
    }
}

static void malformed_sizes_are_refused(void **state)
{
    static const char *const texts[] = {"",    "G",    "-1",  "1.5G",     "1X",
                                        "1 G", "1GiB", "1GG", "1048577T", "99999999999999999999"};
    int64_t mib = 7;

    each_row (text, texts)
        assert_false(units_parse_mib(*text, &mib));
    assert_int_equal(mib, 7);
}

static void sizes_are_shown_in_the_largest_exact_unit(void **state)
{
    static const struct example cases[] = {
        {"0M", 0}, {"1536M", 1536}, {"2G", 2048}, {"3T", 3 << 20}, {"1024P", INT64_C(1) << 40}};

    each_row (row, cases)
        assert_text(units_format_mib(row->number), row->text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(time_limits_round_up_to_minutes),
        cmocka_unit_test(malformed_time_limits_are_refused),
        cmocka_unit_test(sizes_round_up_to_mebibytes),
        cmocka_unit_test(malformed_sizes_are_refused),
        cmocka_unit_test(sizes_are_shown_in_the_largest_exact_unit),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
