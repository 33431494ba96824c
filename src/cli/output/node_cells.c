#include "cli/output/node_cells.h"

#include <string.h>

#include "base/str.h"
#include "cli/output/amounts.h"
#include "cli/output/column.h"
#include "model/hostlist.h"

char *node_list_format(const struct cluster_status *cluster, const struct bitmap *nodes)
{
    AUTO(strv) names = {0};

    bitmap_each (index, nodes)
        strv_add(&names, cluster->nodes.items[index].node.name);
    hostlist_sort(&names);
    return names.count ? hostlist_compress(&names) : NULL;
}

char *cell_gres(const struct row *row)
{
    AUTO(amounts) offered = {0};

    amounts_add_offered(&offered, &row->node->node.inventory);
    return amounts_format(&offered, DETAIL_SOCKETS);
}

/* A kind of which none is in use is listed too. */
char *cell_gres_used(const struct row *row)
{
    AUTO(amounts) used = {0};

    amounts_add_offered(&used, &row->node->node.inventory);
    vec_each (amount, &used) {
        amount->count = 0;
        amount->no_consume = false;
    }
    amounts_add_used(&used, row->node);
    return amounts_format(&used, row->node->node.spool_id ? DETAIL_INDEXES : DETAIL_NONE);
}

char *cell_node_host(const struct row *row)
{
    const struct node_config *config = &row->node->config;

    return str_copy(config->where ? config->host ?: config->name : row->node->node.host);
}

char *cell_node_address(const struct row *row)
{
    return str_copy(row->node->config.address ?: row->node->node.address ?: row->node->node.host);
}

char *cell_node_features(const struct row *row)
{
    const struct strv *features = &row->node->config.features;

    return features->count ? strv_join(features, ",") : NULL;
}

char *cell_down_reason(const struct row *row)
{
    return column_join_lines(row->node->down_reason);
}

char *cell_node_reason(const struct row *row)
{
    const struct gpu_list *gpus = &row->node->node.inventory.gpus;
    const char *first = NULL;
    size_t out = 0;

    vec_each (gpu, gpus) {
        first = first ?: gpu->problem;
        out += gpu->problem != NULL;
    }
    if (row->node->down_reason || !first)
        return cell_down_reason(row);
    return str_format("%zu of %zu GPU%s %s out: %.*s", out, gpus->count,
                      str_plural((int64_t)gpus->count), out == 1 ? "is" : "are",
                      (int)strcspn(first, "\n"), first);
}

/* The controller's own reasons are root's, as they are SlurmUser's in Slurm. */
char *cell_reason_user(const struct row *row)
{
    if (!row->node->down_reason)
        return NULL;
    return str_copy(names_user(&row->view->names, row->node->verdict.reason_uid));
}

int64_t cell_down_ms(const struct row *row)
{
    return row->node->down_reason ? row->node->down_ms : 0;
}

/* A node that no file names has Slurm's default. */
int64_t cell_node_weight(const struct row *row)
{
    const struct node_status *status = row->node;

    return status->config.weight ?: status->node.name && !status->config.where;
}

int64_t cell_node_tmp_mib(const struct row *row)
{
    return row->node->node.tmp_mib;
}

int64_t cell_node_cpus(const struct row *row)
{
    return row->node->node.inventory.cpus;
}

int64_t cell_sockets(const struct row *row)
{
    return row->node->node.inventory.sockets;
}

int64_t cell_cores_per_socket(const struct row *row)
{
    return cell_node_cpus(row) / MAX(cell_threads_per_core(row) * cell_sockets(row), 1);
}

int64_t cell_threads_per_core(const struct row *row)
{
    return row->node->node.inventory.cpus_per_core;
}

int64_t cell_node_mem_mib(const struct row *row)
{
    return row->node->node.inventory.mem_mib;
}

int64_t cell_used_mem_mib(const struct row *row)
{
    return row->node->used_mem_mib;
}
