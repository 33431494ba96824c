/* What passes between srun, its relays and its step's supervisors. */
#pragma once

#include "base/error.h"
#include "model/job.h"
#include "model/settings.h"

/* How to reach an srun. As text it is the `srun` of a job's or step's spec. */
struct contact {
    char *socket; /* an abstract one, for its own host */
    char *host;   /* for the others; NULL if the cluster has no TCP port */
    int64_t port;
    char *hub_key; /* secret CURVE keys, in hexadecimal */
    char *relay_key;
    char *mpi; /* --mpi, or NULL for MpiDefault */
};
RECORD(contact);

/* One node's part of a step. */
struct step_ready {
    struct job job; /* without its grants */
    struct step_key key;
    struct settings settings;
    char *user;
    char *node;
    int64_t node_index;
    struct ints ranks; /* of its tasks */
    /* Of the whole step: */
    int64_t node_count;
    int64_t task_count;
};
RECORD(step_ready);

/* What a relay is started with. The hub needs only the contact. */
struct relay_order {
    struct contact contact;
    enum mpi_kind mpi;
    struct strv nodes;
    struct ints rank_nodes; /* for each rank, an index in `nodes` */
};
RECORD(relay_order);

struct terminal_size {
    int64_t rows;
    int64_t columns;
};
RECORD(terminal_size);

/* What a pseudo-terminal takes over from srun's terminal. */
struct terminal {
    struct terminal_size size;
    int64_t input_modes; /* as in struct termios */
    int64_t output_modes;
    int64_t local_modes;
    struct ints keys;
};
RECORD(terminal);

struct stream_spec {
    char *input; /* -i, -o and -e, or NULL */
    char *output;
    char *errors;
    bool append;
    bool label;
    bool unbuffered;
    bool pty;
    struct terminal terminal; /* with `pty` */
};
RECORD(stream_spec);

/* What one task has that the others do not. */
struct task_setup {
    struct strv args;      /* in place of the payload's, unless empty */
    struct strv variables; /* "NAME=VALUE", which nothing overrides but a task prolog */
};
RECORD(task_setup);

enum {
    /* Where a task finds its fourth descriptor, if it has one. Scripts use the low ones. */
    TASK_CHANNEL_FD = 20
};

struct run_request {
    struct payload payload;
    char *work_dir;
    char *task_prolog; /* the user's */
    char *task_epilog;
    struct stream_spec streams;
    VEC(struct task_setup) tasks; /* for each of the node's in turn, or none */
};
RECORD(run_request);

struct task_report {
    int64_t task; /* its rank */
    struct exit_status exit;
};
RECORD(task_report);

/* A line for the user's standard error. */
struct notice {
    char *text;
};
RECORD(notice);

/* A node's MPI ranks have come to it. When all have, srun answers with the data of all. */
struct barrier {
    char *name;          /* tells it from others that are under way */
    struct bitmap nodes; /* by index; none stands for all */
    struct strv data;
    bool broken; /* in the answer: one of the nodes has ended without coming */
};
RECORD(barrier);

/* Asks a rank's node for what the rank has published, and comes back with that. */
struct fetch {
    int64_t asker; /* a node's index */
    int64_t rank;
    char *data; /* NULL in an answer: the rank has gone */
};
RECORD(fetch);

/* Fails unless the text names an abstract socket: a supervisor must not be led to a file. */
int contact_parse(struct contact *contact, const char *text, struct error *err);
char *contact_format(const struct contact *contact);
