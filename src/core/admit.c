/* Whether a new job may be queued. One that could never run is refused here, with the reason. */
#include <errno.h>
#include <inttypes.h>

#include "base/str.h"
#include "core/state.h"
#include "sched/constraint.h"
#include "sched/explain.h"

#define UNAVAILABLE "Requested node configuration is not available\n"
#define DENIED "Access/permission denied\n"

enum reason admit_obstacle(const struct live_partition *partition, const struct job_spec *spec)
{
    const struct partition *config = partition ? partition->config : NULL;

    if (!config)
        return REASON_PARTITION_GONE;
    if (config->max_time_min &&
        (!spec->time_limit_min || spec->time_limit_min > config->max_time_min))
        return REASON_PARTITION_TIME_LIMIT;
    if (config->min_nodes > 1)
        return REASON_PARTITION_NODE_LIMIT;
    if (config->state == PARTITION_DOWN)
        return REASON_PARTITION_DOWN;
    return config->state == PARTITION_INACTIVE ? REASON_PARTITION_INACTIVE : REASON_NONE;
}

static int refuse_partition(const struct core *core, const char *name, struct error *err)
{
    AUTO(strv) names = {0};

    vec_each (partition, &core->config.partitions)
        if (!partition->hidden)
            strv_add(&names, partition->name);

    AUTO_FREE char *list = strv_join(&names, ", ");
    if (!name)
        return error_set(err, EINVAL,
                         "No partition specified or system default partition\n"
                         "none has Default=YES, so choose one with -p: %s",
                         list);
    return error_set(err, EINVAL,
                     "Invalid partition name specified\nthere is no partition '%s'; %s %s", name,
                     names.count == 1 ? "the only one is" : "there are", list);
}

static bool is_in_allowed_group(const struct partition *partition, struct caller caller)
{
    bool member = ints_contain(&partition->allow_uids, caller.uid) ||
                  ints_contain(&partition->allow_gids, caller.gid);

    vec_each (gid, &caller.groups)
        member |= ints_contain(&partition->allow_gids, *gid);
    return member;
}

static int check_access(const struct core *core, const struct partition *partition,
                        struct caller caller, struct error *err)
{
    AUTO_FREE char *groups = strv_join(&partition->allow_groups, ", ");

    if (core->owner_uid != 0 && caller.uid != core->owner_uid)
        return error_set(err, EPERM,
                         DENIED
                         "this cluster was started without root, so it can run only the jobs "
                         "of its owner, uid %" PRId64,
                         core->owner_uid);
    if (partition->state == PARTITION_DRAIN || partition->state == PARTITION_INACTIVE)
        return error_set(err, EBUSY,
                         "Required partition not available (inactive or drain)\n%s has State=%s",
                         partition->name, partition_state_names[partition->state]);
    if (caller.uid == 0 && partition->no_root_jobs)
        return error_set(err, EPERM, DENIED "DisableRootJobs is set; submit as an ordinary user");
    if (caller.uid != 0 && partition->root_only)
        return error_set(err, EPERM, DENIED "the partition %s has RootOnly=YES", partition->name);
    if (*groups && core_check_admin(core, caller, NULL) < 0 &&
        !is_in_allowed_group(partition, caller))
        return error_set(
            err, EPERM, "User's group not permitted to use this partition\n%s is for members of %s",
            partition->name, groups);
    return 0;
}

static int check_limits(const struct core *core, const struct live_partition *partition,
                        const struct job_spec *spec, struct error *err)
{
    const struct partition *config = partition->config;
    enum reason obstacle = core->config.settings.enforce_partition_limits
                               ? admit_obstacle(partition, spec)
                               : REASON_NONE;

    if (spec->demand.nodes > 1)
        return error_set(err, ENOSPC, UNAVAILABLE "the job asks for %" PRId64 " nodes, but %s",
                         spec->demand.nodes,
                         core->nodes.count > 1 ? "this version of Berth runs a job on one"
                                               : "the cluster has one");
    if (obstacle == REASON_PARTITION_TIME_LIMIT)
        return error_set(err, EINVAL,
                         "Requested time limit is invalid (missing or exceeds some limit)\n"
                         "the partition %s allows at most %" PRId64 " minutes",
                         config->name, config->max_time_min);
    if (obstacle == REASON_PARTITION_NODE_LIMIT)
        return error_set(err, EINVAL,
                         "Node count specification invalid\nthe partition %s has MinNodes=%" PRId64,
                         config->name, config->min_nodes);
    return 0;
}

static int check_gres_names(const struct core *core, const struct need *need, struct error *err)
{
    const struct strv *known = &core->config.settings.gres_types;

    vec_each (ask, &need->gres) {
        AUTO_FREE char *list = strv_join(known, ", ");

        if (!strv_contains(known, ask->name))
            return error_set(err, EINVAL, INVALID_GRES "there is no resource '%s'; %s %s",
                             ask->name, known->count == 1 ? "the only one is" : "there are", list);
        if (gres_is_shared(ask->name))
            return error_set(err, ENOTSUP,
                             INVALID_GRES "this version of Berth does not give out parts of GPUs; "
                                          "ask for gpu instead of %s",
                             ask->name);
    }
    return 0;
}

