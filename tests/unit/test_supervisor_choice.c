#include "unit.h"

#include "base/buf.h"
#include "supervisor/cpu_choice.h"
#include "supervisor/gpu_choice.h"

/* On two sockets of two cores of two threads, which the kernel numbers from 100. */
struct cpu_case {
    const char *binding;
    int tasks;
    int cpus_per_task;
    const char *expected;
    const char *distribution;
    const char *granted; /* NULL: all */
    int threads_per_core;
    bool automatic;
};

static char *format_sets(const struct bitmaps *sets)
{
    struct buf text = {0};

    vec_each (set, sets) {
        AUTO_FREE char *members = bitmap_format(set);

        buf_separate(&text, " ");
        buf_add_str(&text, *members ? members : "-");
    }
    return buf_take(&text);
}

static char *choose_cpus(const struct cpu_case *given)
{
    AUTO(binding) binding = {0};
    AUTO(bitmap) granted = {0};
    AUTO(bitmaps) sets = {0};
    AUTO(error) err = {0};
    struct cpu_request request = {
        .tasks = given->tasks,
        .cpus_per_task = given->cpus_per_task,
        .threads_per_core = given->threads_per_core,
        .sockets = binding_spread(given->distribution, 1),
        .cores = binding_spread(given->distribution, 2),
        .binding = &binding,
        .automatic = given->automatic,
    };

    assert_int_equal(binding_parse(&binding, BIND_CPUS, given->binding, NULL), 0);
    bitmap_parse(&granted, given->granted ?: "0-7");
    bitmap_each (cpu, &granted)
        *vec_push(&request.cpus) = (struct cpu){100 + cpu, cpu / 2, cpu / 4, cpu / 4};
    cpu_choose(&request, &sets, &err);
    vec_free(&request.cpus);
    return TAKE(err.text) ?: format_sets(&sets);
}

#define check_cpus(...)                                   \
    do {                                                  \
        const struct cpu_case given = {__VA_ARGS__};      \
        assert_text(choose_cpus(&given), given.expected); \
    } while (0)

static void tasks_alternate_between_sockets_unless_told_otherwise(void **state)
{
    check_cpus("threads", 4, 1, "0 4 1 5");
    check_cpus("threads", 4, 1, "0 1 2 3", "block:block");
    check_cpus("threads", 2, 3, "0-2 4-6");
    check_cpus("threads", 2, 2, "0,4 1,5", "block:fcyclic");
    check_cpus("threads", 4, 1, "0 2 4 6", "block:block:cyclic");
    check_cpus("threads", 2, 2, "0,2 1,3", "block:block:fcyclic");
}

static void a_task_spills_over_when_no_socket_has_room(void **state)
{
    check_cpus("threads", 1, 6, "0-5");
    check_cpus("threads", 2, 3, "2-4 0-1,5", .granted = "2-7"); /* places, so 4-6 and 2-3,7 */
}

static void tasks_get_cores_of_their_own_while_there_are_enough(void **state)
{
    check_cpus("cores", 4, 1, "0-1 4-5 2-3 6-7");
    check_cpus("cores", 8, 1, "0-1 0-1 2-3 2-3 4-5 4-5 6-7 6-7", "block:block");
    check_cpus("sockets", 3, 1, "0-3 4-7 0-3");
    check_cpus("ldoms", 2, 1, "0-3 4-7");
}

static void more_tasks_than_cpus_share_them_evenly(void **state)
{
    check_cpus("threads", 5, 1, "0 1 0 1 0", .granted = "0-1");
    check_cpus("threads", 2, 9, "0-1 0-1", .granted = "0-1");
    check_cpus("rank", 3, 1, "0 1 0", .granted = "4-5");
}

static void threads_that_are_not_wanted_stay_idle(void **state)
{
    check_cpus(NULL, 2, 1, "0,2,4,6 0,2,4,6", .threads_per_core = 1);
    check_cpus(NULL, 2, 2, "0,2 4,6", .threads_per_core = 1, .automatic = true);
    check_cpus("cores", 2, 1, "0 4", .threads_per_core = 1);
}

