#include "unit.h"

#include "model/dependency.h"
#include "model/spans.h"

static void sets_are_written_as_slurm_writes_them(void **state)
{
    static const char *const cases[][2] = {
        {"0-5", "0-5"},           {"7", "7"},
        {"1-5:2", "1,3,5"},       {"1-16:2", "1-15:2"},
        {"1,3", "1,3"},           {"5,1,6-8,7", "1,5-8"},
        {"1-9:2,2-10:2", "1-10"}, {"0-4:2,9", "0,2,4,9"},
        {"4000000", "4000000"},
    };

    each_row (row, cases) {
        AUTO(spans) spans = {0};

        assert_true(spans_parse(&spans, (*row)[0]));
        assert_true(spans_are_valid(&spans));
        assert_text(spans_format(&spans), (*row)[1]);
    }
}

static void what_is_no_set_is_refused(void **state)
{
    static const char *const cases[] = {"",    ",",     "1,", "-1",          "3-1",
                                        "1:2", "1-5:0", "a",  "0-4000000000"};

    each_row (row, cases)
        assert_false(spans_parse(&(struct spans){0}, *row));
    assert_false(spans_are_valid(&(struct spans){(struct span[]){{1, 4, 2}}, 1}));
    assert_false(spans_are_valid(&(struct spans){(struct span[]){{3, 3, 1}, {2, 2, 1}}, 2}));
}

static void taking_leaves_the_rest(void **state)
{
    AUTO(spans) spans = {0}, wanted = {0};

    spans_parse(&spans, "0-20:4,30-33");
    spans_parse(&wanted, "3-9,31,99");

    AUTO(spans) taken = spans_take(&spans, &wanted);
    assert_text(spans_format(&taken), "4,8,31");
    assert_text(spans_format(&spans), "0,12,16,20,30,32-33");
    assert_int_equal(spans_count(&spans), 7);
    assert_int_equal(spans_next(&spans, 13), 16);
    assert_int_equal(spans_next(&spans, 34), -1);
}

static void dependencies_are_read_in_each_form(void **state)
{
    static const char *const cases[][2] = {
        {"7", "afterany:7(unfulfilled)"},
        {"AfterOK:1:2_3", "afterok:1(unfulfilled),afterok:2_3(unfulfilled)"},
        {"after:1+5?singleton", "after:1+5(unfulfilled)?singleton(unfulfilled)"},
        {"aftercorr:4_*(unfulfilled)", "aftercorr:4(unfulfilled)"},
    };
    static const char *const bad[] = {"afterok",
                                      "afterok:",
                                      "afterok:x",
                                      "afterok:1+5",
                                      "soon:1",
                                      "singleton:1",
                                      "after:1,after:2?after:3"};
    AUTO(dependencies) dependencies = {0};

    each_row (row, cases) {
        assert_int_equal(dependencies_parse(&dependencies, (*row)[0], NULL), 0);
        assert_text(dependencies_format(&dependencies), (*row)[1]);
    }
    each_row (row, bad)
        assert_int_equal(dependencies_parse(&dependencies, *row, NULL), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sets_are_written_as_slurm_writes_them),
        cmocka_unit_test(what_is_no_set_is_refused),
        cmocka_unit_test(taking_leaves_the_rest),
        cmocka_unit_test(dependencies_are_read_in_each_form),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
