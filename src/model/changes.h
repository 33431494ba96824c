/* What passes between the controller's state and its store. */
#pragma once

#include "base/parcel.h"
#include "model/book.h"
#include "model/job.h"
#include "model/member.h"
#include "model/node.h"
#include "model/reservation.h"

struct saved_node {
    struct node node;
    struct node_verdict verdict;
    struct job_list arrears; /* jobs whose Epilog it has yet to run */
};
RECORD(saved_node);

struct saved_nodes {
    VEC_OF(struct saved_node);
};

struct ledgers {
    VEC_OF(struct ledger);
};

struct job_parcels {
    VEC_OF(struct parcel *); /* each is a struct job, or NULL once it has been taken */
};

/* The last time that the state was put back from a backup, and so forgot what came after that. */
struct restoration {
    int64_t at_ms;       /* 0: never */
    int64_t last_job_id; /* no id up to this one can be trusted to be unused */
};
RECORD(restoration);

/* The state that a controller starts from. */
struct snapshot {
    int64_t last_job_id;
    struct registry registry;
    struct saved_nodes nodes;
    struct job_parcels jobs; /* those not yet forgotten, in order of id */
    struct step_list steps;  /* those that have not ended, in order of key */
    struct book book;        /* its version is 0 if it was never changed */
    struct ledgers ledgers;
    struct reservation_list reservations;
    struct restoration restoration;
};

void snapshot_done(struct snapshot *snapshot);

struct new_job {
    int64_t id;
    struct payload payload;
};
RECORD(new_job);

/* Changes to commit together. Of two rows with one key, the later counts. */
struct changes {
    struct registry registry;
    struct strv dropped_tokens;
    struct strv dropped_nodes;
    struct saved_nodes nodes;
    struct job_list jobs;
    struct step_list steps;
    VEC(struct new_job) new_jobs;
    struct ints forgotten_jobs; /* only their history is kept */
    struct ints purged_jobs;    /* and now not even that */
    struct job_list attempts;   /* jobs as they were before they were requeued */
    struct book book;           /* if it has a version */
    struct ledgers ledgers;
    bool has_reservations;
    struct reservation_list reservations;
    struct restoration restoration; /* if it has a time */
};
RECORD(changes);

bool changes_are_empty(const struct changes *changes);
/* Those of the jobs that change, and of their arrays. */
struct ints changes_job_ids(const struct changes *changes);
bool changes_touch_nodes(const struct changes *changes);
