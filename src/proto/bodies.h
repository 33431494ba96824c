/* The records that exist only to be sent. message.h says who sends which. */
#pragma once

#include "model/job.h"
#include "model/node.h"

struct nothing {
    bool unused;
};
RECORD(nothing);

/* A `struct error` on the wire. */
struct refusal {
    int64_t code;
    char *text;
};
RECORD(refusal);

struct submission {
    struct job_spec spec;
    struct payload payload; /* a batch job's; srun gives its own to the supervisor */
    bool hold;
    bool retry; /* the controller may have this job already: look for the spec's token */
};
RECORD(submission);

struct wait_request {
    int64_t job_id;
    int64_t step_id; /* for WAIT_STEP */
    bool owner;      /* cancel it if this connection closes before it has started */
};
RECORD(wait_request);

struct step_request {
    int64_t job_id;
    struct step_spec spec;
};
RECORD(step_request);

struct signal_request {
    int64_t job_id;
    bool one_step; /* only the step `step_id` */
    int64_t step_id;
    int64_t signal; /* 0 cancels: TERM now, and KILL after KillWait */
    bool batch;     /* only the batch shell */
    bool full;      /* the batch shell and its children as well as the other steps */
};
RECORD(signal_request);

struct hold_request {
    int64_t job_id;
    bool release;
    bool as_user; /* an admin's hold that the owner can release */
};
RECORD(hold_request);

struct job_query {
    struct job_filter filter;
    bool with_steps;
    int64_t after_id;
};
RECORD(job_query);

struct step_report {
    struct step_key key;
    struct step_end end; /* zero in a hello, for a step that is still running */
};
RECORD(step_report);

/* A node's whole state, sent on each new connection and when its hardware changes. */
struct hello {
    int64_t protocol;
    struct node node;
    VEC(struct step_report) steps; /* all that are in its spool */
};
RECORD(hello);

struct launch {
    struct job job;
    struct step step;
    struct payload payload; /* for a batch script */
    char *cluster;
    int64_t kill_wait_ms;
};
RECORD(launch);

struct step_signal {
    struct step_key key;
    int64_t signal;   /* 0 ends the step: TERM now, and KILL after KillWait */
    bool tasks_only;  /* spare the tasks' children */
    enum state cause; /* with 0 or KILL: why it has to end */
};
RECORD(step_signal);

struct step_ready {
    struct job job;
    struct step step;
    char *user;
};
RECORD(step_ready);

struct run_request {
    struct payload payload;
    char *work_dir;
};
RECORD(run_request);

struct task_report {
    int64_t task;
    struct exit_status exit;
};
RECORD(task_report);

/* A line for the user's standard error. */
struct notice {
    char *text;
};
RECORD(notice);
