#include "conf/partitions.h"

#include <inttypes.h>

#include "base/str.h"
#include "conf/cluster.h"
#include "conf/policy.h"
#include "conf/words.h"
#include "model/shape.h"

enum {
    SHARERS_DEFAULT = 4,
    SHARERS_MAX = 32767,
};

static bool read_oversubscribe(const struct value_type *type, void *field, const char *text)
{
    struct partition *partition = field;
    AUTO_FREE char *word = str_copy_n(text, strcspn(text, ":"));
    const char *count = str_after(text + strlen(word), ":");
    int mode = words_find(oversubscribe_names, word);
    bool shares = mode == OVERSUBSCRIBE_YES || mode == OVERSUBSCRIBE_FORCE;
    int64_t sharers = shares ? SHARERS_DEFAULT : 0;

    (void)type;
    if (mode < 0 || (count && (!shares || !str_to_int(count, 1, SHARERS_MAX, &sharers))))
        return false;
    partition->oversubscribe = mode;
    partition->max_sharers = sharers;
    return true;
}

static bool read_groups(const struct value_type *type, void *field, const char *text)
{
    (void)type;
    return value_list.read(&value_list, field, word_is(text, "ALL") ? "" : text);
}

/* Accounts and QOS are in lower case. */
static bool read_names(const struct value_type *type, void *field, const char *text)
{
    AUTO_FREE char *lower = word_lower(text);

    return (type->zero ? read_groups : value_list.read)(type, field, lower);
}

static bool read_qos(const struct value_type *type, void *field, const char *text)
{
    (void)type;
    str_move(field, *text && !word_is(text, "N/A") ? word_lower(text) : NULL);
    return !strpbrk(text, ", \t");
}

static bool read_gres(void *field, const char *text)
{
    gres_specs_done(field);
    return word_is(text, "NONE") || gres_list_parse(field, text, NULL) == 0;
}

static bool read_default_gres(const struct value_type *type, void *field, const char *text)
{
    AUTO(shape) shape = {0};

    (void)type;
    return shape_init(&shape, &(struct demand){.gres = (char *)text}, NULL) == 0 &&
           read_gres(field, text);
}

static bool read_max_gres(const struct value_type *type, void *field, const char *text)
{
    (void)type;
    if (!read_gres(field, word_is(text, "UNLIMITED") ? "" : text))
        return false;
    vec_each (limit, (struct gres_specs *)field)
        if (limit->type)
            return false;
    return true;
}

// clang-format off
static const struct value_type
    default_gres_type = {"what --gres takes, such as gpu:1 or gpumem:6G, or NONE", read_default_gres},
    max_gres_type = {"NAME:COUNT with no type, such as gpu:0 or gpu:0,gpumem:8G, or UNLIMITED", read_max_gres},
    oversubscribe_type = {"NO, EXCLUSIVE, YES[:COUNT] or FORCE[:COUNT]", read_oversubscribe},
    groups_type = {"groups, with commas between, or ALL", read_groups},
    allowed_type = {"names, with commas between, or ALL", read_names, .zero = "ALL"},
    denied_type = {"names, with commas between", read_names},
    qos_type = {"the name of one QOS", read_qos},
    state_type = {.read = value_read_enum, .words = partition_state_names};

#define PARTITION(key, type, member, ...) HONOURED(key, type, partition, member, __VA_ARGS__)
#define NO_POWER "it matters only with power saving"

