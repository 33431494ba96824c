#include "cli/sinfo/sums.h"

#include "cli/output/node_state.h"

static const struct node_status *node_at(const struct row *row, int index)
{
    return &row->view->cluster.nodes.items[index];
}

struct census sum_nodes(const struct row *row)
{
    struct census census = {0};

    bitmap_each (index, row->nodes) {
        struct node_state state = node_state_of(node_at(row, index));

        if (node_state_is_busy(state))
            census.allocated++;
        else if (node_state_is_closed(state))
            census.other++;
        else
            census.idle++;
        census.total++;
    }
    return census;
}

struct census sum_cpus(const struct row *row)
{
    struct census census = {0};

    bitmap_each (index, row->nodes) {
        const struct node_status *status = node_at(row, index);
        int used = bitmap_count(&status->used_cpus);
        bool closed = node_state_is_closed(node_state_of(status));

        census.allocated += used;
        *(closed ? &census.other : &census.idle) += status->node.inventory.cpus - used;
        census.total += status->node.inventory.cpus;
    }
    return census;
}

struct range sum_range(const struct row *row, int64_t (*cell)(const struct row *))
{
    struct range range = {cell(row), cell(row)};

    bitmap_each (index, row->nodes) {
        int64_t value = cell(&(struct row){.node = node_at(row, index)});

        range = (struct range){MIN(range.least, value), MAX(range.most, value)};
    }
    return range;
}
