/* The things that a line of output can be about. */
#pragma once

#include "cli/output/names.h"
#include "cli/output/sizes.h"
#include "model/job.h"
#include "model/node.h"

/* What all the rows of one command share. */
struct view {
    int64_t now_ms;
    const char *time_form; /* SLURM_TIME_FORMAT */
    struct size_style sizes;
    struct names names;
    struct cluster_status cluster; /* empty unless the command has asked for it */
};

/* A row has the parts that its table's columns read. */
struct row {
    struct view *view;
    const struct job *job;
    const struct step *step;
    const struct partition *partition;
    const struct node_status *node;
};

struct rows {
    VEC_OF(struct row);
};

struct view view_open(void);
void view_done(struct view *view);

void rows_done(struct rows *rows);
/* Adds a row for each step of the job's current attempt. `steps` is in order of job. */
void rows_add_steps(struct rows *rows, struct row job_row, const struct step_list *steps);
