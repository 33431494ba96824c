#include "unit.h"

#include "model/pattern.h"

static const struct job example = {
    .id = 42,
    .spec = {.name = "train", .work_dir = "/w"},
    .grants = {(struct grant[]){{"n1"}}, 1},
};

static char *expand(const char *pattern, int64_t step_id)
{
    return pattern_expand(pattern, "/w",
                          &(struct pattern_values){&example, "ann", step_id, 3, "n1"});
}

static void each_letter_is_replaced(void **state)
{
    assert_text(expand("%j %J %A %s %t", 7), "/w/42 42.7 42 7 3");
    assert_text(expand("%j %J %s", STEP_BATCH), "/w/42 42 batch");
    assert_text(expand("/%u/%x-%N-%n-%a%%", 0), "/ann/train-n1-0-4294967294%");
}

static void a_width_pads_numbers_up_to_ten_digits(void **state)
{
    assert_text(expand("%4j %1j %2t %9x", 0), "/w/0042 42 03 train");
    assert_text(expand("%99999999999999999999j", 0), "/w/0000000042");
}

static void what_has_no_meaning_is_kept(void **state)
{
    assert_text(expand("%q 100%", 0), "/w/%q 100%");
}

static void a_backslash_turns_replacement_off(void **state)
{
    assert_text(expand("%j-\\%x", 0), "/w/%j-%x");
}

static void the_directory_is_not_a_pattern(void **state)
{
    const struct pattern_values values = {.job = &example};

    assert_text(pattern_expand("%j", "/%j", &values), "/%j/42");
    assert_text(pattern_expand("%j", "/", &values), "/42");
}

static void batch_files_have_defaults(void **state)
{
    struct job job = example;

    assert_text(pattern_batch_path(&job, "ann", 0), "/dev/null");
    assert_text(pattern_batch_path(&job, "ann", 1), "/w/slurm-42.out");
    job.spec.stdout_pattern = "%x.log";
    assert_text(pattern_batch_path(&job, "ann", 2), "/w/train.log");
    job.spec.stderr_pattern = "none";
    assert_text(pattern_batch_path(&job, "ann", 2), "/dev/null");
}

static void an_arrays_task_has_a_file_of_its_own(void **state)
{
    struct job job = example;
    const struct pattern_values values = {&job, .node = "n2", .node_index = 1};

    job.array = (struct array){.id = 40, .task = 13};
    assert_text(pattern_expand("%A %3a %b %j %N %2n", "/w", &values), "/w/40 013 3 42 n2 01");
    assert_text(pattern_batch_path(&job, "ann", 1), "/w/slurm-40_13.out");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_letter_is_replaced),
        cmocka_unit_test(a_width_pads_numbers_up_to_ten_digits),
        cmocka_unit_test(what_has_no_meaning_is_kept),
        cmocka_unit_test(a_backslash_turns_replacement_off),
        cmocka_unit_test(the_directory_is_not_a_pattern),
        cmocka_unit_test(batch_files_have_defaults),
        cmocka_unit_test(an_arrays_task_has_a_file_of_its_own),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