static void automatic_binding_needs_an_exact_fit(void **state)
{
    check_cpus(NULL, 2, 1, "0-7 0-7");
    check_cpus(NULL, 2, 1, "0-3 4-7", .automatic = true);
    check_cpus(NULL, 4, 1, "0-1 4-5 2-3 6-7", .automatic = true);
    check_cpus(NULL, 4, 2, "0-1 4-5 2-3 6-7", .automatic = true);
    check_cpus(NULL, 3, 1, "0-7 0-7 0-7", .automatic = true);
    check_cpus("none", 2, 1, "0-7 0-7", .automatic = true);
}

static void lists_name_the_kernels_numbers(void **state)
{
    AUTO_FREE char *refusal =
        choose_cpus(&(struct cpu_case){"map_cpu:100,107", 2, 1, .granted = "0-1"});

    check_cpus("map_cpu:107,100", 3, 1, "7 0 7");
    check_cpus("map_ldom:1,0", 2, 1, "4-7 0-3");
    check_cpus("rank_ldom", 3, 1, "0-3 4-7 0-3");
    assert_contains(refusal, "outside of job step allocation");
    assert_contains(refusal, "(100-101)");
}

/* GPUs 4 to 7, of which two are near CPU 0 and two near CPU 1. Each digit is a task's CPU. */
static char *choose_gpus(const char *text, const char *task_cpus, bool mixed)
{
    AUTO(binding) binding = {0};
    AUTO(bitmaps) near = {0}, cpus = {0};
    struct gpu_request request = {.task_cpus = &cpus, .binding = &binding, .mixed = mixed};

    assert_int_equal(binding_parse(&binding, BIND_GPUS, text, NULL), 0);
    bitmap_set(vec_push(&near), 0);
    bitmap_set(vec_push(&near), 1);
    for (int gpu = 0; gpu < 4; gpu++)
        *vec_push(&request.gpus) =
            (struct gpu_candidate){4 + gpu, gpu < 2 ? "a" : "b", &near.items[gpu / 2]};
    for (const char *cpu = task_cpus; *cpu; cpu++)
        bitmap_set(vec_push(&cpus), *cpu - '0');

    AUTO(bitmaps) sets = gpu_choose(&request);
    vec_free(&request.gpus);
    return format_sets(&sets);
}

static void gpus_are_dealt_in_order(void **state)
{
    assert_text(choose_gpus("per_task:2", "000", false), "0-1 2-3 -");
    assert_text(choose_gpus("per_task:3", "00", false), "0-2 3");
    assert_text(choose_gpus("per_task:2", "00", true), "0,2 1,3");
}

static void lists_name_gpus_by_id(void **state)
{
    assert_text(choose_gpus("map_gpu:7,4,0", "0000", false), "3 0 - 3");
    assert_text(choose_gpus("mask_gpu:0x31,0xc0", "00", false), "0-1 2-3");
}

static void near_gpus_come_first(void **state)
{
    assert_text(choose_gpus("closest", "102", false), "2-3 0-1 0-3");
    assert_text(choose_gpus("single:1", "1010", false), "2 0 3 1");
    assert_text(choose_gpus("single:2", "1111", false), "2 2 3 3");
    assert_text(choose_gpus("single:1", "000000", false), "0 1 2 3 0 1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tasks_alternate_between_sockets_unless_told_otherwise),
        cmocka_unit_test(a_task_spills_over_when_no_socket_has_room),
        cmocka_unit_test(tasks_get_cores_of_their_own_while_there_are_enough),
        cmocka_unit_test(more_tasks_than_cpus_share_them_evenly),
        cmocka_unit_test(threads_that_are_not_wanted_stay_idle),
        cmocka_unit_test(automatic_binding_needs_an_exact_fit),
        cmocka_unit_test(lists_name_the_kernels_numbers),
        cmocka_unit_test(gpus_are_dealt_in_order),
        cmocka_unit_test(lists_name_gpus_by_id),
        cmocka_unit_test(near_gpus_come_first),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
