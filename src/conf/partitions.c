#include "conf/partitions.h"

#include <inttypes.h>

#include "base/str.h"
#include "conf/cluster.h"
#include "conf/words.h"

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

// clang-format off
static const struct value_type
    oversubscribe_type = {"NO, EXCLUSIVE, YES[:COUNT] or FORCE[:COUNT]", read_oversubscribe},
    groups_type = {"groups, with commas between, or ALL", read_groups},
    state_type = {.read = value_read_enum, .words = partition_state_names};

#define PARTITION(key, type, member, ...) HONOURED(key, type, partition, member, __VA_ARGS__)
#define NO_ACCOUNTS "Berth does not admit jobs by account"
#define NO_QOS "Berth has no qualities of service"
#define NO_POWER "it matters only with power saving"

const struct key_table partition_keys = {"slurm.conf", "PartitionName", (const struct key[]){
    HONOURED_BY("PartitionName", NULL, "the partition's name, or DEFAULT"),
    UNSUPPORTED("AllocNodes", "jobs can be submitted from any node", .idle = WORDS("ALL")),
    UNSUPPORTED("AllowAccounts", NO_ACCOUNTS, .idle = WORDS("ALL")),
    PARTITION("AllowGroups", groups_type, allow_groups, "who may submit to it"),
    UNSUPPORTED("AllowQos", NO_QOS, .idle = WORDS("ALL")),
    UNSUPPORTED("Alternate", "jobs are not passed on to another partition"),
    UNSUPPORTED("CpuBind", "tasks are not bound to CPUs by default", .idle = WORDS("none", "off")),
    PARTITION("Default", value_yes, is_default, "takes the jobs that name no partition"),
    PARTITION("DefaultTime", value_minutes, default_time_min, "for jobs with no --time; by default MaxTime"),
    PARTITION("DefCpuPerGPU", value_count, defaults.cpus_per_gpu, "replaces the cluster's"),
    PARTITION("DefMemPerCPU", value_mib_limit, defaults.mem_per_cpu_mib, "replaces the cluster's"),
    PARTITION("DefMemPerGPU", value_mib_limit, defaults.mem_per_gpu_mib, "replaces the cluster's"),
    PARTITION("DefMemPerNode", value_mib_limit, defaults.mem_per_node_mib, "replaces the cluster's"),
    UNSUPPORTED("DenyAccounts", NO_ACCOUNTS),
    UNSUPPORTED("DenyQos", NO_QOS),
    PARTITION("DisableRootJobs", value_yes, no_root_jobs, "replaces the cluster's"),
    UNSUPPORTED("ExclusiveTopo", "placement does not look at the network", .idle = IDLE_NO),
    UNSUPPORTED("ExclusiveUser", "nodes are not kept for one user", .idle = IDLE_NO),
    NO_EFFECT("GraceTime", "it matters only with preemption"),
    PARTITION("Hidden", value_yes, hidden, "listed only on request"),
    UNSUPPORTED("LLN", "jobs are not sent to the least loaded node", .idle = IDLE_NO),
    PARTITION("MaxCPUsPerNode", value_limit, max_cpus_per_node, "for all its jobs on a node together"),
    UNSUPPORTED("MaxCPUsPerSocket", "CPUs are limited only by node", .idle = WORDS("UNLIMITED", "INFINITE")),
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
    UNSUPPORTED("PreemptMode", "Berth does not preempt jobs", .idle = WORDS("OFF")),
    SAME_AS("Priority", "PriorityTier"),
    NO_EFFECT("PriorityJobFactor", "it counts only through PriorityWeightPartition"),
    PARTITION("PriorityTier", value_count, priority_tier, "a higher tier is served first"),
    UNSUPPORTED("QOS", NO_QOS, .idle = WORDS("N/A")),
    UNSUPPORTED("ReqResv", "Berth has no reservations", .idle = IDLE_NO),
    NO_EFFECT("ResumeTimeout", NO_POWER),
    PARTITION("RootOnly", value_yes, root_only, "only root may submit to it"),
    UNSUPPORTED("SelectTypeParameters", "the cluster's value holds in every partition", .idle = WORDS("NONE")),
    SAME_AS("Shared", "OverSubscribe"),
    PARTITION("State", state_type, state, "whether it takes jobs, and whether it starts them"),
    UNSUPPORTED("SuspendTime", "Berth does not power nodes down", .idle = IDLE_NEVER),
    NO_EFFECT("SuspendTimeout", NO_POWER),
    UNSUPPORTED("Topology", "placement does not look at the network"),
    UNSUPPORTED("TRESBillingWeights", "usage is not weighted"),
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

static void check_limits(struct partition *partition, struct origin at, struct report *report)
{
    if (partition->max_time_min && partition->default_time_min > partition->max_time_min) {
        report_warning(report, at, "DefaultTime is above MaxTime, so MaxTime is used; lower it");
        partition->default_time_min = 0;
    }
    if (partition->max_nodes && partition->min_nodes > partition->max_nodes)
        report_error(report, at,
                     "MinNodes=%" PRId64 " is above MaxNodes=%" PRId64 ", so no job "
                     "can run; lower it",
                     partition->min_nodes, partition->max_nodes);
}

static void add_members(struct reader *reader, struct partition *partition, const struct pair *pair)
{
    AUTO(ints) places = {0};

    partition->all_nodes = value_has(pair->value, "ALL");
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
        if (earlier->is_default)
            report_warning(&reader->report, head->at,
                           "%s and %s both have Default=YES, and the "
                           "later wins; remove one",
                           earlier->name, head->value);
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

void partitions_read(struct reader *reader, const struct statements *statements)
{
    struct config *config = reader->config;
    AUTO(partition) fallback = config->partitions.items[0];
    AUTO(partition_line)
    defaults = {.partition = {.no_root_jobs = config->settings.no_root_jobs, .priority_tier = 1}};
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
    vec_each (node, &config->nodes)
        strv_add(&fallback.nodes, node->name);
    *vec_push(&config->partitions) = TAKE(fallback);
}
