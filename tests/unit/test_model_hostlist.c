#include "unit.h"

#include "base/str.h"
#include "model/hostlist.h"

static char *expanded(const char *list)
{
    AUTO(strv) names = {0};

    assert_int_equal(hostlist_expand(&names, list, NULL), 0);
    return strv_join(&names, " ");
}

static char *compressed(const char *words, bool is_sorted)
{
    AUTO(strv) names = {0};

    strv_split(&names, words, " ");
    if (is_sorted)
        hostlist_sort(&names);
    return hostlist_compress(&names);
}

static void lists_expand_in_the_order_written(void **state)
{
    static const char *const cases[][2] = {
        {"", ""},
        {"b,a c,,\n", "b a c"},
        {"n[3,1-2],login", "n3 n1 n2 login"},
        {"n[08-11]", "n08 n09 n10 n11"},
        {"n[8-011]", "n8 n9 n10 n11"},
        {"n[099-100]", "n099 n100"},
        {"a[01-03,7]b[1-2]", "a01b1 a01b2 a02b1 a02b2 a03b1 a03b2 a7b1 a7b2"},
        {"n[1-2]-ib", "n1-ib n2-ib"},
        {"/dev/nvidia[0-1],/dev/dri/card3", "/dev/nvidia0 /dev/nvidia1 /dev/dri/card3"},
    };

    each_row (row, cases)
        assert_text(expanded((*row)[0]), (*row)[1]);
}

static void a_bad_list_names_the_cause_and_adds_nothing(void **state)
{
    static const char *const cases[][2] = {
        {"ok,n[1-3", "'n[1-3': its brackets do not match"},
        {"n1-3]", "brackets do not match"},
        {"n[]", "'' is neither a number nor a range"},
        {"n[1,]", "'' is neither"},
        {"n[a-c]", "'a-c' is neither"},
        {"n[1-]", "'1-' is neither"},
        {"n[1-2-3]", "'1-2-3' is neither"},
        {"n[1, 2]", "' 2' is neither"},
        {"n[[1]]", "'[1' is neither"},
        {"n[9999999999999999999]", "is neither"},
        {"n[5-3]", "the range 5-3 runs backwards"},
        {"a[0-99999]b[0-99999]", "more than 131072 names"},
        {"a[0-99999],b[0-99999]", "more than 131072 names"},
        {"n[0-999999999999999999]", "more than 131072 names"},
    };

    each_row (row, cases) {
        AUTO(strv) names = {0};
        AUTO(error) err = {0};

        assert_int_equal(hostlist_expand(&names, (*row)[0], &err), -1);
        assert_contains(err.text, (*row)[1]);
        assert_int_equal(names.count, 0);
    }
}

static void a_name_has_a_greatest_length(void **state)
{
    AUTO_FREE char *longest = str_format("%0254d[1]", 0), *longer = str_format("%0254d[10]", 0);
    AUTO(strv) names = {0};
    AUTO(error) err = {0};

    assert_int_equal(hostlist_expand(&names, longest, &err), 0);
    assert_int_equal(hostlist_expand(&names, longer, &err), -1);
    assert_contains(err.text, "longer than 255 bytes");
}

/* The names, and what `scontrol show hostlist` and `hostlistsorted` make of them. */
static const char *const folded[][3] = {
    {"", "", ""},
    {"n1", "n1", "n1"},
    {"n9 n10 n11", "n[9-11]", "n[9-11]"},
    {"n09 n10", "n[09-10]", "n[09-10]"},
    {"n0 n1", "n[0-1]", "n[0-1]"},
    {"n1 n01 n2", "n[1,01,2]", "n[1-2,01]"},
    {"n01 n2", "n[01,2]", "n[2,01]"},
    {"n3 n1 n2", "n[3,1-2]", "n[1-3]"},
    {"n10 n9", "n[10,9]", "n[9-10]"},
    {"n1 n1", "n[1,1]", "n[1,1]"},
    {"a b a1", "a,b,a1", "a,a1,b"},
    {"n099 n100 n0101", "n[099-100,0101]", "n[099-100,0101]"},
    {"r1n1 r1n2 r2n1", "r1n[1-2],r2n1", "r1n[1-2],r2n1"},
    {"n1-ib n2-ib", "n1-ib,n2-ib", "n1-ib,n2-ib"},
};

static void names_compress_as_in_slurm(void **state)
{
    each_row (row, folded) {
        assert_text(compressed((*row)[0], false), (*row)[1]);
        assert_text(compressed((*row)[0], true), (*row)[2]);
    }
}

static void compressing_loses_nothing(void **state)
{
    const char *huge = "n1000000000000000000001 n1000000000000000000002";
    AUTO_FREE char *list = compressed(huge, false);

    assert_text(expanded(list), huge);
    each_row (row, folded)
        assert_text(expanded((*row)[1]), (*row)[0]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_expand_in_the_order_written),
        cmocka_unit_test(a_bad_list_names_the_cause_and_adds_nothing),
        cmocka_unit_test(a_name_has_a_greatest_length),
        cmocka_unit_test(names_compress_as_in_slurm),
        cmocka_unit_test(compressing_loses_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