static int check_features(const struct core *core, const char *constraint, struct error *err)
{
    AUTO(strv) names = {0};

    if (constraint && constraint_parse(constraint, &names, err) < 0)
        return -1;
    vec_each (name, &names) {
        bool known = false;

        vec_each (node, &core->nodes)
            known = known || strv_contains(&(*node)->config.features, *name);
        if (!known)
            return error_set(err, EINVAL,
                             "Invalid feature specification\nno node has the feature '%s'", *name);
    }
    return 0;
}

/*
 * What a node would lack even when idle and in good health. What it has not told yet, it may have.
 */
static struct shortfall lacks_for_ever(const struct live_node *node, const struct site *site,
                                       const struct need *need)
{
    struct need known = *need;

    if (node->node.surveying && !node->config.where)
        known.gpus.count = 0;
    if (!node->node.spool_id && !node->config.cpus)
        known.cpus = 0;
    if (!node->node.spool_id && !node->config.mem_mib)
        known.mem_mib = known.mem_per_cpu_mib = 0;
    return place_check(site, &node->whole, &known);
}

/* By what the job comes to on that node, where CPUs may be rounded up to cores. */
static int check_node_limits(const struct core *core, const struct partition *partition,
                             const struct site *site, const struct need *need, struct error *err)
{
    int64_t max_mib = need_defaults(partition, &core->config.settings).max_mem_per_node_mib;

    if (partition->max_cpus_per_node && place_cpus(site, need) > partition->max_cpus_per_node)
        return error_set(err, ENOSPC,
                         UNAVAILABLE "the job comes to %" PRId64
                                     " CPUs, but the partition %s has MaxCPUsPerNode=%" PRId64,
                         place_cpus(site, need), partition->name, partition->max_cpus_per_node);
    if (max_mib && place_mem_mib(site, need) > max_mib)
        return error_set(err, ENOSPC,
                         "Memory specification can not be satisfied\nthe job comes to %" PRId64
                         " MiB of memory, but MaxMemPerNode is %" PRId64,
                         place_mem_mib(site, need), max_mib);
    return 0;
}

/* A node that has the GPUs and lacks something else is nearer than one that lacks the GPUs. */
static bool is_nearer(const struct shortfall *a, const struct shortfall *b)
{
    if (a->resource == b->resource)
        return a->available > b->available;
    return b->resource == RESOURCE_GPUS;
}

static int check_possible(const struct core *core, const struct live_partition *partition,
                          const struct demand *demand, const struct need *need, struct error *err)
{
    const struct live_node *nearest = NULL;
    struct shortfall shortfall = {0};
    AUTO(error) over_limit = {0};

    if (!core->nodes.count)
        return 0; /* the first has yet to register */
    vec_each (node, &partition->nodes) {
        struct site site = node_site(core, *node, partition->config);
        struct shortfall lack = lacks_for_ever(*node, &site, need);

        if (!node_suits(*node, demand))
            continue;
        if (!lack.resource &&
            check_node_limits(core, partition->config, &site, need, &over_limit) == 0)
            return 0;
        if (lack.resource && (!nearest || is_nearer(&lack, &shortfall))) {
            nearest = *node;
            shortfall = lack;
        }
    }
    if (over_limit.text)
        return error_set(err, over_limit.code, "%s", over_limit.text);
    if (!nearest)
        return error_set(
            err, ENOSPC, UNAVAILABLE "the partition %s has no node%s", partition->config->name,
            partition->nodes.count ? " with the features or the temporary disk asked for" : "");

    AUTO_FREE char *why = explain_shortfall(&shortfall, nearest->node.name);
    AUTO_FREE char *advice = explain_advice(&shortfall, &nearest->node.inventory);
    return error_set(err, ENOSPC, UNAVAILABLE "the job %s%s%s", why, advice,
                     partition->nodes.count > 1 ? " (no node in the partition comes nearer)" : "");
}

static int complete_spec(const struct settings *settings, const struct partition *partition,
                         struct job_spec *spec, struct error *err)
{
    struct job_defaults defaults = need_defaults(partition, settings);
    AUTO(need) as_asked = {0};

    str_set(&spec->partition, partition->name);
    spec->no_requeue |= settings->no_requeue && !spec->requeue;
    if (spec->time_limit_min == TIME_LIMIT_NONE)
        spec->time_limit_min = 0;
    else if (!spec->time_limit_min)
        spec->time_limit_min = partition->default_time_min ?: partition->max_time_min;
    if (need_init(&as_asked, &spec->demand, err) < 0)
        return -1;
    need_apply_defaults(&spec->demand, &defaults, settings->memory_policy);
    return 0;
}

int admit_job(const struct core *core, struct caller caller, struct job_spec *spec,
              struct need *need, struct error *err)
{
    const struct live_partition *partition = partition_find(core, spec->partition);

    if (!partition)
        return refuse_partition(core, spec->partition, err);
    if (check_access(core, partition->config, caller, err) < 0 ||
        complete_spec(&core->config.settings, partition->config, spec, err) < 0 ||
        need_init(need, &spec->demand, err) < 0 || check_gres_names(core, need, err) < 0 ||
        check_limits(core, partition, spec, err) < 0 ||
        check_features(core, spec->demand.constraint, err) < 0)
        return -1;
    return check_possible(core, partition, &spec->demand, need, err);
}
