/* What holds for any value, tried on random ones. The seed is fixed, so every run is the same. */
#include "unit.h"

#include "base/buf.h"
#include "base/str.h"
#include "model/hostlist.h"
#include "model/job.h"
#include "model/units.h"

enum {
    ROUNDS = 500,
    INDEXES = 64, /* so that a set of them is also a number */
};

static int below(int limit)
{
    static unsigned seed = 1;

    return rand_r(&seed) % limit;
}

/* Mostly in runs, which cross 9 to 10 and 99 to 100 with and without padding. */
static struct strv any_names(void)
{
    static const char *const stems[] = {"n", "n0", "gpu-1-", ""};
    struct strv names = {0};

    for (int runs = below(5); runs > 0; runs--) {
        const char *stem = stems[below(COUNT_OF(stems))], *tail = below(8) ? "" : "x";

        for (int number = below(105), width = below(4), count = below(9); count > 0; count--)
            strv_addf(&names, "%s%0*d%s", stem, width, number++, tail);
    }
    return names;
}

static void names_come_back_from_a_folded_list_in_their_order(void **state)
{
    for (int round = 0; round < ROUNDS; round++) {
        AUTO(strv) names = any_names(), again = {0};
        AUTO_FREE char *folded = hostlist_compress(&names), *plain = strv_join(&names, ",");

        assert_int_equal(hostlist_expand(&again, folded, NULL), 0);
        assert_text(strv_join(&again, ","), plain);
    }
}

static uint64_t bits_of(const struct spans *spans)
{
    uint64_t bits = 0;

    assert_true(spans_are_valid(spans));
    for (int index = 0; index < INDEXES; index++)
        bits |= (uint64_t)spans_have(spans, index) << index;
    assert_int_equal(spans_count(spans), __builtin_popcountll(bits));
    return bits;
}

/* Of ranges that may overlap. Gives the same set in `bits`. */
static struct spans any_tasks(uint64_t *bits)
{
    AUTO(buf) text = {0};
    struct spans spans = {0};

    *bits = 0;
    for (int ranges = 1 + below(4); ranges > 0; ranges--) {
        int first = below(INDEXES), last = first + below(INDEXES - first), step = 1 + below(5);

        buf_separate(&text, ",");
        buf_printf(&text, "%d-%d:%d", first, last, step);
        for (int index = first; index <= last; index += step)
            *bits |= UINT64_C(1) << index;
    }
    assert_true(spans_parse(&spans, text.data));
    return spans;
}

static void an_arrays_tasks_behave_as_a_set(void **state)
{
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t a, b;
        AUTO(spans) left = any_tasks(&a), right = any_tasks(&b), again = {0};
        AUTO_FREE char *text = spans_format(&left);

        assert_true(spans_parse(&again, text));
        assert_int_equal(bits_of(&again), a);
        spans_add_all(&again, &right);
        assert_int_equal(bits_of(&again), a | b);

        AUTO(spans) taken = spans_take(&left, &right);
        assert_int_equal(bits_of(&taken), a & b);
        assert_int_equal(bits_of(&left), a & ~b);
    }
}

static void a_size_or_a_time_is_read_as_it_was_written(void **state)
{
    for (int round = 0; round < ROUNDS; round++) {
        int64_t amount = (int64_t)below(1 << 10) << below(21), again;
        int64_t mib = amount << below(11);
        AUTO_FREE char *size = units_format_mib(mib), *time = units_format_clock(amount);

        assert_true(units_parse_mib(size, &again));
        assert_int_equal(again, mib);
        assert_true(units_parse_seconds(time, &again));
        assert_int_equal(again, amount);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_come_back_from_a_folded_list_in_their_order),
        cmocka_unit_test(an_arrays_tasks_behave_as_a_set),
        cmocka_unit_test(a_size_or_a_time_is_read_as_it_was_written),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
