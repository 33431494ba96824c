/* What each node is told of the configuration, without a search of all of gres.conf for each. */
#include "base/str.h"
#include "core/members.h"
#include "core/state.h"

#define EVERY_NODE ""

static int compare_mentions(const void *a, const void *b)
{
    return strcmp(((const struct mention *)a)->node, ((const struct mention *)b)->node);
}

void setups_index(struct core *core)
{
    vec_free(&core->mentions);
    vec_each (line, &core->config.gres_lines) {
        int64_t place = line - core->config.gres_lines.items;

        if (!line->nodes.count)
            *vec_push(&core->mentions) = (struct mention){EVERY_NODE, place};
        vec_each (name, &line->nodes)
            *vec_push(&core->mentions) = (struct mention){*name, place};
    }
    vec_sort(&core->mentions, compare_mentions);
}

static void add_places(const struct core *core, const char *node, struct ints *places)
{
    for (size_t at = vec_place(&core->mentions, &(struct mention){node}, compare_mentions);
         at < core->mentions.count && str_equal(core->mentions.items[at].node, node); at++)
        *vec_push(places) = core->mentions.items[at].line;
}

/* The lines that hold for the node, as if they named no other. What is in them is borrowed. */
static struct gres_lines lines_for(const struct core *core, char *const *node)
{
    AUTO(ints) places = {0};
    struct gres_lines lines = {0};

    add_places(core, EVERY_NODE, &places);
    add_places(core, *node, &places);
    ints_sort_unique(&places);
    vec_each (place, &places) {
        struct gres_line *line = vec_push(&lines);

        *line = core->config.gres_lines.items[*place];
        line->nodes = (struct strv){(char **)node, MIN(line->nodes.count, 1)};
    }
    return lines;
}

struct node_setup core_node_setup(const struct core *core, const char *name)
{
    const struct live_node *node = node_find(core, core_member_name(core, name));
    /* A node's own copy of its line has what scontrol has changed. */
    struct node_config line = node ? node->config : (struct node_config){(char *)name};
    struct config config = core->config;

    config.gres_lines = lines_for(core, &line.name);

    struct node_setup setup = config_line_setup(&config, &line);
    vec_free(&config.gres_lines);
    setup.generation = core->generation;
    return setup;
}
