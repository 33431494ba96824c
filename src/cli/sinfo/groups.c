#include "cli/sinfo/groups.h"

#include "base/buf.h"
#include "base/str.h"
#include "cli/sinfo/columns.h"
#include "cli/sinfo/states.h"

static bool allows(const struct strv *list, const char *name)
{
    return !list->count || strv_contains(list, name);
}

static bool is_shown(const struct node_filter *filter, const struct partition *partition,
                     const struct node_status *status)
{
    return allows(&filter->partitions, partition->name) &&
           allows(&filter->nodes, status->node.name) &&
           (filter->states & 1U << node_state_of(status)) &&
           strv_contains(&partition->nodes, status->node.name);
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

static struct group group_of(const struct view *view, const struct partition *partition,
                             const struct node_status *status)
{
    struct group group = {.partition = partition};

    bitmap_set(&group.nodes, (int)(status - view->cluster.nodes.items));
    return group;
}

static void add_partition(struct groups *groups, struct view *view,
                          const struct node_filter *filter, const struct table *table,
                          const struct partition *partition)
{
    for (enum node_state state = 0; state < NODE_STATE_COUNT; state++) {
        vec_each (status, &view->cluster.nodes) {
            if (node_state_of(status) != state || !is_shown(filter, partition, status))
                continue;

            struct group single = group_of(view, partition, status);
            single.key = key_of(table, row_of(&single, view));
            merge(groups, single);
        }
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

        add_partition(&groups, view, filter, table, partition);
        if (groups.count == before && names_partitions &&
            allows(&filter->partitions, partition->name))
            vec_push(&groups)->partition = partition;
    }
    return groups;
}

struct groups groups_by_node(const struct view *view, const struct node_filter *filter)
{
    struct groups groups = {0};

    vec_each (status, &view->cluster.nodes)
        vec_each (partition, &view->cluster.partitions)
            if (is_shown(filter, partition, status))
                *vec_push(&groups) = group_of(view, partition, status);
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
