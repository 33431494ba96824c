/* The records that exist only to be sent. message.h says who sends which. */
#pragma once

#include "model/book.h"
#include "model/member.h"
#include "model/node_page.h"
#include "model/request.h"
#include "model/reservation.h"
#include "model/statistics.h"
#include "proto/srun.h"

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

struct wrapping {
    char *request; /* the text of one that only reads */
};
RECORD(wrapping);

struct wait_request {
    int64_t job_id;
    int64_t step_id; /* for WAIT_STEP */
    bool for_start;  /* for WAIT: answer once the job can run steps, if it does not end first */
    bool owner;      /* claim it for this connection, as making it did (controller/claims.h) */
};
RECORD(wait_request);

/* What a running step has used on one node. */
struct node_usage {
    struct step_key key;
    char *node;
    struct usage usage;
    struct ints pids;
};
RECORD(node_usage);

struct step_usage {
    VEC(struct node_usage) nodes;
    struct strv silent; /* those that did not answer in time */
};
RECORD(step_usage);

struct config_report {
    struct strv listing;
    struct strv warnings;
};
RECORD(config_report);

/* An agent's first words on each connection. */
struct join {
    int64_t protocol;
    char *name;      /* the node's, or its host's */
    int64_t born_ms; /* when its process started */
    char *key;       /* for ENROL: the public half of the one that it wants to keep */
};
RECORD(join);

/* What a joined host keeps in its run directory. */
struct host_files {
    char *conf;
    char *address;
};
RECORD(host_files);

/* A command's connection, and who the kernel says has made it. */
struct visitor {
    int64_t connection;
    int64_t uid;
    int64_t gid;
    struct ints groups;
};
RECORD(visitor);

struct token_request {
    enum role role;
    char *names;
    int64_t life_ms; /* these two: 0 for no limit */
    int64_t max_uses;
    char *host; /* the controller's, as the token is to give it; or NULL */
};
RECORD(token_request);

struct name_list {
    struct strv names;
};
RECORD(name_list);

/* A node's whole state, sent after each setup and when its hardware changes. */
struct hello {
    struct node node;
    struct step_reports steps; /* all that are in its spool */
};
RECORD(hello);

/* One node's part of a step. Its grants are sent as model/outline.h says. */
struct launch {
    char *node;
    struct job job;
    struct step step;
    struct payload payload; /* for a batch script */
    int64_t sent_ms;        /* by the clock that all of its other times are from */
};
RECORD(launch);

/* What the job and the step have on that node. */
const struct grant *launch_job_grant(const struct launch *launch);
const struct grant *launch_step_grant(const struct launch *launch);
