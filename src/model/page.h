/* A query's result comes a page at a time, so that no answer is too large or takes too long. */
#pragma once

#include "model/job.h"

enum {
    PAGE_STEPS_OF_A_JOB = 2000
};

/* Where a page starts. */
struct page_mark {
    int64_t after_id;
    int64_t steps_given; /* of the next job, which an earlier page has already listed */
};
RECORD(page_mark);

/* In order of id. */
struct job_page {
    struct job_list jobs;
    struct step_list steps; /* those jobs' steps that have started, if they were asked for */
    bool has_more;
    struct page_mark next;
    size_t size; /* while it is being filled; not sent */
};
RECORD(job_page);

/*
 * Takes a job, and those of its steps that follow the ones given, of which there must be no more
 * than PAGE_STEPS_OF_A_JOB. Returns false if the page has to end here.
 */
bool page_add(struct job_page *page, struct job *job, struct step_list *steps, int64_t steps_given);
/* Ends the page after the job with this id. */
void page_end(struct job_page *page, int64_t id);
/* How many steps of this job earlier pages have given. */
int64_t page_steps_given(const struct page_mark *mark, int64_t id);
