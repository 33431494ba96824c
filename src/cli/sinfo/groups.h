/* The lines of sinfo. Nodes share one if the table has no column that tells them apart. */
#pragma once

#include "cli/output/table.h"
#include "cli/sinfo/states.h"

struct group {
    char *key;    /* the values that its nodes share */
    size_t place; /* by its first partition and node */
    const struct partition *partition;
    struct bitmap nodes;
};

struct groups {
    VEC_OF(struct group);
};

/* Which nodes are shown, and which of them together. An empty list is no restriction. */
struct node_filter {
    struct strv partitions;
    struct strv nodes;
    struct node_states states;
    bool only_dead;
    bool only_responding;
    bool with_hidden; /* partitions; one that is named is shown anyway */
    bool exact;       /* nodes of different sizes are kept apart */
};

/* In order of partition. In a table that names partitions, each has a line, even an empty one. */
struct groups groups_by_partition(struct view *view, const struct node_filter *filter,
                                  const struct table *table);
/* One for each node in each of its partitions. */
struct groups groups_by_node(struct view *view, const struct node_filter *filter);
struct row group_row(const struct group *group, struct view *view);
void groups_done(struct groups *groups);
