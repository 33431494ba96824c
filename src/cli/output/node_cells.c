#include "cli/output/node_cells.h"

#include "base/buf.h"
#include "base/str.h"
#include "cli/output/column.h"

enum node_load node_load_of(const struct node_status *status)
{
    int used = bitmap_count(&status->used_cpus);

    if (!used)
        return LOAD_IDLE;
    return used < status->node.inventory.cpus ? LOAD_MIXED : LOAD_ALLOCATED;
}

static struct bitmap usable_gpus(const struct node *node)
{
    const struct gpu_list *gpus = &node->inventory.gpus;
    struct bitmap usable = {0};

    vec_each (gpu, gpus)
        if (!gpu->problem)
            bitmap_set(&usable, (int)(gpu - gpus->items));
    return usable;
}

/* Adds the types that it lacks, in the node's order. */
static void add_types(struct strv *types, const struct gpu_list *gpus, const struct bitmap *chosen)
{
    vec_each (gpu, gpus)
        if (bitmap_has(chosen, (int)(gpu - gpus->items)) && gpu->type &&
            !strv_contains(types, gpu->type))
            strv_add(types, gpu->type);
}

static char *format_types(const struct strv *types, const struct gpu_list *gpus,
                          const struct bitmap *chosen, bool with_indexes)
{
    struct buf text = {0};

    vec_each (type, types) {
        AUTO(bitmap) of_type = {0};

        vec_each (gpu, gpus)
            if (bitmap_has(chosen, (int)(gpu - gpus->items)) && str_equal(gpu->type, *type))
                bitmap_set(&of_type, (int)(gpu - gpus->items));

        AUTO_FREE char *indexes = bitmap_format(&of_type);
        buf_separate(&text, ",");
        buf_printf(&text, "gpu:%s:%d", *type, bitmap_count(&of_type));
        if (with_indexes)
            buf_printf(&text, "(IDX:%s)", *indexes ? indexes : "N/A");
    }
    return text.data;
}

char *node_format_gres(const struct node *node, const struct bitmap *chosen, bool with_indexes)
{
    AUTO(strv) types = {0};

    add_types(&types, &node->inventory.gpus, chosen);
    return format_types(&types, &node->inventory.gpus, chosen, with_indexes);
}

char *cell_gres(const struct row *row)
{
    AUTO(bitmap) usable = usable_gpus(&row->node->node);

    return node_format_gres(&row->node->node, &usable, false);
}

/* A type of which none is in use is listed too. */
char *cell_gres_used(const struct row *row)
{
    const struct gpu_list *gpus = &row->node->node.inventory.gpus;
    AUTO(bitmap) listed = usable_gpus(&row->node->node);
    AUTO(strv) types = {0};

    bitmap_add_all(&listed, &row->node->used_gpus);
    add_types(&types, gpus, &listed);
    return format_types(&types, gpus, &row->node->used_gpus, true);
}

char *cell_node_host(const struct row *row)
{
    return str_copy(row->node->node.host);
}

char *cell_down_reason(const struct row *row)
{
    return column_join_lines(row->node->down_reason);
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
