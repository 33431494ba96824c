/* squeue fetches only the members that its columns name. One that is left out must not matter. */
#include "unit.h"

#include "base/str.h"
#include "cli/squeue/columns.h"

enum {
    SAMPLES = 200,
    NOW_MS = 1 << 30,
};

static int64_t draw(int64_t limit)
{
    static unsigned seed;

    return rand_r(&seed) % limit;
}

static void fill(const struct schema *schema, void *record);

static void fill_field(const struct field *field, void *value)
{
    static const char *const texts[] = {"2", "gpu:1", "n1", "%j%a%A%x%N%u"};
    size_t names = 0;

    if (field->type == FIELD_BOOL)
        *(bool *)value = true;
    if (field->type == FIELD_INT)
        *(int64_t *)value = strstr(field->name, "_ms") ? draw(2 * (int64_t)NOW_MS) : 1 + draw(4);
    while (field->type == FIELD_ENUM && field->names[names])
        *(int *)value = (int)draw((int64_t)++names);
    if (field->type == FIELD_STRING)
        *(char **)value = str_copy(texts[draw(COUNT_OF(texts))]);
    if (field->type == FIELD_BITMAP)
        bitmap_set(value, (int)draw(4));
    if (field->type == FIELD_LIST)
        fill(field->schema, vec_push_sized(value, field->schema->size));
}

/* Most of a demand stays unset, or hardly any would be valid. */
static void fill(const struct schema *schema, void *record)
{
    schema_each (field, schema) {
        if (field->type == FIELD_RECORD)
            fill(field->schema, field_in(field, record));
        else if (!draw(schema == &demand_schema ? 8 : 2))
            fill_field(field, field_in(field, record));
    }
}

static struct job sample_job(void)
{
    struct job job = {0};

    fill(&job_schema, &job);
    str_set(&job.spec.name, "name");
    str_set(&job.spec.work_dir, "/home");
    vec_each (grant, &job.grants) {
        str_set(&grant->node, "n1");
        vec_each (gres, &grant->gres)
            str_set(&gres->name, "fpga");
    }
    if (job.array.waiting.count)
        job.array.waiting.items[0] = (struct span){1, 1 + draw(9), 1};
    return job;
}

static void take(void *to, struct job *job)
{
    *(struct job *)to = TAKE(*job);
}

static struct job as_sent(const struct job *job, const char *reads)
{
    AUTO(strv) members = {0};
    struct job sent = {0};

    strv_split(&members, reads ?: "nothing", " ");

    AUTO(page_writer) writer = page_writer_open(&members, false);
    page_add(&writer, job, &(struct step_list){0}, 0);

    AUTO(packed_page) page = page_take(&writer);
    assert_int_equal(page_read(&page, (struct page_reader){take, .context = &sent}, NULL), 0);
    return sent;
}

static void each_column_names_all_that_it_reads(void **state)
{
    AUTO(view) view = {.now_ms = NOW_MS};

    for (int i = 0; i < SAMPLES; i++) {
        AUTO(job) whole = sample_job();

        for (const struct column *column = squeue_job_columns; column->header; column++) {
            AUTO(job) part = as_sent(&whole, column->reads);
            struct row rows[] = {{&view, &whole}, {&view, &part}};
            AUTO_FREE char *wanted = column_text(column, &rows[0]);
            AUTO_FREE char *got = column_text(column, &rows[1]);

            if (!str_equal(wanted, got) ||
                (column->number && column->number(&rows[0]) != column->number(&rows[1])))
                fail_msg("%s is %s with only what it reads, not %s", column->header, got, wanted);
        }
    }
}

static void no_page_has_a_secret(void **state)
{
    const struct job job = {.spec = {.name = "seen", .srun = "secret", .token = "secret"}};
    struct step step = {.spec.srun = "secret"};
    AUTO(page_writer) writer = page_writer_open(&(struct strv){0}, true);

    page_add(&writer, &job, &(struct step_list){&step, 1}, 0);
    assert_non_null(strstr(writer.rows.data, "seen"));
    assert_null(strstr(writer.rows.data, "secret"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_column_names_all_that_it_reads),
        cmocka_unit_test(no_page_has_a_secret),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
