#include "model/page.h"

#include <errno.h>

enum {
    PAGE_BYTES = 128 << 10,
    MEMBERS_MAX = 1000, /* more than a job has */
    ROW_JOB = 'J',
    ROW_STEP = 'S',
};

// clang-format off
SCHEMA(page_mark,
    FIELD(page_mark, after_id),
    FIELD(page_mark, steps_given));

SCHEMA(packed_page,
    FIELD(packed_page, job_paths),
    FIELD(packed_page, step_paths),
    BULK_FIELD(packed_page, rows),
    FIELD(packed_page, has_more),
    RECORD_FIELD(packed_page, next, page_mark));

SCHEMA(job_page,
    LIST_FIELD(job_page, jobs, job),
    LIST_FIELD(job_page, steps, step));
// clang-format on

struct page_writer page_writer_open(const struct strv *members, bool with_steps)
{
    static const struct strv all;
    struct page_writer writer = {0};
    struct packed_page *page = &writer.page;

    page->job_paths = projection_paths(&job_schema, members->count > MEMBERS_MAX ? &all : members);
    if (with_steps)
        page->step_paths = projection_paths(&step_schema, &all);
    writer.of_job = projection_of(&job_schema, &page->job_paths);
    writer.of_step = projection_of(&step_schema, &page->step_paths);
    return writer;
}

void page_end(struct page_writer *writer, int64_t id)
{
    writer->page.has_more = true;
    writer->page.next = (struct page_mark){id};
}

bool page_add(struct page_writer *writer, const struct job *job, const struct step_list *steps,
              int64_t steps_given)
{
    if (!steps_given) {
        buf_add_char(&writer->rows, ROW_JOB);
        projection_pack(&writer->of_job, job, &writer->rows);
    }
    vec_each (step, steps) {
        buf_add_char(&writer->rows, ROW_STEP);
        projection_pack(&writer->of_step, step, &writer->rows);
    }

    if (steps->count == PAGE_STEPS_OF_A_JOB) {
        page_end(writer, job->id - 1);
        writer->page.next.steps_given = steps_given + PAGE_STEPS_OF_A_JOB;
    } else if (writer->rows.length >= PAGE_BYTES) {
        page_end(writer, job->id);
    }
    return !writer->page.has_more;
}

struct packed_page page_take(struct page_writer *writer)
{
    writer->page.rows = buf_take(&writer->rows);
    return TAKE(writer->page);
}

void page_writer_done(struct page_writer *writer)
{
    packed_page_done(&writer->page);
    projection_done(&writer->of_job);
    projection_done(&writer->of_step);
    buf_done(&writer->rows);
}

int64_t page_steps_given(const struct page_mark *mark, int64_t id)
{
    return id - 1 == mark->after_id ? MAX(mark->steps_given, 0) : 0;
}

int page_read(const struct packed_page *page, struct page_reader reader, struct error *err)
{
    AUTO(projection) of_job = projection_of(&job_schema, &page->job_paths);
    AUTO(projection) of_step = projection_of(&step_schema, &page->step_paths);
    AUTO(job) job = {0};
    AUTO(step) step = {0};

    for (const char *text = page->rows ?: ""; *text;) {
        char kind = *text++;

        if (kind == ROW_JOB && projection_unpack(&of_job, &text, &job))
            reader.on_job(reader.context, &job);
        else if (kind != ROW_STEP || !projection_unpack(&of_step, &text, &step))
            return error_set(err, EPROTO,
                             "a page of jobs is malformed; is its sender a newer Berth?");
        else if (reader.on_step)
            reader.on_step(reader.context, &step);
    }
    return 0;
}

static void gather_job(void *all, struct job *job)
{
    *vec_push(&((struct job_page *)all)->jobs) = TAKE(*job);
}

static void gather_step(void *all, struct step *step)
{
    *vec_push(&((struct job_page *)all)->steps) = TAKE(*step);
}

struct page_reader page_gather(struct job_page *all)
{
    return (struct page_reader){gather_job, gather_step, all};
}
