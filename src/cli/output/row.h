/* The things that a line of output can be about. */
#pragma once

#include "cli/output/names.h"
#include "cli/output/sizes.h"
#include "model/node.h"
#include "model/page.h"

/* What all the rows of one command share. */
struct view {
    int64_t now_ms;
    const char *time_form; /* SLURM_TIME_FORMAT */
    struct size_style sizes;
    bool details; /* scontrol -d */
    struct names names;
    /* The controller's answers. Each is empty unless the command has asked for it. */
    struct job_page page;
    struct cluster_status cluster;
};

/* A row has the parts that its table's columns read. */
struct row {
    struct view *view;
    const struct job *job;
    const struct step *step;
    const struct partition *partition;
    const struct node_status *node; /* of several, the first */
    const struct bitmap *nodes;     /* by their place in the cluster's list */
};

struct rows {
    VEC_OF(struct row);
};

struct view view_open(void);
void view_done(struct view *view);

/* A row for each step of the job's current attempt. */
struct rows rows_of_steps(const struct row *job_row);
void rows_done(struct rows *rows);
