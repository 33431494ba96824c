#include "unit.h"

#include "model/statistics.h"

static void a_percentile_is_within_a_factor_of_two(void **state)
{
    AUTO(timing) timing = {0};

    assert_int_equal(timing_percentile_us(&timing, 99), 0);
    for (int i = 0; i < 99; i++)
        timing_add(&timing, 100);
    timing_add(&timing, 5000);
    assert_int_equal(timing_percentile_us(&timing, 99), 127);
    assert_int_equal(timing_percentile_us(&timing, 100), 5000);
    assert_int_equal(timing_mean_us(&timing), 149);

    timing_add(&timing, 3000);
    assert_int_equal(timing_percentile_us(&timing, 99), 4095);
    assert_int_equal(timing.last_us, 3000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_percentile_is_within_a_factor_of_two),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
