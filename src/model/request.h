/* What users ask of a cluster. */
#pragma once

#include "model/config.h"
#include "model/page.h"

struct submission {
    struct job_spec spec;
    struct payload payload; /* a batch job's; srun gives its own to the supervisor */
    bool hold;
    bool retry; /* the controller may have this job already: look for the spec's token */
};
RECORD(submission);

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
    struct page_mark from;
};
RECORD(job_query);

enum node_change {
    NODE_AS_IS,
    NODE_DRAIN,
    NODE_DOWN,
    NODE_UNDRAIN,
    NODE_RESUME, /* neither drained nor down */
};

/* Features, weight and Gres last until the configuration is next read, as in Slurm. */
struct node_update {
    struct strv nodes;
    char *gpu; /* an index, UUID, PCI address or device file: the change is for that GPU alone */
    enum node_change change;
    char *reason;
    bool sets_features;
    struct strv features;
    bool sets_weight;
    int64_t weight;
    bool sets_gres;
    struct gres_specs gres; /* each replaces those of its name; a count of 0 removes them */
};
RECORD(node_update);
