#include "unit.h"

#include "base/str.h"
#include "relay/pmi_wire.h"

#define INTS(...) (&(struct ints){(int64_t[]){__VA_ARGS__}, COUNT_OF(((int64_t[]){__VA_ARGS__}))})

/* The pairs with | between, then what is left; or why there are none. */
static char *take(int version, const char *text)
{
    AUTO(buf) received = {0};
    AUTO(strv) pairs = {0};

    buf_add_str(&received, text);

    int taken = pmi_wire_take(&received, version, &pairs);
    AUTO_FREE char *joined = strv_join(&pairs, "|");
    if (taken <= 0)
        return str_copy(taken ? "malformed" : "partial");
    return str_format("%s>%s", joined, buf_text(&received));
}

static char *put(int version, char *const *texts)
{
    AUTO(strv) pairs = {0};
    struct buf out = {0};

    strv_add_all(&pairs, texts);
    pmi_wire_put(&out, version, &pairs);
    return buf_take(&out);
}

static void version_1_is_in_lines(void **state)
{
    assert_text(take(1, "cmd=put  key=k value=a b=c\ncmd"), "cmd|put|key|k|value|a b=c>cmd");
    assert_text(take(1, "cmd=init \n"), "cmd|init>");
    assert_text(take(1, "cmd=init"), "partial");
    assert_text(take(1, "hello\n"), "malformed");
    assert_text(put(1, (char *[]){"cmd", "x", "value", "a;b", NULL}), "cmd=x value=a;b\n");
}

static void version_2_is_counted_and_escaped(void **state)
{
    assert_text(take(2, "    18cmd=x;value=a;;b=;7"), "cmd|x|value|a;b=>7");
    assert_text(take(2, "6     cmd=x"), "partial");
    assert_text(take(2, "5     cmd=x"), "malformed");
    assert_text(take(2, "cmd=init\n"), "malformed");
    assert_text(take(2, "999999"), "malformed");
    assert_text(put(2, (char *[]){"cmd", "x", "value", "a;b", NULL}), "17    cmd=x;value=a;;b;");
}

static void the_mapping_says_where_each_rank_is(void **state)
{
    assert_text(pmi_wire_mapping(INTS(0, 0, 0), 99), "(vector,(0,1,3))");
    assert_text(pmi_wire_mapping(INTS(0, 0, 1, 1, 2), 99), "(vector,(0,2,2),(2,1,1))");
    assert_text(pmi_wire_mapping(INTS(0, 1, 2, 0, 1), 99), "(vector,(0,3,1))");
    assert_text(pmi_wire_mapping(INTS(0, 1, 0, 0), 99), "(vector,(0,2,1),(0,1,2))");
    assert_null(pmi_wire_mapping(INTS(0, 1, 0, 0), 20));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_1_is_in_lines),
        cmocka_unit_test(version_2_is_counted_and_escaped),
        cmocka_unit_test(the_mapping_says_where_each_rank_is),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
