/* What the controller has counted and timed, for sdiag and /metrics. None of it is stored. */
#pragma once

#include "base/record.h"

struct timing {
    int64_t count;
    int64_t total_us;
    int64_t last_us;
    int64_t max_us;
    struct ints buckets; /* [N] counts what took under 2^N microseconds, and is in none before */
};
RECORD(timing);

void timing_add(struct timing *timing, int64_t took_us);
int64_t timing_mean_us(const struct timing *timing);
/* A time that so many in a hundred stayed within. It is less than twice the least such. */
int64_t timing_percentile_us(const struct timing *timing, int percent);

/* Each task of an array counts as a job. */
struct job_counts {
    int64_t submitted;
    int64_t started;
    int64_t backfilled; /* started while a job ahead waited for resources */
    int64_t completed;
    int64_t cancelled;
    int64_t failed; /* ended in any other way */
    /* At this moment: */
    int64_t pending;
    int64_t running; /* those that hold resources */
    int64_t queued;  /* the records that wait for nothing but resources and limits */
};
RECORD(job_counts);

/* The time that requests took on the loop, which leaves out the wait for their commit. */
struct request_timing {
    char *type; /* or else it is a user's */
    int64_t uid;
    struct timing timing;
};
RECORD(request_timing);

struct request_timings {
    VEC_OF(struct request_timing);
};

struct statistics {
    int64_t now_ms;
    int64_t since_ms; /* the controller's start, or the last `sdiag --reset` */
    struct job_counts jobs;
    int64_t backfilled_before; /* between those two */
    struct timing loop;        /* each turn, without its wait for events */
    struct timing commit;
    struct timing schedule; /* each slice of the scheduler's work, backfill included */
    struct request_timings by_type;
    struct request_timings by_user;
};
RECORD(statistics);
