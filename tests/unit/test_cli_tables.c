#include "unit.h"

#include "listed.h"

#include "base/buf.h"
#include "cli/output/selection.h"
#include "cli/output/table.h"
#include "cli/sacct/columns.h"
#include "cli/sinfo/columns.h"
#include "cli/squeue/columns.h"

/* As "[HEADER WIDTH]SUFFIX...", where a negative width aligns left. Frees the table. */
static char *describe(struct table table)
{
    struct buf text = {0};

    vec_each (field, &table.fields) {
        if (field->column)
            buf_printf(&text, "[%s %d]", field->column->header,
                       field->right ? field->width : -field->width);
        buf_add_str(&text, field->suffix);
    }
    vec_each (name, &table.unknown)
        buf_printf(&text, " ?%s", *name);
    table_done(&table);
    return buf_take(&text);
}

static void letters_take_a_width_and_a_suffix(void **state)
{
    static const char *const cases[][2] = {
        {"", ""},
        {"id %.5i|%3j\x1f%T", "id [JOBID 5]|[NAME -3]\x1f[STATE 0]"},
        {"%.i%05i%", "[JOBID 0][JOBID -5]"},
        {"%-5i|%3", "%-5i|%3 ?- ?"},
        {"%99999999999999999999i", "[JOBID -65536]"},
    };

    each_row (row, cases)
        assert_text(describe(table_from_letters(squeue_job_columns, (*row)[0])), (*row)[1]);
}

static void names_are_twenty_wide_unless_they_have_a_colon(void **state)
{
    static const char *const cases[][2] = {
        {"jobid,NAME:.4", "[JOBID -20][NAME 4]"},
        {"Name:\x1f,Name:.3:x,", "[NAME 0]\x1f[NAME 3]:x"},
        {"nam:10|,State:", "|[STATE 0] ?nam"},
    };

    each_row (row, cases)
        assert_text(describe(table_from_names(squeue_job_columns, (*row)[0])), (*row)[1]);
}

static void no_two_columns_share_a_name_or_a_letter(void **state)
{
    const struct column *tables[] = {squeue_job_columns, squeue_step_columns, sinfo_columns,
                                     sacct_columns};

    each_row (table, tables) {
        for (const struct column *column = *table; column->header; column++) {
            if (column->name)
                assert_ptr_equal(column_by_name(*table, column->name), column);
            if (column->letter)
                assert_ptr_equal(column_by_letter(*table, column->letter), column);
        }
    }
}

static char *sorted_ids(const char *keys)
{
    static const struct job jobs[] = {
        {.id = 9,
         .priority = 1,
         .spec = {.name = "n10", .time_limit_min = 120},
         .state = STATE_RUNNING},
        {.id = 10, .priority = 1, .spec = {.name = "n9"}, .reason = REASON_HELD_BY_USER},
        {.id = 11, .priority = 1, .spec = {.name = "n9", .time_limit_min = 30}},
    };
    AUTO(view) view = {0};
    AUTO(order) order = {0};
    AUTO(table) table = table_from_letters(squeue_job_columns, "%i");
    AUTO(listing) listing = {&table, &order};

    assert_int_equal(order_parse(&order, squeue_job_columns, keys, NULL), 0);
    each_row (job, jobs)
        listing_add(&listing, &(struct row){&view, job});
    return listed(&listing, ' ');
}

static void rows_sort_by_value_and_ties_stay(void **state)
{
    assert_text(sorted_ids("-i"), "11 10 9 ");
    assert_text(sorted_ids("l"), "11 9 10 ");
    assert_text(sorted_ids("+j"), "10 11 9 ");
    assert_text(sorted_ids("-j"), "9 10 11 ");
    assert_text(sorted_ids("t,-p"), "11 10 9 ");
}

static void a_job_has_the_steps_of_its_current_attempt(void **state)
{
    static const struct step_key keys[] = {
        {1, 0, 0}, {2, 0, 0}, {2, 1, STEP_BATCH}, {2, 1, 0}, {3, 1, 0}};
    AUTO(view) view = {0};

    each_row (key, keys)
        vec_push(&view.page.steps)->key = *key;

    AUTO(rows) rows = rows_of_steps(&(struct row){&view, &(struct job){.id = 2, .attempt = 1}});
    assert_int_equal(rows.count, 2);
    assert_ptr_equal(rows.items[0].step, &view.page.steps.items[2]);
    assert_ptr_equal(rows.items[1].step, &view.page.steps.items[3]);
}

