/* What passes between the controller's state and its store. */
#pragma once

#include "model/job.h"
#include "model/node.h"

struct saved_node {
    struct node node;
    struct node_verdict verdict;
};
RECORD(saved_node);

struct saved_nodes {
    VEC_OF(struct saved_node);
};

/* The state that a controller starts from. */
struct snapshot {
    int64_t last_job_id;
    struct saved_nodes nodes;
    struct job_list jobs;   /* those not yet forgotten, in order of id */
    struct step_list steps; /* those that have not ended, in order of key */
};
RECORD(snapshot);

struct new_job {
    int64_t id;
    struct payload payload;
};
RECORD(new_job);

/* Changes to commit together. Of two rows with one key, the later counts. */
struct changes {
    struct strv dropped_nodes;
    struct saved_nodes nodes;
    struct job_list jobs;
    struct step_list steps;
    VEC(struct new_job) new_jobs;
    struct ints forgotten_jobs; /* only their history is kept */
};
RECORD(changes);

bool changes_are_empty(const struct changes *changes);
