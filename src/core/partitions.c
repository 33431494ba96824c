/* Which nodes are in which partition, and where among them there is room. */
#include "base/str.h"
#include "core/state.h"

const struct live_partition *partition_find(const struct core *core, const char *name)
{
    vec_each (partition, &core->partitions)
        if (name ? str_equal(partition->config->name, name) : partition->config->is_default)
            return partition;
    return NULL;
}

const struct live_partition *partition_first(const struct core *core, const struct job_spec *spec)
{
    AUTO_FREE char *name =
        spec->partition ? str_copy_n(spec->partition, strcspn(spec->partition, ",")) : NULL;

    return partition_find(core, name);
}

void partitions_note_room(const struct live_node *node)
{
    vec_each (seat, &node->seats)
        if (seat->row->count)
            vacancies_set(seat->row, seat->index, vacancy_of_pool(&node->spare, &node->whole));
}

void partitions_find_room(struct core *core)
{
    if (core->knows_room)
        return;
    vec_each (node, &core->nodes)
        (*node)->seats.count = 0;
    vec_each (partition, &core->partitions) {
        vacancies_reset(&partition->vacancies, partition->nodes.count);
        for (size_t index = 0; index < partition->nodes.count; index++)
            *vec_push(&partition->nodes.items[index]->seats) =
                (struct seat){&partition->vacancies, index};
    }
    vec_each (node, &core->nodes)
        partitions_note_room(*node);
    core->knows_room = true;
}

/* Until it is next needed, so that nodes which join together cost one count. */
static void forget_room(struct core *core)
{
    vec_each (partition, &core->partitions)
        vacancies_done(&partition->vacancies);
    core->knows_room = false;
    core->walk_is_stale = true;
}

static int compare_weights(const void *a, const void *b)
{
    const struct node_config *first = &(*(struct live_node *const *)a)->config;
    const struct node_config *second = &(*(struct live_node *const *)b)->config;

    return COMPARE(first->weight, second->weight) ?: strverscmp(first->name, second->name);
}

static bool has_feature_of(const struct live_node *node, const struct partition *partition)
{
    vec_each (feature, &node->node.own_features)
        if (strv_contains(&partition->node_features, *feature) &&
            strv_contains(&node->config.features, *feature))
            return true;
    return false;
}

static void list_members(const struct core *core, struct live_partition *partition)
{
    const struct partition *config = partition->config;
    struct live_nodes *members = &partition->nodes;

    vec_free(members);
    vec_each (node, &core->nodes)
        if (config->all_nodes ||
            (has_feature_of(*node, config) && !strv_contains(&config->nodes, (*node)->node.name)))
            *vec_push(members) = *node;
    vec_each (name, &config->nodes) {
        struct live_node *node = config->all_nodes ? NULL : node_find(core, *name);

        if (node)
            *vec_push(members) = node;
    }
    vec_sort(members, compare_weights);
}

void partitions_list_nodes(struct core *core)
{
    vec_each (partition, &core->partitions)
        list_members(core, partition);
    forget_room(core);
}

void partitions_seat_node(struct core *core, struct live_node *node)
{
    vec_each (partition, &core->partitions) {
        const struct partition *config = partition->config;
        struct live_nodes *members = &partition->nodes;

        for (size_t i = members->count; i > 0; i--)
            if (members->items[i - 1] == node)
                vec_remove(members, i - 1);
        if (config->all_nodes || has_feature_of(node, config) ||
            strv_contains(&config->nodes, node->node.name))
            *vec_insert(members, vec_place(members, &node, compare_weights)) = node;
    }
    forget_room(core);
}

void partitions_free(struct core *core)
{
    forget_room(core);
    vec_each (node, &core->nodes)
        vec_free(&(*node)->seats);
    vec_each (partition, &core->partitions)
        vec_free(&partition->nodes);
    vec_free(&core->partitions);
}
