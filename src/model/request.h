/* What users ask of a cluster. */
#pragma once

#include "model/config.h"
#include "model/page.h"

struct submission {
    struct job_spec spec;
    struct payload payload; /* a batch job's; srun gives its own to the supervisor */
    struct spans array;     /* its tasks, if it is one */
    bool hold;
    bool retry; /* the controller may have this job already: look for the spec's token */
};
RECORD(submission);

struct step_request {
    int64_t job_id;
    struct step_spec spec;
};
RECORD(step_request);

/* A job, all that is left of an array, or some of an array's tasks. */
struct job_ref {
    int64_t id;
    struct spans tasks;
};
RECORD(job_ref);

/* Reads "12", "12_3" or "12_[1-5,9]". */
bool job_ref_parse(struct job_ref *ref, const char *text);
char *job_ref_format(const struct job_ref *ref);
/* Adds the items of a list with commas or blanks between them, except within brackets. */
void job_ref_split(struct strv *items, const char *list);
/* Names this record and no other. */
struct job_ref job_ref_of(const struct job *job);

struct signal_request {
    struct job_ref job;
    bool one_step; /* only the step `step_id` */
    int64_t step_id;
    int64_t signal; /* 0 cancels: TERM now, and KILL after KillWait */
    bool batch;     /* only the batch shell */
    bool full;      /* the batch shell and its children as well as the other steps */
};
RECORD(signal_request);

enum job_action {
    JOB_HOLD,
    JOB_HOLD_AS_USER, /* an admin's hold that the owner can release */
    JOB_RELEASE,
    JOB_REQUEUE,
    JOB_REQUEUE_AND_HOLD,
    JOB_SUSPEND,
    JOB_RESUME,
};

struct job_order {
    struct job_ref job;
    enum job_action action;
};
RECORD(job_order);

/* All of it is done, or none. src/core/update.c lists what can change, when and by whom. */
struct job_update {
    struct job_ref job;
    struct strv members;  /* such as "name" and "demand.gres" */
    struct job_spec spec; /* their new values; a time limit of 0 is none */
    bool adds_time;       /* the time limit is to be added, and may be negative */
    int64_t end_ms;       /* if set, the time limit is what lasts until then */
    int64_t cpus;         /* if set, "demand.min_cpus" is each node's share of so many */
};
RECORD(job_update);

/* salloc's command has ended. */
struct job_finish {
    int64_t job_id;
    struct exit_status exit;
};
RECORD(job_finish);

struct job_query {
    struct job_filter filter;
    bool with_steps;
    bool with_forecasts; /* of live jobs */
    bool with_attempts;  /* of history: each earlier attempt comes before its job, as a job */
    bool is_for_usage;   /* of history: it is to be summed by user, which PrivateData may forbid */
    struct strv members; /* of each job, by path; none for all */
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
