/* The values of a node that sinfo and scontrol both show. */
#pragma once

#include "cli/output/row.h"

/* Only the controller takes a node down, and Slurm's signs that with SlurmUser, by default root. */
#define NODE_REASON_USER "root"

enum node_load {
    LOAD_IDLE,
    LOAD_MIXED,
    LOAD_ALLOCATED, /* every CPU */
};

enum node_load node_load_of(const struct node_status *status);

/* For each type among the `chosen` GPUs: "gpu:a100:2", or "gpu:a100:2(IDX:0-1)". NULL if none. */
char *node_format_gres(const struct node *node, const struct bitmap *chosen, bool with_indexes);

char *cell_gres(const struct row *row);
char *cell_gres_used(const struct row *row);
char *cell_node_host(const struct row *row);
char *cell_down_reason(const struct row *row);
int64_t cell_node_cpus(const struct row *row);
int64_t cell_sockets(const struct row *row);
int64_t cell_cores_per_socket(const struct row *row);
int64_t cell_threads_per_core(const struct row *row);
int64_t cell_node_mem_mib(const struct row *row);
int64_t cell_used_mem_mib(const struct row *row);
