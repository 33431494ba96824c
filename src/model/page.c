#include "model/page.h"

enum {
    PAGE_BYTES = 512 << 10
};

// clang-format off
SCHEMA(page_mark,
    FIELD(page_mark, after_id),
    FIELD(page_mark, steps_given));

SCHEMA(job_page,
    LIST_FIELD(job_page, jobs, job),
    LIST_FIELD(job_page, steps, step),
    FIELD(job_page, has_more),
    RECORD_FIELD(job_page, next, page_mark));
// clang-format on

void page_end(struct job_page *page, int64_t id)
{
    page->has_more = true;
    page->next = (struct page_mark){id};
}

bool page_add(struct job_page *page, struct job *job, struct step_list *steps, int64_t steps_given)
{
    int64_t id = job->id, count = (int64_t)steps->count;

    page->size += record_size(&job_schema, job);
    if (!steps_given)
        *vec_push(&page->jobs) = TAKE(*job);
    vec_each (step, steps) {
        page->size += record_size(&step_schema, step);
        *vec_push(&page->steps) = *step;
    }
    vec_free(steps);

    if (count == PAGE_STEPS_OF_A_JOB) {
        page_end(page, id - 1);
        page->next.steps_given = steps_given + count;
    } else if (page->size >= PAGE_BYTES) {
        page_end(page, id);
    }
    return !page->has_more;
}

int64_t page_steps_given(const struct page_mark *mark, int64_t id)
{
    return id - 1 == mark->after_id ? MAX(mark->steps_given, 0) : 0;
}
