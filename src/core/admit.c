/* Whether a new job may be queued. One that could never run is refused here, with the reason. */
#include <errno.h>
#include <inttypes.h>
#include <signal.h>

#include "base/str.h"
#include "core/accounts.h"
#include "core/scheduler.h"
#include "sched/constraint.h"
#include "sched/explain.h"

#define UNAVAILABLE "Requested node configuration is not available\n"
#define DENIED "Access/permission denied\n"

static int check_texts(const struct schema *schema, const void *record, struct error *err)
{
    schema_each (field, schema) {
        void *value = field_in(field, record);

        if (field->type == FIELD_RECORD && check_texts(field->schema, value, err) < 0)
            return -1;
        if (field->type == FIELD_STRING && strlen(*(char **)value ?: "") > JOB_TEXT_MAX_BYTES)
            return error_set(err, E2BIG,
                             "Pathname of a file, directory or other parameter too long\n"
                             "the job's %s is over the limit of %d bytes",
                             field->name, JOB_TEXT_MAX_BYTES);
    }
    return 0;
}

int admit_check_spec(const struct job_spec *spec, struct error *err)
{
    if (check_texts(&job_spec_schema, spec, err) < 0)
        return -1;
    if (!spec->name || !spec->work_dir || *spec->work_dir != '/')
        return error_set(err, EINVAL, "a job needs a name and an absolute directory");
    if (spec->time_limit_min < TIME_LIMIT_NONE || spec->time_limit_min > TIME_LIMIT_MAX_MIN)
        return error_set(err, EINVAL,
                         "Requested time limit is invalid (missing or exceeds some limit)");
    if (spec->nice < -INT32_MAX || spec->nice > INT32_MAX || spec->priority < 0 ||
        spec->priority > UINT32_MAX)
        return error_set(err, EINVAL, "the nice value or the priority is out of range");
    if (spec->array_limit < 0 || spec->begin_ms < 0 || spec->begin_ms > INT64_MAX / 2 ||
        spec->warning.signal < 0 || spec->warning.signal >= NSIG || spec->warning.before_s < 0 ||
        spec->warning.before_s > INT32_MAX)
        return error_set(err, EINVAL, "--array's limit, --begin or --signal is out of range");
    if (spec->time_min < 0 ||
        spec->time_min > (spec->time_limit_min > 0 ? spec->time_limit_min : TIME_LIMIT_MAX_MIN) ||
        spec->deadline_ms < 0 || spec->deadline_ms > INT64_MAX / 2)
        return error_set(err, EINVAL,
                         "Requested time limit is invalid (missing or exceeds some limit)\n"
                         "--time-min is more than --time, or --deadline is out of range");
    return 0;
}

int64_t admit_last_start_ms(const struct job_spec *spec)
{
    int64_t least_min = spec->time_min ?: spec->time_limit_min ?: 1;

    return spec->deadline_ms ? MAX(spec->deadline_ms - least_min * 60 * 1000, 1) : 0;
}

