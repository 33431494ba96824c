#include "unit.h"

#include "base/buf.h"
#include "model/binding.h"

static char *entries(enum bind_target target, const char *text, int tasks)
{
    AUTO(binding) binding = {0};
    struct buf all = {0};

    assert_int_equal(binding_parse(&binding, target, text, NULL), 0);
    for (int task = 0; task < tasks; task++) {
        AUTO_FREE char *entry = bitmap_format(binding_entry(&binding, task));

        buf_printf(&all, "%s%s", task ? " " : "", entry);
    }
    return buf_take(&all);
}

static void lists_repeat_and_start_over(void **state)
{
    assert_text(entries(BIND_CPUS, "map_cpu:3*2,0x10", 5), "3 3 16 3 3");
    assert_text(entries(BIND_CPUS, "mask_cpu:0x0f,F0*2,verbose", 4), "0-3 4-7 4-7 0-3");
    assert_text(entries(BIND_GPUS, "mask_gpu:0x100000000000000001", 1), "0,68");
    assert_text(entries(BIND_MEMORY, "map_mem:1*2000000000,0", 2), "1 1");
}

static void words_come_in_any_order_and_the_last_kind_wins(void **state)
{
    AUTO(binding) cpu = {0}, gpu = {0}, memory = {0};

    assert_int_equal(binding_parse(&cpu, BIND_CPUS, "v,map_cpu:1,Cores,q", NULL), 0);
    assert_true(cpu.kind == BIND_CORES && !cpu.verbose && !cpu.list.count);
    assert_int_equal(binding_parse(&gpu, BIND_GPUS, "verbose,single:3", NULL), 0);
    assert_true(gpu.kind == BIND_SINGLE && gpu.verbose && gpu.count == 3);
    assert_int_equal(binding_parse(&memory, BIND_MEMORY, "map_mem:0,1*2,p", NULL), 0);
    assert_true(memory.prefer);
    assert_string_equal(memory.list_text, "0,1*2");
}

static void what_is_malformed_is_refused_with_the_choices(void **state)
{
    static const struct {
        enum bind_target target;
        const char *text;
    } cases[] = {
        {BIND_CPUS, "closest"},    {BIND_CPUS, "map_cpu:"},      {BIND_CPUS, "map_cpu:-1"},
        {BIND_CPUS, "cores,1"},    {BIND_CPUS, "map_cpu:65536"}, {BIND_CPUS, "mask_cpu:0x"},
        {BIND_CPUS, "mask_cpu:g"}, {BIND_CPUS, "map_cpu:1*0"},   {BIND_GPUS, "verbose"},
        {BIND_GPUS, "per_task:0"}, {BIND_GPUS, "single"},        {BIND_MEMORY, "cores"},
    };

    each_row (row, cases) {
        AUTO(binding) binding = {0};
        AUTO(error) err = {0};

        assert_int_equal(binding_parse(&binding, row->target, row->text, &err), -1);
        assert_contains(err.text, "\nIt takes ");
    }
}

static void masks_are_hexadecimal(void **state)
{
    AUTO(bitmap) set = {0};

    assert_text(binding_format_mask(&set), "0x0");
    bitmap_parse(&set, "1,3,64");
    assert_text(binding_format_mask(&set), "0x1000000000000000A");
}

static void a_distribution_has_parts_for_sockets_and_cores(void **state)
{
    assert_int_equal(binding_spread("cyclic:block:fcyclic,Pack", 1), SPREAD_BLOCK);
    assert_int_equal(binding_spread("cyclic:block:fcyclic,Pack", 2), SPREAD_FCYCLIC);
    assert_int_equal(binding_spread("block:*:cyclic", 1), SPREAD_UNSAID);
    assert_int_equal(binding_spread("block", 2), SPREAD_UNSAID);
    assert_int_equal(binding_spread(NULL, 1), SPREAD_UNSAID);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_repeat_and_start_over),
        cmocka_unit_test(words_come_in_any_order_and_the_last_kind_wins),
        cmocka_unit_test(what_is_malformed_is_refused_with_the_choices),
        cmocka_unit_test(masks_are_hexadecimal),
        cmocka_unit_test(a_distribution_has_parts_for_sockets_and_cores),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
