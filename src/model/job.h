/* A job: what was asked for, and what has become of it. Times are milliseconds since the epoch. */
#pragma once

#include "model/step.h"

enum {
    SCRIPT_MAX_BYTES = 4 << 20,
    PAYLOAD_MAX_BYTES = 8 << 20, /* with the script; its launch has to fit in one message */
    TIME_LIMIT_MAX_MIN = INT32_MAX,
    TIME_LIMIT_NONE = -1, /* in a submission: unlimited by request, where 0 takes the default */
};

struct job_spec {
    char *name;
    char *partition; /* NULL in a submission: the default one */
    char *comment;
    struct demand demand;
    int64_t time_limit_min; /* 0: unlimited */
    bool no_requeue;        /* end it, instead of running it again, if its node fails */
    bool requeue;           /* it was asked for by name, so JobRequeue=0 does not apply */
    char *command;          /* the script's or program's path, to show; NULL for --wrap */
    char *work_dir;         /* absolute */
    char *submit_dir;
    char *submit_host;
    /* Patterns for a batch script's files, relative to work_dir; NULL for the defaults. */
    char *stdin_pattern;
    char *stdout_pattern;
    char *stderr_pattern;
    bool append; /* to those files, instead of truncating them */
    char *srun;  /* the socket on which the srun that made this job waits; NULL for a batch job */
    char *token; /* unique to the submission, so that a retry makes no second job */
};
RECORD(job_spec);

/* What a step runs, and what it inherits from the command that asked for it. */
struct payload {
    char *script;     /* a batch script's text, or NULL */
    struct strv args; /* the script's arguments, or srun's whole command */
    struct strv env;
    int64_t umask;
    struct ints limits; /* soft resource limits by RLIMIT_ number; -1 is unlimited */
};
RECORD(payload);

struct job {
    int64_t id;
    int64_t uid;
    int64_t gid;
    struct job_spec spec;
    enum state state;
    enum state outcome; /* while COMPLETING: the state that it will take */
    enum reason reason;
    int64_t attempt;      /* how often it has been requeued */
    int64_t steps_made;   /* by srun, in this attempt */
    bool needs_epilog;    /* it has started, and no Epilog has been launched for that attempt */
    int64_t cancelled_by; /* a uid; meaningful when the state or outcome is CANCELLED */
    int64_t submit_ms;
    int64_t eligible_ms; /* 0 while it is held */
    int64_t start_ms;    /* 0 until it starts */
    int64_t end_ms;      /* 0 until it ends */
    struct grant grant;
    struct exit_status exit;
    char *failure; /* what kept it from starting or was lost, or NULL */
};
RECORD(job);

struct job_list {
    VEC_OF(struct job);
};

/* Which jobs a query wants: those that match every part that is given. */
struct job_filter {
    struct ints ids; /* sorted, once job_filter_prepare() has seen them */
    struct ints uids;
    struct strv names;
    struct strv partitions;
    struct bitmap states;
    int64_t since_ms; /* those that had not ended by then */
    int64_t until_ms; /* those submitted by then */
};
RECORD(job_filter);

/* Readies a filter that came from a client for the two functions below. */
void job_filter_prepare(struct job_filter *filter);
/* Moves `id` on to the lowest above it that could match. False if there is none. */
bool job_filter_next_id(const struct job_filter *filter, int64_t *id);
bool job_filter_matches(const struct job_filter *filter, const struct job *job);

bool job_is_batch(const struct job *job);
bool job_is_held(const struct job *job);
/* When its time limit runs out, or 0 if it has none or has not started. */
int64_t job_deadline_ms(const struct job *job);
