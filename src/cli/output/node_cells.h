/* The values of a node that sinfo and scontrol both show. */
#pragma once

#include "cli/output/row.h"

/* "gpu[1-3],login", or NULL for none. `nodes` are places in the cluster's list. */
char *node_list_format(const struct cluster_status *cluster, const struct bitmap *nodes);

char *cell_gres(const struct row *row);
char *cell_gres_used(const struct row *row);
char *cell_node_host(const struct row *row);
char *cell_node_address(const struct row *row);
char *cell_node_features(const struct row *row);
char *cell_down_reason(const struct row *row);
/* That, or else why some of its GPUs are out. */
char *cell_node_reason(const struct row *row);
char *cell_reason_user(const struct row *row);
int64_t cell_down_ms(const struct row *row);
int64_t cell_node_weight(const struct row *row);
int64_t cell_node_tmp_mib(const struct row *row);
int64_t cell_node_cpus(const struct row *row);
int64_t cell_sockets(const struct row *row);
int64_t cell_cores_per_socket(const struct row *row);
int64_t cell_threads_per_core(const struct row *row);
int64_t cell_node_mem_mib(const struct row *row);
int64_t cell_used_mem_mib(const struct row *row);
