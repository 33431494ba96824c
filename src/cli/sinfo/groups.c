#include "cli/sinfo/groups.h"

#include "base/buf.h"
#include "base/str.h"
#include "cli/output/partition_cells.h"
#include "cli/sinfo/columns.h"

static bool shows_partition(const struct node_filter *filter, const struct partition *partition)
{
    if (filter->partitions.count)
        return strv_contains(&filter->partitions, partition->name);
    return filter->with_hidden || partition_is_visible(partition);
}

static bool shows_node(const struct node_filter *filter, const struct node_status *status)
{
    return !(status->responding ? filter->only_dead : filter->only_responding) &&
           node_states_match(filter->states, status) &&
           (!filter->nodes.count || strv_contains(&filter->nodes, status->node.name));
}

static struct group *add_group(struct groups *groups, const struct partition *partition)
{
    struct group *group = vec_push(groups);

    *group = (struct group){.place = groups->count, .partition = partition};
    return group;
}

static struct groups single_nodes(struct view *view, const struct node_filter *filter,
                                  bool with_empty_partitions)
{
    struct groups groups = {0};

    vec_each (partition, &view->cluster.partitions) {
        if (!shows_partition(filter, partition))
            continue;

        AUTO(bitmap) members = partition_members(partition, &view->cluster);
        size_t before = groups.count;
        bitmap_each (index, &members)
            if (shows_node(filter, &view->cluster.nodes.items[index]))
                bitmap_set(&add_group(&groups, partition)->nodes, index);
        if (groups.count == before && with_empty_partitions)
            add_group(&groups, partition);
    }
    return groups;
}

struct groups groups_by_node(struct view *view, const struct node_filter *filter)
{
    return single_nodes(view, filter, false);
}

struct row group_row(const struct group *group, struct view *view)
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

static bool parts_nodes(const struct column *column, bool exact)
{
    return column && (column->merge == MERGE_NEVER || (column->merge == MERGE_RANGE && exact));
}

static char *key_of(const struct table *table, bool exact, struct row row)
{
    struct buf key = {0};

    vec_each (field, &table->fields) {
        if (parts_nodes(field->column, exact)) {
            AUTO_FREE char *text = column_text(field->column, &row);

            buf_printf(&key, "%s\n", text);
        }
    }
    return buf_take(&key);
}

static int compare_places(const void *first, const void *second)
{
    const struct group *a = first, *b = second;

    return (a->place > b->place) - (a->place < b->place);
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp(((const struct group *)a)->key, ((const struct group *)b)->key)
               ?: compare_places(a, b);
}

static struct groups merge_alike(struct groups *singles)
{
    struct groups groups = {0};
    struct group *last = NULL;

    vec_sort(singles, compare_keys);
    vec_each (single, singles) {
        if (last && str_equal(last->key, single->key))
            bitmap_add_all(&last->nodes, &single->nodes);
        else
            *(last = vec_push(&groups)) = TAKE(*single);
    }
    vec_sort(&groups, compare_places);
    return groups;
}

struct groups groups_by_partition(struct view *view, const struct node_filter *filter,
                                  const struct table *table)
{
    bool names_partitions = table_has(table, column_by_name(sinfo_columns, "Partition")) ||
                            table_has(table, column_by_name(sinfo_columns, "PartitionName"));
    AUTO(groups) singles = single_nodes(view, filter, names_partitions);

    vec_each (single, &singles)
        single->key = key_of(table, filter->exact, group_row(single, view));
    return merge_alike(&singles);
}

void groups_done(struct groups *groups)
{
    vec_each (group, groups) {
        free(group->key);
        bitmap_done(&group->nodes);
    }
    vec_free(groups);
}