static void the_script_of_a_job_that_timed_out_was_cancelled(void **state)
{
    const struct column *column = column_by_name(sacct_columns, "State");
    const struct job job = {.state = STATE_TIMEOUT};
    const struct step script = {.key.id = STEP_BATCH, .state = STATE_TIMEOUT};

    assert_text(column_text(column, &(struct row){.job = &job}), "TIMEOUT");
    assert_text(column_text(column, &(struct row){.job = &job, &script}), "CANCELLED");
}

static bool has_step(const struct selection *selection, int64_t job_id, int64_t step_id)
{
    return selection_has_step(selection, &(struct job){job_id}, &(struct step){.key.id = step_id});
}

static void ids_select_jobs_or_steps(void **state)
{
    static const char *const malformed[] = {
        "x", "0", "-1", "1.", "1_", "1.x", "1.0.0", "1_[2", "99999999999999999999"};
    AUTO(selection) selection = {0};

    assert_int_equal(selection_add_jobs(&selection, "4.extern,1,2.batch,3_4", NULL), 0);
    assert_true(selection_has_whole_job(&selection, &(struct job){1}));
    assert_true(has_step(&selection, 1, 7));
    assert_true(selection_narrow(&selection, &(struct job){2}));
    assert_false(selection_has_whole_job(&selection, &(struct job){2}));
    assert_true(has_step(&selection, 2, STEP_BATCH));
    assert_false(has_step(&selection, 2, 0));
    assert_false(selection_narrow(&selection, &(struct job){3}));
    assert_false(has_step(&selection, 4, STEP_BATCH));
    each_row (text, malformed)
        assert_int_equal(selection_add_jobs(&selection, *text, NULL), -1);
}

/* What `ids` leave of array 7, of which task 0 is job 9 and the tasks 1 to 9 wait. */
static char *tasks_picked(const char *ids)
{
    AUTO(job) waiting = {7, .array.id = 7}, started = {9, .array.id = 7};
    struct job *records[] = {&waiting, &started};
    AUTO(selection) selection = {0};
    struct buf text = {0};

    spans_parse(&waiting.array.waiting, "1-9");
    assert_int_equal(selection_add_jobs(&selection, ids, NULL), 0);
    for (size_t i = 0; i < COUNT_OF(records); i++) {
        AUTO_FREE char *id =
            selection_narrow(&selection, records[i]) ? job_format_id(records[i]) : NULL;

        buf_printf(&text, "%s;", id ?: "");
    }
    return buf_take(&text);
}

static void ids_pick_an_arrays_tasks(void **state)
{
    assert_text(tasks_picked("7"), "7_[1-9];7_0;");
    assert_text(tasks_picked("7_3,7"), "7_[1-9];7_0;");
    assert_text(tasks_picked("7_3"), "7_3;;");
    assert_text(tasks_picked("7_8,7_[0,2-3],7_77"), "7_[2-3,8];7_0;");
    assert_text(tasks_picked("9"), ";7_0;");
    assert_text(tasks_picked("9_0,7_10"), ";;");
}

static void every_state_can_be_asked_for(void **state)
{
    for (int wanted = 0; wanted < STATE_COUNT; wanted++) {
        AUTO(selection) by_name = {0}, by_code = {0};

        assert_int_equal(selection_add_states(&by_name, state_names[wanted], NULL), 0);
        assert_int_equal(selection_add_states(&by_code, state_code(wanted), NULL), 0);
        for (int other = 0; other < STATE_COUNT; other++) {
            assert_int_equal(selection_has_state(&by_name, other), other == wanted);
            assert_int_equal(selection_has_state(&by_code, other), other == wanted);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(letters_take_a_width_and_a_suffix),
        cmocka_unit_test(names_are_twenty_wide_unless_they_have_a_colon),
        cmocka_unit_test(no_two_columns_share_a_name_or_a_letter),
        cmocka_unit_test(rows_sort_by_value_and_ties_stay),
        cmocka_unit_test(a_job_has_the_steps_of_its_current_attempt),
        cmocka_unit_test(the_script_of_a_job_that_timed_out_was_cancelled),
        cmocka_unit_test(ids_select_jobs_or_steps),
        cmocka_unit_test(ids_pick_an_arrays_tasks),
        cmocka_unit_test(every_state_can_be_asked_for),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