enum reason admit_obstacle(const struct partition *partition, const struct job_spec *spec,
                           const struct shape *shape)
{
    if (partition->max_time_min &&
        (!spec->time_limit_min || spec->time_limit_min > partition->max_time_min))
        return REASON_PARTITION_TIME_LIMIT;
    if (shape->max_nodes < partition->min_nodes ||
        (partition->max_nodes && shape->min_nodes > partition->max_nodes))
        return REASON_PARTITION_NODE_LIMIT;
    if (partition->state == PARTITION_DOWN)
        return REASON_PARTITION_DOWN;
    return partition->state == PARTITION_INACTIVE ? REASON_PARTITION_INACTIVE : REASON_NONE;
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

static bool is_let_in(const struct strv *allowed, const struct strv *denied, const char *name)
{
    return allowed->count ? strv_contains(allowed, name) : !strv_contains(denied, name);
}

/* An account that is listed brings those below it along. */
static bool lets_account_in(const struct book *book, const struct partition_policy *policy,
                            const char *account)
{
    bool allows = policy->allow_accounts.count;

    vec_each (listed, allows ? &policy->allow_accounts : &policy->deny_accounts)
        if (str_equal(*listed, account) ||
            book_is_within(book, book_account(book, account), *listed))
            return allows;
    return !allows;
}

int admit_labels(const struct book *book, const struct partition *partition,
                 const struct job_spec *spec, struct error *err)
{
    const struct partition_policy *policy = &partition->policy;

    if (!lets_account_in(book, policy, spec->account))
        return error_set(
            err, EPERM,
            "Invalid account or account/partition combination specified\n"
            "the partition %s is not for the account %s; see its AllowAccounts and DenyAccounts",
            partition->name, spec->account ?: "(none)");
    if (!is_let_in(&policy->allow_qos, &policy->deny_qos, spec->qos ?: NORMAL_QOS))
        return error_set(err, EPERM,
                         "Invalid qos specification\n"
                         "the partition %s is not for the QOS %s; see its AllowQos and DenyQos",
                         partition->name, spec->qos ?: NORMAL_QOS);
    return 0;
}

static int check_limits(const struct core *core, const struct partition *config,
                        const struct job_spec *spec, const struct shape *shape, struct error *err)
{
    enum reason obstacle = core->config.settings.enforce_partition_limits
                               ? admit_obstacle(config, spec, shape)
                               : REASON_NONE;

    if (obstacle == REASON_PARTITION_TIME_LIMIT)
        return error_set(err, EINVAL,
                         "Requested time limit is invalid (missing or exceeds some limit)\n"
                         "the partition %s allows at most %" PRId64 " minutes",
                         config->name, config->max_time_min);
    if (obstacle != REASON_PARTITION_NODE_LIMIT)
        return 0;

    bool too_few = shape->max_nodes < config->min_nodes;
    return error_set(err, EINVAL,
                     "Node count specification invalid\nthe partition %s has %s=%" PRId64,
                     config->name, too_few ? "MinNodes" : "MaxNodes",
                     too_few ? config->min_nodes : config->max_nodes);
}

static int check_gres_names(const struct core *core, const struct shape *shape, struct error *err)
{
    const struct strv *known = &core->config.settings.gres_types;

    if (shape->share.kind > SHARE_GPUMEM && !strv_contains(known, share_names[shape->share.kind]))
        return error_set(err, EINVAL,
                         INVALID_GRES "%s is not in GresTypes=; for a part of a GPU, ask for its "
                                      "memory, as in --gres=gpumem:6G",
                         share_names[shape->share.kind]);
    vec_each (ask, &shape->gres) {
        AUTO_FREE char *list = strv_join(known, ", ");

        if (!strv_contains(known, ask->name))
            return error_set(err, EINVAL, INVALID_GRES "there is no resource '%s'; %s %s",
                             ask->name, known->count == 1 ? "the only one is" : "there are", list);
    }
    return 0;
}

static int check_features(const struct core *core, const char *constraint, const char *what,
                          struct error *err)
{
    AUTO(strv) names = {0};

    if (constraint && constraint_parse(constraint, &names, err) < 0)
        return -1;
    vec_each (name, &names) {
        bool known = false;

        vec_each (node, &core->nodes)
            known = known || strv_contains(&(*node)->config.features, *name);
        if (!known)
            return error_set(err, EINVAL, "Invalid %s specification\nno node has the feature '%s'",
                             what, *name);
    }
    return 0;
}

static int check_node_names(const struct core *core, const struct strv *names, struct error *err)
{
    vec_each (name, names)
        if (!node_find(core, *name))
            return error_set(err, ENOENT, "Invalid node name specified\nthere is no node '%s'",
                             *name);
    return 0;
}

static int refuse_over_limit(const struct shortfall *lack, const char *partition, struct error *err)
{
    if (lack->resource == RESOURCE_GRES) {
        AUTO_FREE char *asked =
            gres_spec_format(&(struct gres_spec){(char *)lack->gres, NULL, lack->asked});
        AUTO_FREE char *most =
            gres_spec_format(&(struct gres_spec){(char *)lack->gres, NULL, lack->available});

        return error_set(err, ENOSPC,
                         UNAVAILABLE
                         "the job comes to %s on a node, but the partition %s has MaxGres=%s",
                         asked, partition, most);
    }
    if (lack->resource == RESOURCE_CPUS)
        return error_set(err, ENOSPC,
                         UNAVAILABLE "the job comes to %" PRId64
                                     " CPUs, but the partition %s has MaxCPUsPerNode=%" PRId64,
                         lack->asked, partition, lack->available);
    return error_set(err, ENOSPC,
                     "Memory specification can not be satisfied\nthe job comes to %" PRId64
                     " MiB of memory, but MaxMemPerNode is %" PRId64,
                     lack->asked, lack->available);
}

static int check_possible(const struct core *core, const struct live_partition *partition,
                          const struct job_spec *spec, const struct shape *shape, struct error *err)
{
    struct bid bid = {core, partition, spec, *shape};
    AUTO(offers) offers = {0};
    const char *name = partition->config->name;

    if (bid_fits(&bid, OUTLOOK_EVER) || !core->nodes.count) /* the first has yet to register */
        return 0;

    struct shortfall lack = bid_try(&bid, OUTLOOK_EVER, &offers);
    if (lack.by_limit)
        return refuse_over_limit(&lack, name, err);
    if (lack.resource == RESOURCE_NODES && !lack.available)
        return error_set(err, ENOSPC, UNAVAILABLE "the partition %s has no node%s", name,
                         partition->nodes.count
                             ? " with the name, features, shape or temporary disk asked for"
                             : "");

    AUTO_FREE char *owner = lack.node ? str_copy(lack.node) : str_format("the partition %s", name);
    AUTO_FREE char *why = explain_shortfall(&lack, owner);
    AUTO_FREE char *advice =
        lack.node ? explain_advice(&lack, &node_find(core, lack.node)->node.inventory) : NULL;
    bool among_others = lack.node && partition->nodes.count > 1 && !shape->listed;
    return error_set(err, ENOSPC, UNAVAILABLE "the job %s%s%s", why, advice ?: "",
                     among_others ? " (no node in the partition comes nearer)" : "");
}

/* A deadline cuts short a limit that nobody asked for, instead of being missed for it. */
static void default_time(struct job_spec *spec, int64_t limit_min)
{
    spec->time_limit_min = limit_min ? MAX(limit_min, spec->time_min) : 0;
    spec->time_min = spec->time_min ?: spec->deadline_ms > 0;
}

static void complete_spec(const struct settings *settings, const struct partition *partition,
                          int64_t max_wall_min, struct job_spec *spec)
{
    struct job_defaults defaults = need_defaults(partition, settings);

    spec->no_requeue |= settings->no_requeue && !spec->requeue;
    if (spec->time_limit_min == TIME_LIMIT_NONE)
        spec->time_limit_min = 0;
    else if (!spec->time_limit_min)
        default_time(spec,
                     sooner(partition->default_time_min ?: partition->max_time_min, max_wall_min));
    if (spec->time_min && partition->max_time_min >= spec->time_min)
        spec->time_limit_min = sooner(spec->time_limit_min, partition->max_time_min);
    if (spec->time_min && max_wall_min >= spec->time_min)
        spec->time_limit_min = sooner(spec->time_limit_min, max_wall_min);
    need_apply_defaults(&spec->demand, &defaults, settings->memory_policy);
}

/* A job is given CPUs to go with its memory only by the rule of its first partition. */
static int check_memory_per_cpu(const struct core *core, const struct partition *partition,
                                const struct job_spec *spec, struct error *err)
{
    int64_t max_mib = need_defaults(partition, &core->config.settings).max_mem_per_cpu_mib;
    struct totals totals = max_mib ? shape_totals(&spec->demand) : (struct totals){0};

    if (totals.mem_mib == MEM_ALL ||
        (totals.mem_mib && (totals.mem_mib - 1) / max_mib >= totals.cpus))
        return error_set(
            err, ENOSPC,
            "Memory specification can not be satisfied\nthe partition %s has MaxMemPerCPU=%" PRId64,
            partition->name, max_mib);
    return 0;
}

static int check_partition(const struct core *core, const struct caller *caller,
                           const struct live_partition *partition, const struct job_spec *spec,
                           struct error *err)
{
    AUTO(shape) shape = {0};

    if ((caller && check_access(core, partition->config, *caller, err) < 0) ||
        admit_labels(&core->book, partition->config, spec, err) < 0 ||
        check_memory_per_cpu(core, partition->config, spec, err) < 0 ||
        shape_init(&shape, &spec->demand, err) < 0 ||
        check_limits(core, partition->config, spec, &shape, err) < 0)
        return -1;
    return check_possible(core, partition, spec, &shape, err);
}

static int check_names(const struct core *core, const struct demand *demand, struct error *err)
{
    AUTO(shape) shape = {0};

    if (shape_init(&shape, demand, err) < 0 || check_gres_names(core, &shape, err) < 0 ||
        check_node_names(core, &shape.nodelist, err) < 0 ||
        check_node_names(core, &shape.exclude, err) < 0 ||
        check_features(core, demand->prefer, "preferred feature", err) < 0)
        return -1;
    return check_features(core, demand->constraint, "feature", err);
}

static int list_partitions(const struct core *core, const char *list, struct strv *names,
                           struct error *err)
{
    const struct live_partition *standard = partition_find(core, NULL);

    strv_split(names, list ?: "", ",");
    if (!names->count && !standard)
        return refuse_partition(core, NULL, err);
    if (!names->count)
        strv_add(names, standard->config->name);
    vec_each (name, names)
        if (!partition_find(core, *name))
            return refuse_partition(core, *name, err);
    return 0;
}

/* Of several partitions it keeps those that would take it, with the defaults of the first. */
int admit_job(struct core *core, int64_t uid, const struct caller *caller, struct job_spec *spec,
              struct error *err)
{
    AUTO(strv) names = {0}, kept = {0};
    AUTO(error) refusal = {0};

    if (list_partitions(core, spec->partition, &names, err) < 0 ||
        check_names(core, &spec->demand, err) < 0)
        return -1;
    book_complete_job(core, uid, spec);
    if (book_check_job(core, uid, spec, &(enum reason){0}, err) < 0 ||
        reservations_admit(core, uid, spec, err) < 0)
        return -1;

    int64_t max_wall_min = limits_max_wall_min(core, uid, spec);
    vec_each (name, &names) {
        const struct live_partition *partition = partition_find(core, *name);
        struct job_spec completed = *spec; /* only numbers change, and the next */
        AUTO_FREE char *gres = kept.count ? str_copy(spec->demand.gres)
                                          : need_default_gres(&spec->demand, partition->config);

        completed.demand.gres = gres;
        if (!kept.count)
            complete_spec(&core->config.settings, partition->config, max_wall_min, &completed);
        if (strv_contains(&kept, *name) || check_partition(core, caller, partition, &completed,
                                                           refusal.text ? NULL : &refusal) < 0)
            continue;
        free(spec->demand.gres);
        *spec = completed;
        spec->demand.gres = TAKE(gres);
        strv_add(&kept, *name);
    }
    if (!kept.count)
        return error_set(err, refusal.code, "%s", refusal.text);
    str_move(&spec->partition, strv_join(&kept, ","));
    return 0;
}

int admit_again(struct core *core, const struct caller *caller, const struct live_job *job,
                struct job_spec *spec, struct error *err)
{
    int64_t uid = job->job.uid;
    bool stays = job->ledger && str_equal(spec->partition, job->job.spec.partition);

    spec->time_limit_min = spec->time_limit_min ?: TIME_LIMIT_NONE;
    if (admit_job(core, uid, stays ? NULL : caller, spec, err) < 0)
        return -1;
    return limits_admit(core, uid, spec, MAX(spans_count(&job->job.array.waiting), 1), job, err);
}