const struct key_table partition_keys = {"slurm.conf", "PartitionName", (const struct key[]){
    HONOURED_BY("PartitionName", NULL, "the partition's name, or DEFAULT"),
    UNSUPPORTED("AllocNodes", "jobs can be submitted from any node", .idle = WORDS("ALL")),
    PARTITION("AllowAccounts", allowed_type, policy.allow_accounts, "only these, and the accounts below them, may use it"),
    PARTITION("AllowGroups", groups_type, allow_groups, "who may submit to it"),
    PARTITION("AllowQos", allowed_type, policy.allow_qos, "only jobs with these QOS may use it"),
    UNSUPPORTED("Alternate", "jobs are not passed on to another partition"),
    UNSUPPORTED("CpuBind", "tasks are not bound to CPUs by default", .idle = WORDS("none", "off")),
    PARTITION("Default", value_yes, is_default, "takes the jobs that name no partition"),
    PARTITION("DefaultGres", default_gres_type, default_gres, "for jobs that say nothing of these resources; Slurm has no such key"),
    PARTITION("DefaultTime", value_minutes, default_time_min, "for jobs with no --time; by default MaxTime"),
    PARTITION("DefCpuPerGPU", value_count, defaults.cpus_per_gpu, "replaces the cluster's"),
    PARTITION("DefMemPerCPU", value_mib_limit, defaults.mem_per_cpu_mib, "replaces the cluster's"),
    PARTITION("DefMemPerGPU", value_mib_limit, defaults.mem_per_gpu_mib, "replaces the cluster's"),
    PARTITION("DefMemPerNode", value_mib_limit, defaults.mem_per_node_mib, "replaces the cluster's"),
    PARTITION("DenyAccounts", denied_type, policy.deny_accounts, "these may not use it, unless AllowAccounts is set"),
    PARTITION("DenyQos", denied_type, policy.deny_qos, "jobs with these QOS may not use it, unless AllowQos is set"),
    PARTITION("DisableRootJobs", value_yes, no_root_jobs, "replaces the cluster's"),
    UNSUPPORTED("ExclusiveTopo", "placement does not look at the network", .idle = IDLE_NO),
    UNSUPPORTED("ExclusiveUser", "nodes are not kept for one user", .idle = IDLE_NO),
    PARTITION("GraceTime", value_count, policy.grace_s, "the seconds that its jobs get once they are preempted"),
    PARTITION("Hidden", value_yes, hidden, "listed only on request"),
    UNSUPPORTED("LLN", "jobs are not sent to the least loaded node", .idle = IDLE_NO),
    PARTITION("MaxCPUsPerNode", value_limit, max_cpus_per_node, "for all its jobs on a node together"),
    UNSUPPORTED("MaxCPUsPerSocket", "CPUs are limited only by node", .idle = WORDS("UNLIMITED", "INFINITE")),
    PARTITION("MaxGres", max_gres_type, max_gres, "the most that a job may have on each node; Slurm has no such key"),
    PARTITION("MaxMemPerCPU", value_mib_limit, defaults.max_mem_per_cpu_mib, "replaces the cluster's"),
    PARTITION("MaxMemPerNode", value_mib_limit, defaults.max_mem_per_node_mib, "replaces the cluster's"),
    PARTITION("MaxNodes", value_limit, max_nodes, "the most nodes that a job may have", .least = 1,
              .refusal = "only State=DOWN keeps a partition from starting jobs"),
    PARTITION("MaxTime", value_minutes, max_time_min, "the longest time limit"),
    PARTITION("MinNodes", value_count, min_nodes, "the fewest nodes that a job may have"),
    HONOURED_BY("Nodes", NULL, "its nodes and node sets, or ALL, or \"\" for none"),
    HONOURED_BY("OverSubscribe", &oversubscribe_type, "whether jobs share CPUs, or get whole nodes"),
    UNSUPPORTED("OverTimeLimit", "jobs end at their time limit", .idle = WORDS("0", "NONE")),
    NO_EFFECT("PowerDownOnIdle", NO_POWER),
    PARTITION("PreemptMode", value_preempt_mode, policy.preempt_mode, "replaces the cluster's", PREEMPT_MODE_REFUSALS),
    SAME_AS("Priority", "PriorityTier"),
    PARTITION("PriorityJobFactor", value_count, policy.job_factor, "its jobs' part of PriorityWeightPartition"),
    PARTITION("PriorityTier", value_count, priority_tier, "a higher tier is served first"),
    PARTITION("QOS", qos_type, policy.qos, "the QOS whose limits its jobs have, before their own"),
    UNSUPPORTED("ReqResv", "jobs need no reservation in any partition", .idle = IDLE_NO),
    NO_EFFECT("ResumeTimeout", NO_POWER),
    PARTITION("RootOnly", value_yes, root_only, "only root may submit to it"),
    UNSUPPORTED("SelectTypeParameters", "the cluster's value holds in every partition", .idle = WORDS("NONE")),
    SAME_AS("Shared", "OverSubscribe"),
    PARTITION("State", state_type, state, "whether it takes jobs, and whether it starts them"),
    UNSUPPORTED("SuspendTime", "Berth does not power nodes down", .idle = IDLE_NEVER),
    NO_EFFECT("SuspendTimeout", NO_POWER),
    UNSUPPORTED("Topology", "placement does not look at the network"),
    PARTITION("TRESBillingWeights", value_billing_weights, policy, "what each resource costs, for fair share and for limits on billing"),
    {0},
}};
// clang-format on

/* What the DEFAULT lines have said so far. */
struct partition_line {
    struct partition partition;
    const struct pair *nodes;
};

static void partition_line_done(struct partition_line *line)
{
    partition_done(&line->partition);
}

static void apply_line(struct partition_line *line, const struct statement *statement,
                       struct report *report)
{
    struct job_defaults *defaults = &line->partition.defaults;

    /* A line's own figure replaces an inherited one, whichever of the two forms each has. */
    if (statement_find(statement, "DefMemPerCPU") || statement_find(statement, "DefMemPerNode"))
        defaults->mem_per_cpu_mib = defaults->mem_per_node_mib = 0;
    if (statement_find(statement, "MaxMemPerCPU") || statement_find(statement, "MaxMemPerNode"))
        defaults->max_mem_per_cpu_mib = defaults->max_mem_per_node_mib = 0;
    keys_apply(&partition_keys, statement, &line->partition, report);
    cluster_settle_memory(defaults, statement->items->at, report);
    line->nodes = statement_find(statement, "Nodes") ?: line->nodes;
}

static void check_gres_names(const struct gres_specs *specs, const struct settings *settings,
                             struct origin at, struct report *report)
{
    vec_each (spec, specs)
        if (gres_share_kind(spec->name) != SHARE_GPUMEM &&
            !strv_contains(&settings->gres_types, spec->name))
            report_error(report, at,
                         "there is no resource '%s'; add it to GresTypes=, or correct it",
                         spec->name);
}

