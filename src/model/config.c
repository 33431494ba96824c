#include "model/config.h"

#include <inttypes.h>

#include "base/str.h"
#include "model/units.h"

const char *const partition_state_names[] = {"UP", "DOWN", "DRAIN", "INACTIVE", NULL};
const char *const oversubscribe_names[] = {"NO", "EXCLUSIVE", "YES", "FORCE", NULL};
const char *const autodetect_names[] = {"unset", "off",    "nvml", "nvidia",
                                        "rsmi",  "oneapi", "full", NULL};

// clang-format off
SCHEMA(gres_spec,
    FIELD(gres_spec, name),
    FIELD(gres_spec, type),
    FIELD(gres_spec, count),
    FIELD(gres_spec, no_consume));

SCHEMA(node_config,
    FIELD(node_config, name),
    FIELD(node_config, host),
    FIELD(node_config, address),
    FIELD(node_config, cpus),
    FIELD(node_config, sockets),
    FIELD(node_config, cores_per_socket),
    FIELD(node_config, threads_per_core),
    FIELD(node_config, mem_mib),
    FIELD(node_config, mem_spec_mib),
    FIELD(node_config, tmp_mib),
    FIELD(node_config, weight),
    FIELD(node_config, features),
    LIST_FIELD(node_config, gres, gres_spec),
    FIELD(node_config, drained),
    FIELD(node_config, down),
    FIELD(node_config, reason),
    FIELD(node_config, where));

SCHEMA(partition,
    FIELD(partition, name),
    FIELD(partition, is_default),
    FIELD(partition, all_nodes),
    FIELD(partition, nodes),
    FIELD(partition, node_features),
    ENUM_FIELD(partition, state, partition_state_names),
    FIELD(partition, hidden),
    FIELD(partition, root_only),
    FIELD(partition, no_root_jobs),
    FIELD(partition, allow_gids),
    FIELD(partition, allow_uids),
    FIELD(partition, allow_groups),
    FIELD(partition, max_time_min),
    FIELD(partition, default_time_min),
    FIELD(partition, min_nodes),
    FIELD(partition, max_nodes),
    FIELD(partition, max_cpus_per_node),
    FIELD(partition, priority_tier),
    ENUM_FIELD(partition, oversubscribe, oversubscribe_names),
    FIELD(partition, max_sharers),
    RECORD_FIELD(partition, defaults, job_defaults),
    LIST_FIELD(partition, default_gres, gres_spec),
    LIST_FIELD(partition, max_gres, gres_spec),
    RECORD_FIELD(partition, policy, partition_policy),
    FIELD(partition, where));

SCHEMA(gres_line,
    FIELD(gres_line, nodes),
    ENUM_FIELD(gres_line, autodetect, autodetect_names),
    FIELD(gres_line, name),
    FIELD(gres_line, type),
    FIELD(gres_line, count),
    FIELD(gres_line, files),
    FIELD(gres_line, multiple_files),
    FIELD(gres_line, cores),
    FIELD(gres_line, cores_are_cpus),
    FIELD(gres_line, links),
    FIELD(gres_line, flags),
    FIELD(gres_line, where));

SCHEMA(config,
    FIELD(config, path),
    RECORD_FIELD(config, settings, settings),
    LIST_FIELD(config, nodes, node_config),
    LIST_FIELD(config, partitions, partition),
    LIST_FIELD(config, gres_lines, gres_line),
    FIELD(config, listing),
    FIELD(config, text),
    FIELD(config, admin_uids),
    FIELD(config, warnings));

SCHEMA(node_setup,
    FIELD(node_setup, generation),
    RECORD_FIELD(node_setup, settings, settings),
    RECORD_FIELD(node_setup, node, node_config),
    LIST_FIELD(node_setup, gres_lines, gres_line),
    ENUM_FIELD(node_setup, autodetect, autodetect_names),
    FIELD(node_setup, autodetect_unsaid));
// clang-format on

char *gres_spec_format(const struct gres_spec *spec)
{
    bool is_size = str_equal(spec->name, "gpumem") && spec->count % (1 << 20) == 0;
    AUTO_FREE char *count =
        is_size ? units_format_mib(spec->count >> 20) : str_format("%" PRId64, spec->count);

    return str_format("%s:%s%s%s%s", spec->name, spec->type ?: "", spec->type ? ":" : "",
                      spec->no_consume ? "no_consume:" : "", count);
}

struct config config_default(void)
{
    struct config config = {.settings = settings_default()};

    *vec_push(&config.partitions) =
        (struct partition){str_copy("main"), .is_default = true, .all_nodes = true,
                           .priority_tier = 1, .policy.job_factor = 1};
    return config;
}

const struct node_config *config_find_node(const struct config *config, const char *name)
{
    vec_each (node, &config->nodes)
        if (str_equal(node->name, name))
            return node;
    vec_each (node, &config->nodes)
        if (str_equal(node->host, name))
            return node;
    return NULL;
}

/* A line that names the node beats one for every node. */
static enum autodetect autodetect_of(const struct config *config, const char *name)
{
    enum autodetect general = AUTODETECT_UNSET, own = AUTODETECT_UNSET;

    vec_each (line, &config->gres_lines) {
        if (!line->nodes.count)
            general = line->autodetect ?: general;
        else if (strv_contains(&line->nodes, name))
            own = line->autodetect ?: own;
    }
    return own ?: general;
}

struct node_setup config_line_setup(const struct config *config, const struct node_config *node)
{
    struct node_setup setup = {
        .settings = settings_copy(&config->settings),
        .node = node_config_copy(node),
    };
    bool gives_gpus = false;

    vec_each (line, &config->gres_lines) {
        if (line->name && (!line->nodes.count || strv_contains(&line->nodes, setup.node.name))) {
            struct gres_line own = *line;

            own.nodes = (struct strv){0};
            *vec_push(&setup.gres_lines) = gres_line_copy(&own);
            gives_gpus |= str_equal(line->name, "gpu") &&
                          (line->files.count || strv_contains(&line->flags, "countonly"));
        }
    }
    setup.autodetect = autodetect_of(config, setup.node.name);
    setup.autodetect_unsaid = !setup.autodetect;
    if (setup.autodetect_unsaid)
        setup.autodetect = gives_gpus ? AUTODETECT_OFF : AUTODETECT_FULL;
    return setup;
}

enum autodetect node_setup_detection(const struct node_setup *setup)
{
    return setup->autodetect_unsaid ? AUTODETECT_FULL : setup->autodetect;
}

struct node_setup config_node_setup(const struct config *config, const char *name)
{
    return config_line_setup(config,
                             config_find_node(config, name) ?: &(struct node_config){(char *)name});
}

bool node_setup_is_configured(const struct node_setup *setup)
{
    return setup->node.where != NULL;
}

void gres_specs_done(struct gres_specs *specs)
{
    vec_each (spec, specs)
        gres_spec_done(spec);
    vec_free(specs);
}
