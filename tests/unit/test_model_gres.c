#include "unit.h"

#include "base/buf.h"
#include "model/shape.h"

struct example {
    struct demand demand;
    const char *expected;
};

/* As "TYPE=COUNT ...", with `*` for any type. */
static char *asks_of(const struct demand *demand)
{
    AUTO(gpu_asks) asks = shape_total_gpus(demand);
    struct buf text = {0};

    assert_int_equal(shape_totals(demand).nodes, 1);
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
        {{.gres = "gpu:"}, "'gpu:' should be"},
        {{.gres = "gpu::1"}, "should be"},
        {{.gres = "gpu:-1"}, "should be"},
        {{.gres = "gpu:a:b"}, "should be"},
        {{.gpus = "0.5"}, "'0.5' should be [TYPE:]COUNT"},
        {{.gpus = "99999999999999999999"}, "should be"},
        {{.nodes = 1, .gres = "gpu:1", .gpus = "2"}, "different numbers"},
        {{.gres = "gpu:a:1", .gpus = "b:1"}, "types of GPU"},
    };

    each_row (row, cases) {
        AUTO(shape) shape = {0};
        AUTO(error) err = {0};

        assert_int_equal(shape_init(&shape, &row->demand, &err), -1);
        assert_contains(err.text, "Invalid generic resource (gres) specification\n");
        assert_contains(err.text, row->expected);
        assert_int_equal(shape.gpus.count, 0);
    }
}

static void a_gpu_matches_by_type_or_model_in_either_case(void **state)
{
    struct gpu a100 = {.type = "a100", .model = "NVIDIA A100 80GB"}, missing = {.problem = "late"};

    assert_true(gpu_ask_accepts(&(struct gpu_ask){"A100", 1}, &a100));
    assert_true(gpu_ask_accepts(&(struct gpu_ask){"nvidia_a100_80gb", 1}, &a100));
    assert_true(gpu_ask_accepts(&(struct gpu_ask){NULL, 1}, &a100));
    assert_false(gpu_ask_accepts(&(struct gpu_ask){"a10", 1}, &a100));
    assert_false(gpu_ask_accepts(&(struct gpu_ask){"nvidia_a100", 1}, &a100));
    assert_false(gpu_ask_accepts(&(struct gpu_ask){"a10", 1}, &(struct gpu){0}));
    assert_true(gpu_ask_accepts(&(struct gpu_ask){"a10", 1}, &missing));
}

static void other_resources_are_read_apart_from_gpus(void **state)
{
    struct demand demand = {.gres = "gpu:2,nic,bandwidth:lustre:4K"};
    AUTO(gres_specs) asks = {0};

    assert_text(asks_of(&demand), "*=2");
    assert_int_equal(gres_asks_parse(&asks, &demand, NULL), 0);
    assert_int_equal(asks.count, 2);
    assert_text(gres_spec_format(&asks.items[0]), "nic:1");
    assert_string_equal(asks.items[1].type, "lustre");
    assert_int_equal(asks.items[1].count, 4096);
    assert_int_equal(gres_asks_parse(&asks, &(struct demand){.gres = "a:b:c"}, NULL), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_is_understood),
        cmocka_unit_test(options_that_agree_keep_the_more_specific),
        cmocka_unit_test(bad_requests_are_refused_with_their_cause),
        cmocka_unit_test(a_gpu_matches_by_type_or_model_in_either_case),
        cmocka_unit_test(other_resources_are_read_apart_from_gpus),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
