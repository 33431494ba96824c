/* A job: what was asked for, and what has become of it. Times are milliseconds since the epoch. */
#pragma once

#include "model/dependency.h"
#include "model/spans.h"
#include "model/standing.h"
#include "model/step.h"

enum {
    TIME_LIMIT_NONE = -1, /* in a submission: unlimited by request, where 0 takes the default */
};

enum job_kind {
    JOB_BATCH,
    JOB_SRUN,       /* its lead step is the tasks of the srun that made it */
    JOB_ALLOCATION, /* salloc's: it has no lead step, and lasts until it is released */
};

/* --signal: sent by the supervisors, some time before the job's limit. */
struct warning {
    int64_t signal; /* 0: none */
    int64_t before_s;
    bool batch; /* to the batch shell, instead of the other steps */
};
RECORD(warning);

enum mail_event {
    MAIL_BEGIN,
    MAIL_END,
    MAIL_FAIL,
    MAIL_REQUEUE,
    MAIL_INVALID_DEPEND,
    MAIL_TIME_LIMIT,
    MAIL_TIME_LIMIT_90,
    MAIL_TIME_LIMIT_80,
    MAIL_TIME_LIMIT_50,
    MAIL_ARRAY_TASKS, /* no event: tell of each task, instead of the array as a whole */
};

struct mail {
    char *user;           /* NULL: the job's */
    struct bitmap events; /* by enum mail_event */
};
RECORD(mail);

struct job_spec {
    enum job_kind kind;
    char *name;
    char *partition; /* one or more, with commas; NULL in a submission: the default one */
    char *comment;
    char *account;
    char *qos;
    char *wckey;
    char *reservation;
    struct demand demand;
    int64_t time_limit_min; /* 0: unlimited */
    int64_t time_min;       /* the least limit that it would take, to start sooner; or 0 */
    int64_t deadline_ms;    /* it is dropped once it cannot end by then; or 0 */
    int64_t begin_ms;       /* it does not start before */
    int64_t nice;
    int64_t priority;    /* set by an admin, or 0 */
    char *dependency;    /* as it was written */
    bool kill_if_unmet;  /* --kill-on-invalid-dep=yes */
    bool keep_if_unmet;  /* =no, so that DependencyParameters does not apply */
    int64_t array_limit; /* how many of its array's tasks may run at once; 0: any */
    struct warning warning;
    struct mail mail;
    bool no_requeue; /* end it, instead of running it again, if its node fails */
    bool requeue;    /* it was asked for by name, so JobRequeue=0 does not apply */
    bool no_kill;    /* it goes on if a node other than its first fails */
    char *command;   /* the script's or program's path, to show; NULL for --wrap */
    char *work_dir;  /* absolute */
    char *submit_dir;
    char *submit_host;
    char *submit_line;
    /* Patterns for a batch script's files, relative to work_dir; NULL for the defaults. */
    char *stdin_pattern;
    char *stdout_pattern;
    char *stderr_pattern;
    bool append; /* to those files, instead of truncating them */
    /* No listing has these two. */
    char *srun;  /* how to reach the srun that made this job */
    char *token; /* unique to the submission, so that a retry makes no second job */
};
RECORD(job_spec);

/* How srun's tasks are bound, as the user wrote it: see model/binding.h. */
struct task_rules {
    char *cpu_bind;
    char *gpu_bind;
    char *mem_bind;
    char *distribution;
    bool preserve_env;
};
RECORD(task_rules);

/* What a step runs, and what it inherits from the command that asked for it. */
struct payload {
    char *script;     /* a batch script's text, or NULL */
    struct strv args; /* the script's arguments, or srun's whole command */
    struct strv env;
    int64_t umask;
    struct ints limits; /* soft resource limits by RLIMIT_ number; -1 is unlimited */
    char *propagate;    /* which of them hold; NULL leaves that to the cluster */
    char *login;        /* a batch script's --get-user-env, or NULL */
    struct task_rules rules;
};
RECORD(payload);

/*
 * An array is one record until its tasks start. Each then gets a record and an id of its own, and
 * the last keeps the array's.
 */
