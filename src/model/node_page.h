/* Nodes are listed a page at a time, packed as jobs are. */
#pragma once

#include "base/error.h"
#include "base/projection.h"
#include "model/node.h"

struct node_query {
    struct strv names;   /* none: all */
    struct strv members; /* of node_status, as projection_paths() takes them */
    char *after;         /* the name that the page starts after, or NULL */
};
RECORD(node_query);

/* In order of name. */
struct node_page {
    struct strv paths;
    char *rows; /* each has the values at those paths */
    char *last; /* the last one's name, if more may follow */
};
RECORD(node_page);

/* Adds its nodes to the cluster's. */
int node_page_read(const struct node_page *page, struct cluster_status *cluster, struct error *err);
