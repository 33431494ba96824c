/* What the commands all need to know of a partition. */
#pragma once

#include "cli/output/row.h"

/* Whether the caller is shown it without -a. As in Slurm, root is shown them all. */
bool partition_is_visible(const struct partition *partition);
/* The names of those that are not. */
struct strv partitions_hidden(const struct cluster_status *cluster);
/* Its nodes, by their place in the cluster's list. */
struct bitmap partition_members(const struct partition *partition,
                                const struct cluster_status *cluster);

char *cell_partition_name(const struct row *row);
char *cell_allowed_groups(const struct row *row);    /* NULL: all */
char *cell_sharing(const struct row *row);           /* "NO", "FORCE:4" */
char *cell_max_cpus_per_node(const struct row *row); /* NULL: no limit */
char *cell_job_defaults(const struct row *row);      /* NULL: none */
char *cell_partition_tres(const struct row *row);    /* of the row's nodes */
int64_t cell_priority_tier(const struct row *row);
int64_t cell_job_factor(const struct row *row);
char *cell_preempt_mode(const struct row *row);
