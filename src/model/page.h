/* A query's result comes a page at a time, so that no answer is too large or takes too long. */
#pragma once

#include "base/projection.h"
#include "model/job.h"

enum {
    PAGE_JOBS_EXAMINED = 20000, /* however few of them match */
    PAGE_STEPS_OF_A_JOB = 2000
};

/* Where a page starts. */
struct page_mark {
    int64_t after_id;
    int64_t steps_given; /* of the next job, which an earlier page has already listed */
};
RECORD(page_mark);

/* Jobs in order of id, each followed by its steps that have started, if they were asked for. */
struct packed_page {
    struct strv job_paths;
    struct strv step_paths;
    char *rows; /* each is `J` or `S`, and then the values at those paths */
    bool has_more;
    struct page_mark next;
};
RECORD(packed_page);

struct page_writer {
    struct packed_page page;
    struct projection of_job;
    struct projection of_step;
    struct buf rows;
};

/* For jobs with these members, as projection_paths() takes them, and whole steps. */
struct page_writer page_writer_open(const struct strv *members, bool with_steps);
/*
 * Adds a job, and those of its steps that follow the ones given, of which there must be no more
 * than PAGE_STEPS_OF_A_JOB. Returns false if the page has to end here.
 */
bool page_add(struct page_writer *writer, const struct job *job, const struct step_list *steps,
              int64_t steps_given);
/* Ends the page after the job with this id. */
void page_end(struct page_writer *writer, int64_t id);
struct packed_page page_take(struct page_writer *writer);
void page_writer_done(struct page_writer *writer);

/* How many steps of this job earlier pages have given. */
int64_t page_steps_given(const struct page_mark *mark, int64_t id);

/* Each function may TAKE() its record, or change the members that the page has. */
struct page_reader {
    void (*on_job)(void *context, struct job *job);
    void (*on_step)(void *context, struct step *step); /* may be NULL */
    void *context;
};

int page_read(const struct packed_page *page, struct page_reader reader, struct error *err);

/* What pages had, in their order. */
struct job_page {
    struct job_list jobs;
    struct step_list steps;
};
RECORD(job_page);

/* A reader that adds every record to `all`. */
struct page_reader page_gather(struct job_page *all);
