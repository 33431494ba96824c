/* The things that a line of output can be about. */
#pragma once

#include "cli/output/sizes.h"
#include "client/client.h"
#include "client/names.h"
#include "model/node.h"
#include "model/page.h"

/* What all the rows of one command share. */
struct view {
    int64_t now_ms;
    const char *time_form; /* SLURM_TIME_FORMAT */
    struct size_style sizes;
    bool details;       /* scontrol -d */
    bool names_cluster; /* sinfo -M */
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
    const struct node_status *node;  /* of several, the first */
    const struct bitmap *nodes;      /* by their place in the cluster's list */
    const struct node_usage *report; /* in sstat: the step's on one node */
    const void *item;                /* in a table of something else, which its columns know */
};

/* Each of these defines a function that gives one value of a `row`. */
#define TEXT_CELL(name, text) CELL(char *, name, text)
#define NUMBER_CELL(name, number) CELL(int64_t, name, number)
#define CELL(type, name, value)             \
    static type name(const struct row *row) \
    {                                       \
        (void)row;                          \
        return (value);                     \
    }

struct rows {
    VEC_OF(struct row);
};

struct view view_open(void);
/* Fetches the cluster with the nodes that a query asks for, or for NULL with all. */
int view_load_nodes(struct view *view, struct client *client, const struct node_query *query,
                    struct error *err);
/* NULL if there is none of that name. */
const struct node_status *view_find_node(const struct view *view, const char *name);
void view_done(struct view *view);

/* A row for each step of the job's current attempt. */
struct rows rows_of_steps(const struct row *job_row);
void rows_done(struct rows *rows);
