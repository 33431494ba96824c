/* Where jobs and users stand with the scheduler, for sprio, sshare and `berth why`. */
#pragma once

#include "model/tally.h"

/* The unit of a fraction. */
#define FRACTION_ONE INT64_C(1000000)

struct factors {
    int64_t age;
    int64_t association;
    int64_t fair_share;
    int64_t job_size;
    int64_t partition;
    int64_t qos;
    struct tallies tres;
};
RECORD(factors);

struct job_standing {
    int64_t job_id;
    int64_t uid;
    char *partition;
    char *account;
    char *qos;
    int64_t nice;
    int64_t priority;
    struct factors fractions; /* each is multiplied by its weight */
};
RECORD(job_standing);

/* An association, or a user who has none and so is under the root with one share. */
struct share_standing {
    char *account;
    bool is_user;
    int64_t uid;
    int64_t depth; /* the root's is 0 */
    int64_t shares;
    bool parents_shares;
    int64_t usage_s;
    /* Fractions: */
    int64_t norm_shares;
    int64_t norm_usage;
    int64_t effective_usage;
    int64_t level;               /* Slurm's LevelFS; -1 is infinite */
    int64_t fair_share;          /* of a user */
    struct tallies used_minutes; /* decayed */
};
RECORD(share_standing);

/* Which of the queued jobs to give, a page at a time and in order of id. */
struct standings_query {
    bool with_jobs;
    struct ints ids; /* none: all */
    struct ints uids;
    int64_t after_id; /* only the first page, after 0, has the shares */
};
RECORD(standings_query);

struct standings {
    bool multifactor;
    struct factors weights;
    VEC(struct job_standing) jobs;
    VEC(struct share_standing) shares; /* each is followed by those below it */
    int64_t last_id;                   /* that the next page is after; 0 if there is none */
};
RECORD(standings);

/* When and where a job should start, if the jobs that run and wait take all of their time. */
struct forecast {
    int64_t start_ms; /* 0 if that cannot be said */
    char *nodes;
    char *partition;
    int64_t cpus;
    int64_t job_id; /* for --test-only: the next that will be given */
};
RECORD(forecast);

/* The scheduler's own verdicts on a job. */
struct explanation {
    struct strv causes; /* sentences */
    struct forecast forecast;
    struct strv advice; /* sentences too */
};
RECORD(explanation);
