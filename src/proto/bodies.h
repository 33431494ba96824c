/* The records that exist only to be sent. message.h says who sends which. */
#pragma once

#include "model/node.h"
#include "model/request.h"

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

struct wait_request {
    int64_t job_id;
    int64_t step_id; /* for WAIT_STEP */
    bool owner;      /* cancel it if this connection closes before it has started */
};
RECORD(wait_request);

struct config_report {
    struct strv listing;
    struct strv warnings;
};
RECORD(config_report);

/* An agent's first words on each connection. */
struct join {
    int64_t protocol;
    char *name; /* the node's, or its host's */
};
RECORD(join);

/* A node's whole state, sent after each setup and when its hardware changes. */
struct hello {
    struct node node;
    struct step_reports steps; /* all that are in its spool */
};
RECORD(hello);

struct launch {
    struct job job;
    struct step step;
    struct payload payload; /* for a batch script */
};
RECORD(launch);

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