struct array {
    int64_t id;           /* 0 if the job is not in one */
    struct spans waiting; /* the tasks that this record stands for, if it is not yet one task */
    int64_t task;         /* otherwise */
    /* As it was submitted: */
    int64_t count;
    int64_t min;
    int64_t max;
    int64_t step;
    /* In the record that has the array's id, of the tasks that have ended: */
    struct exit_status worst_exit;
    int64_t failures;   /* how many did not complete */
    int64_t least_code; /* among those */
};
RECORD(array);

struct job {
    int64_t id;
    int64_t uid;
    int64_t gid;
    bool gid_is_hearsay; /* a joined host said so, and each node has to check it */
    struct job_spec spec;
    struct array array;
    struct dependencies dependencies;
    enum state state;
    enum state outcome; /* while COMPLETING: the state that it will take */
    enum reason reason;
    int64_t priority;      /* a higher one is served first; job_priority() is what users see */
    int64_t least_nodes;   /* that its demand comes to, so that no listing has to work it out */
    int64_t attempt;       /* how often it has been requeued */
    int64_t node_failures; /* how often that was for a node's fault */
    int64_t short_runs;    /* how many of the latest attempts were over at once */
    int64_t steps_made;    /* by srun, in this attempt */
    bool needs_epilog;     /* it has started, and no Epilog has been launched for that attempt */
    int64_t cancelled_by;  /* a uid; meaningful when the state or outcome is CANCELLED */
    int64_t submit_ms;
    int64_t eligible_ms;    /* 0 while it is held, or waits for another job */
    int64_t start_ms;       /* 0 until it starts */
    int64_t end_ms;         /* 0 until it ends */
    int64_t suspend_ms;     /* when it was last suspended or resumed, or 0 */
    int64_t paused_ms;      /* how long it was suspended, until it was last resumed */
    int64_t mailed_percent; /* of its time limit, at the last such mail */
    char *partition;        /* the one that it started in, or NULL */
    int64_t preempt_ms;     /* when its grace time ends, if it is being or was preempted */
    bool preempt_requeues;
    int64_t billing;
    char *limit_code;         /* Slurm's code for the one that keeps it waiting, or NULL */
    struct forecast forecast; /* of a queued job, in answer to a query that asks for it */
    struct grants grants;     /* a batch script runs on the first */
    bool mem_uncounted;       /* their memory is only a limit, and reserves none */
    struct exit_status exit;
    struct exit_status worst_step_exit;
    char *failure; /* what kept it from starting or was lost, or NULL */
};
RECORD(job);

struct job_list {
    VEC_OF(struct job);
};

/* Which jobs a query wants: those that match every part that is given. */
struct job_filter {
    struct ints ids; /* of jobs or arrays; sorted, once job_filter_prepare() has seen them */
    struct ints uids;
    struct strv names;
    bool any_case; /* of those */
    struct strv partitions;
    struct bitmap states;
    int64_t since_ms; /* those that had not ended by then */
    int64_t until_ms; /* those submitted by then */
};
RECORD(job_filter);

/* Readies a filter that came from a client for the two functions below. */
void job_filter_prepare(struct job_filter *filter);
/*
 * Moves `id` on to the lowest above it that could match. False if there is none. The ids of an
 * array's tasks have to be added first.
 */
bool job_filter_next_id(const struct job_filter *filter, int64_t *id);
bool job_filter_matches(const struct job_filter *filter, const struct job *job);

bool job_is_batch(const struct job *job);
bool job_is_held(const struct job *job);
/* The one that it started in, or else all that it may start in. */
const char *job_partition(const struct job *job);
/* Slurm's code, which needs the members `reason` and `limit_code`. */
const char *job_reason(const struct job *job);
/* The lowest that the record stands for; 0 if it is in no array. */
int64_t job_first_task(const struct job *job);
/* 0 while it is held. */
int64_t job_priority(const struct job *job);
/* When its time limit runs out, or 0 if it has none, has not started or is suspended. */
int64_t job_deadline_ms(const struct job *job);
/* How long it has run, less any suspension. */
int64_t job_run_ms(const struct job *job, int64_t now_ms);
/* "12", "12_3" or "12_[4-9%2]". */
char *job_format_id(const struct job *job);
/* The tasks of its array that the record stands for; none if it is in no array. */
struct spans job_array_tasks(const struct job *job);
/* Before it is shown to anyone. */
void job_hide_secrets(struct job *job);