static void check_limits(struct partition *partition, struct origin at, struct report *report)
{
    vec_each (spec, &partition->default_gres)
        vec_each (limit, &partition->max_gres)
            if (str_equal(spec->name, limit->name) && spec->count > limit->count)
                report_error(report, at,
                             "DefaultGres has more %s than MaxGres allows; lower it, or write "
                             "DefaultGres=NONE",
                             spec->name);
    if (partition->max_time_min && partition->default_time_min > partition->max_time_min) {
        report_warning(report, at, "DefaultTime is above MaxTime, so MaxTime is used; lower it");
        partition->default_time_min = 0;
    }
    if (partition->max_nodes && partition->min_nodes > partition->max_nodes) {
        report_error(report, at,
                     "MinNodes=%" PRId64 " is above MaxNodes=%" PRId64 ", so no job "
                     "can run; lower it",
                     partition->min_nodes, partition->max_nodes);
        report_tag(report, TOPIC_ONLY_BERTH, NULL, NULL);
    }
}

static void add_features(const struct reader *reader, struct partition *partition, const char *list)
{
    AUTO(strv) names = {0};

    strv_split(&names, list, ", ");
    vec_each (name, &names) {
        int64_t set = name_index_find(&reader->set_names, *name);

        if (set >= 0 && *reader->set_features.items[set])
            strv_add(&partition->node_features, reader->set_features.items[set]);
    }
}

static void add_members(struct reader *reader, struct partition *partition, const struct pair *pair)
{
    AUTO(ints) places = {0};

    partition->all_nodes = value_has(pair->value, "ALL");
    add_features(reader, partition, pair->value);
    reader_resolve(reader, pair, &places);
    vec_each (place, &places)
        strv_add(&partition->nodes, reader->config->nodes.items[*place].name);
}

static bool check_name(struct reader *reader, const struct name_index *names,
                       const struct pair *head)
{
    int64_t earlier = name_index_find(names, head->value);

    if (earlier >= 0)
        report_error(&reader->report, head->at,
                     "partition %s is already defined at %s; make one "
                     "line of the two",
                     head->value, reader->config->partitions.items[earlier].where);
    else if (!*head->value || strpbrk(head->value, ", \t"))
        report_error(&reader->report, head->at,
                     "'%s' cannot be a partition's name; give one word with no comma", head->value);
    else
        return true;
    return false;
}

static void take_over_default(struct reader *reader, const struct pair *head)
{
    vec_each (earlier, &reader->config->partitions) {
        if (earlier->is_default) {
            report_warning(&reader->report, head->at,
                           "%s and %s both have Default=YES, and the "
                           "later wins; remove one",
                           earlier->name, head->value);
            report_tag(&reader->report, TOPIC_OVERRIDDEN, NULL, NULL);
        }
        earlier->is_default = false;
    }
}

static void add_partition(struct reader *reader, const struct statement *statement,
                          const struct partition_line *defaults, struct name_index *names)
{
    const struct pair *head = statement->items;
    AUTO(partition_line) line = {partition_copy(&defaults->partition), defaults->nodes};
    struct partition *partition = &line.partition;

    apply_line(&line, statement, &reader->report);
    check_limits(partition, head->at, &reader->report);
    check_gres_names(&partition->default_gres, &reader->config->settings, head->at,
                     &reader->report);
    check_gres_names(&partition->max_gres, &reader->config->settings, head->at, &reader->report);
    if (line.nodes)
        add_members(reader, partition, line.nodes);
    if (!check_name(reader, names, head))
        return;
    if (partition->is_default)
        take_over_default(reader, head);
    partition->name = str_copy(head->value);
    partition->where = origin_format(head->at);
    name_index_add(names, partition->name, reader->config->partitions.count);
    *vec_push(&reader->config->partitions) = TAKE(*partition);
}

static struct partition first_defaults(const struct settings *settings)
{
    return (struct partition){
        .no_root_jobs = settings->no_root_jobs,
        .priority_tier = 1,
        .policy = {.job_factor = 1, .preempt_mode = settings->policy.preempt_mode},
    };
}

void partitions_read(struct reader *reader, const struct statements *statements)
{
    struct config *config = reader->config;
    AUTO(partition) fallback = config->partitions.items[0];
    AUTO(partition_line) defaults = {first_defaults(&config->settings)};
    AUTO(name_index) names = {0};

    vec_remove(&config->partitions, 0);
    vec_each (statement, statements) {
        if (keys_of_statement(statement) != &partition_keys)
            continue;
        if (word_is(statement->items->value, "DEFAULT"))
            apply_line(&defaults, statement, &reader->report);
        else
            add_partition(reader, statement, &defaults, &names);
    }
    if (config->partitions.count)
        return;
    fallback.no_root_jobs = config->settings.no_root_jobs;
    fallback.policy.preempt_mode = config->settings.policy.preempt_mode;
    vec_each (node, &config->nodes)
        strv_add(&fallback.nodes, node->name);
    *vec_push(&config->partitions) = TAKE(fallback);
}
