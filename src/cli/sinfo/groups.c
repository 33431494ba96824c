#include "cli/sinfo/groups.h"

#include "base/buf.h"
#include "base/str.h"
#include "cli/output/node_state.h"
#include "cli/output/partition_cells.h"
#include "cli/sinfo/columns.h"

static bool shows_partition(const struct node_filter *filter, const struct partition *partition)
{
    if (filter->partitions.count)
        return strv_contains(&filter->partitions, partition->name);
    return filter->with_hidden || partition_is_visible(partition);
}

/* A row for each of the partition's nodes that is shown. */
static void add_nodes(struct rows *rows, struct view *view, const struct node_filter *filter,
                      const struct partition *partition)
{
    AUTO(bitmap) members = partition_members(partition, &view->cluster);

    bitmap_each (index, &members) {
        const struct node_status *status = &view->cluster.nodes.items[index];

        if (node_states_match(filter->states, status) &&
            (!filter->nodes.count || strv_contains(&filter->nodes, status->node.name)))
            *vec_push(rows) = (struct row){view, .partition = partition, .node = status};
    }
}

static int compare_states(const void *a, const void *b)
{
    const struct node_status *first = ((const struct row *)a)->node;
    const struct node_status *second = ((const struct row *)b)->node;

    return (int)(node_state_rank(node_state_of(second)) - node_state_rank(node_state_of(first)))
               ?: (int)(first - second);
}

static struct row row_of(const struct group *group, struct view *view)
{
    static const struct node_status no_node;
    int first = bitmap_next(&group->nodes, 0);

    return (struct row){
        .view = view,
        .partition = group->partition,
        .node = first < 0 ? &no_node : &view->cluster.nodes.items[first],
        .nodes = &group->nodes,
    };
}

static char *key_of(const struct table *table, struct row row)
{
    struct buf key = {0};

    vec_each (field, &table->fields) {
        if (field->column && !field->column->summary) {
            AUTO_FREE char *text = column_text(field->column, &row);

            buf_printf(&key, "%s\n", text);
        }
    }
    return buf_take(&key);
}

/* Takes ownership of `single`, a group of one node. */
static void merge(struct groups *groups, struct group single)
{
    vec_each (group, groups) {
        if (str_equal(group->key, single.key)) {
            bitmap_add_all(&group->nodes, &single.nodes);
            bitmap_done(&single.nodes);
            free(single.key);
            return;
        }
    }
    *vec_push(groups) = single;
}

static struct group group_of(const struct row *row)
{
    struct group group = {.partition = row->partition};

    bitmap_set(&group.nodes, (int)(row->node - row->view->cluster.nodes.items));
    return group;
}

static void add_partition(struct groups *groups, struct view *view,
                          const struct node_filter *filter, const struct table *table,
                          const struct partition *partition)
{
    AUTO(rows) rows = {0};

    add_nodes(&rows, view, filter, partition);
    if (rows.count)
        qsort(rows.items, rows.count, sizeof *rows.items, compare_states);
    vec_each (row, &rows) {
        struct group single = group_of(row);

        single.key = key_of(table, row_of(&single, view));
        merge(groups, single);
    }
}

struct groups groups_by_partition(struct view *view, const struct node_filter *filter,
                                  const struct table *table)
{
    bool names_partitions = table_has(table, column_by_name(sinfo_columns, "Partition")) ||
                            table_has(table, column_by_name(sinfo_columns, "PartitionName"));
    struct groups groups = {0};

    vec_each (partition, &view->cluster.partitions) {
        size_t before = groups.count;

        if (!shows_partition(filter, partition))
            continue;
        add_partition(&groups, view, filter, table, partition);
        if (groups.count == before && names_partitions)
            vec_push(&groups)->partition = partition;
    }
    return groups;
}

struct groups groups_by_node(struct view *view, const struct node_filter *filter)
{
    AUTO(rows) rows = {0};
    struct groups groups = {0};

    vec_each (partition, &view->cluster.partitions)
        if (shows_partition(filter, partition))
            add_nodes(&rows, view, filter, partition);
    vec_each (row, &rows)
        *vec_push(&groups) = group_of(row);
    return groups;
}

struct rows groups_rows(const struct groups *groups, struct view *view)
{
    struct rows rows = {0};

    vec_each (group, groups)
        *vec_push(&rows) = row_of(group, view);
    return rows;
}

void groups_done(struct groups *groups)
{
    vec_each (group, groups) {
        free(group->key);
        bitmap_done(&group->nodes);
    }
    vec_free(groups);
}
