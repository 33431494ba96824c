/* What the nodes of one row come to. */
#pragma once

#include "cli/output/row.h"

/* Nodes or CPUs, by what they are doing. */
struct census {
    int64_t allocated;
    int64_t idle;
    int64_t other;
    int64_t total;
};

struct range {
    int64_t least;
    int64_t most;
};

struct census sum_nodes(const struct row *row);
struct census sum_cpus(const struct row *row);
/* Of a value that each node has. */
struct range sum_range(const struct row *row, int64_t (*cell)(const struct row *));
