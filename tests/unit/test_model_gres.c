#include "unit.h"

#include "base/buf.h"
#include "model/gres.h"

struct example {
    struct demand demand;
    const char *expected;
};

/* As "TYPE=COUNT ...", with `*` for any type. */
static char *asks_of(const struct demand *demand)
{
    AUTO(gpu_asks) asks = {0};
    struct buf text = {0};

    assert_int_equal(gpu_asks_parse(&asks, demand, NULL), 0);
    vec_each (ask, &asks) {
        buf_separate(&text, " ");
        buf_printf(&text, "%s=%d", ask->type ?: "*", (int)ask->count);
    }
    return buf_take(&text);
}

static void every_spelling_is_understood(void **state)
{
    static const struct example cases[] = {
        {{0}, ""},
        {{.gres = "gpu"}, "*=1"},
        {{.gres = "gpu:0"}, ""},
        {{.gres = "NONE"}, ""},
        {{.gres = "gres/gpu:3"}, "*=3"},
        {{.gres = "gres:gpu:v100"}, "v100=1"},
        {{.gres = "gpu:2080ti"}, "2080ti=1"},
        {{.gres = "gpu:3090:2"}, "3090=2"},
        {{.gres = "gpu:1,gpu:a:2,gpu:b,gpu:A:1"}, "a=3 b=1 *=1"},
        {{.gpus = "4"}, "*=4"},
        {{.gpus_per_node = "1g.5gb:2,1"}, "1g.5gb=2 *=1"},
    };

    each_row (row, cases)
        assert_text(asks_of(&row->demand), row->expected);
}

static void options_that_agree_keep_the_more_specific(void **state)
{
    assert_text(asks_of(&(struct demand){.gres = "gpu:2", .gpus = "a:2"}), "a=2");
    assert_text(asks_of(&(struct demand){.gres = "gpu:a:2", .gpus_per_node = "2"}), "a=2");
}

static void bad_requests_are_refused_with_their_cause(void **state)
{
    static const struct example cases[] = {
        {{.gres = "fpga:1"}, "there is no resource 'fpga'"},
        {{.gres = "gpus:1"}, "there is no resource 'gpus'"},
        {{.gres = "gpu:"}, "'gpu:' should be"},
        {{.gres = "gpu::1"}, "should be"},
        {{.gres = "gpu:-1"}, "should be"},
        {{.gres = "gpu:a:b"}, "should be"},
        {{.gpus = "0.5"}, "'0.5' should be [TYPE:]COUNT"},
        {{.gpus = "99999999999999999999"}, "should be"},
        {{.gres = "gpu:1", .gpus = "2"}, "different numbers"},
        {{.gres = "gpu:a:1", .gpus = "b:1"}, "different types"},
    };

    each_row (row, cases) {
        AUTO(gpu_asks) asks = {0};
        AUTO(error) err = {0};

        assert_int_equal(gpu_asks_parse(&asks, &row->demand, &err), -1);
        assert_contains(err.text, "Invalid generic resource (gres) specification\n");
        assert_contains(err.text, row->expected);
        assert_int_equal(asks.count, 0);
    }
}

static void a_type_matches_in_either_case(void **state)
{
    assert_true(gpu_ask_accepts(&(struct gpu_ask){"A100", 1}, "a100"));
    assert_true(gpu_ask_accepts(&(struct gpu_ask){NULL, 1}, "a100"));
    assert_false(gpu_ask_accepts(&(struct gpu_ask){"a10", 1}, "a100"));
    assert_false(gpu_ask_accepts(&(struct gpu_ask){"a10", 1}, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_is_understood),
        cmocka_unit_test(options_that_agree_keep_the_more_specific),
        cmocka_unit_test(bad_requests_are_refused_with_their_cause),
        cmocka_unit_test(a_type_matches_in_either_case),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
