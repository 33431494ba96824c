#include "conf/cluster.h"

#include "base/buf.h"
#include "base/str.h"
#include "conf/policy.h"
#include "model/limits.h"
#include "model/spans.h"

static const char *const select_names[] = {
    [SELECT_CPU] = "CR_CPU", [SELECT_CORE] = "CR_CORE", [SELECT_SOCKET] = "CR_SOCKET"};

static bool read_select_type(const struct value_type *type, void *field, const char *text)
{
    struct settings *settings = field;

    (void)type;
    if (word_is(text, "select/linear"))
        settings->select_unit = SELECT_NODE;
    else if (settings->select_unit == SELECT_NODE)
        settings->select_unit = SELECT_CORE;
    return true;
}

static char *show_select_type(const struct value_type *type, const void *field)
{
    const struct settings *settings = field;

    (void)type;
    return str_copy(settings->select_unit == SELECT_NODE ? "select/linear" : "select/cons_tres");
}

static bool read_select_parameters(const struct value_type *type, void *field, const char *text)
{
    struct settings *settings = field;
    enum select_unit chosen = SELECT_CORE;
    int choices = 0;

    (void)type;
    for (enum select_unit unit = 0; unit < COUNT_OF(select_names); unit++) {
        AUTO_FREE char *with_memory = str_format("%s_Memory", select_names[unit]);

        if (value_has(text, select_names[unit]) || value_has(text, with_memory)) {
            chosen = unit;
            choices++;
        }
    }
    if (choices > 1)
        return false;
    if (settings->select_unit != SELECT_NODE)
        settings->select_unit = chosen;
    settings->memory_policy = strcasestr(text, "_Memory") ? MEMORY_SCHEDULED : MEMORY_UNCOUNTED;
    settings->one_task_per_core = strcasestr(text, "ONE_TASK_PER_CORE");
    return true;
}

static char *show_select_parameters(const struct value_type *type, const void *field)
{
    const struct settings *settings = field;
    bool has_memory = settings->memory_policy == MEMORY_SCHEDULED;

    (void)type;
    if (settings->select_unit == SELECT_NODE)
        return str_copy(has_memory ? "CR_MEMORY" : "NONE");
    return str_format("%s%s%s", select_names[settings->select_unit], has_memory ? "_MEMORY" : "",
                      settings->one_task_per_core ? ",CR_ONE_TASK_PER_CORE" : "");
}

/* Both keys can turn it on, and neither undoes the other. */
static bool read_overrides(const struct value_type *type, void *field, const char *text)
{
    struct settings *settings = field;

    settings->config_overrides |= value_has(text, type->words ? "2" : "config_overrides");
    return true;
}

static bool read_cluster_name(const struct value_type *type, void *field, const char *text)
{
    (void)type;
    if (!*text || strpbrk(text, " \t,;/"))
        return false;
    str_move(field, word_lower(text));
    return true;
}

/* NAME or NAME(ADDRESS). Those after the first are backups. */
static bool read_controller_host(const struct value_type *type, void *field, const char *text)
{
    struct settings *settings = field;
    AUTO(strv) parts = {0};

    (void)type;
    strv_split(&parts, text, "()");
    if (settings->controller_host || !parts.count)
        return true;
    settings->controller_host = str_copy_n(parts.items[0], strcspn(parts.items[0], ","));
    if (parts.count > 1)
        str_set(&settings->controller_address, parts.items[1]);
    return true;
}

static bool read_controller_port(const struct value_type *type, void *field, const char *text)
{
    AUTO_FREE char *first = str_copy_n(text, strcspn(text, "-"));

    (void)type;
    return str_to_int(first, 1, UINT16_MAX, field);
}

static bool read_debug_flags(const struct value_type *type, void *field, const char *text)
{
    (void)type;
    *(bool *)field = value_has(text, "Gres");
    return true;
}

static bool read_dependency_flags(const struct value_type *type, void *field, const char *text)
{
    (void)type;
    *(bool *)field = value_has(text, "kill_invalid_depend");
    return true;
}

static bool read_enforce_limits(const struct value_type *type, void *field, const char *text)
{
    (void)type;
    return value_yes.read(&value_yes, field,
                          word_is(text, "ALL") || word_is(text, "ANY") ? "yes" : text);
}

static char *show_enforce_limits(const struct value_type *type, const void *field)
{
    (void)type;
    return str_copy(*(const bool *)field ? "ALL" : "NO");
}

static bool read_job_requeue(const struct value_type *type, void *field, const char *text)
{
    (void)type;
    return value_no.read(&value_no, field, text);
}

static char *show_job_requeue(const struct value_type *type, const void *field)
{
    (void)type;
    return str_copy(*(const bool *)field ? "0" : "1");
}

/* CYCLE only spreads the checks over the interval. */
static bool read_node_states(const struct value_type *type, void *field, const char *text)
{
    strv_done(field);
    for (const char *const *state = type->words; *state && !value_has(text, "ANY"); state++)
        if (value_has(text, *state) && !word_is(*state, "CYCLE"))
            strv_add(field, *state);
    return true;
}

/* Both keys fill the set of limits that are not passed on. */
static bool read_limits(const struct value_type *type, void *field, const char *text)
{
    bitmap_done(field);
    *(struct bitmap *)field = limits_select(text, type == &value_unpropagated);
    return true;
}

static bool read_task_plugin(const struct value_type *type, void *field, const char *text)
{
    (void)type;
    *(bool *)field = value_has(text, "task/affinity") || value_has(text, "affinity");
    return true;
}

/* Its other options are about Slurm's own daemons. */
static bool read_task_parameters(const struct value_type *type, void *field, const char *text)
{
    static const char *const words[] = {"none", "sockets", "cores", "threads", "verbose"};
    struct buf binding = {0};

    (void)type;
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (value_has(text, words[i])) {
            buf_separate(&binding, ",");
            buf_add_str(&binding, words[i]);
        }
    }
    str_move(field, binding.data);
    return true;
}

static bool read_launch_parameters(const struct value_type *type, void *field, const char *text)
{
    (void)type;
    *(bool *)field = value_has(text, "use_interactive_step");
    return true;
}

static char *show_return_to_service(const struct value_type *type, const void *field)
{
    return value_show_number(type,
                             *(const int64_t *)field == RETURN_UNSAID ? &(int64_t){1} : field);
}

static bool read_zero_or_one(const struct value_type *type, void *field, const char *text)
{
    (void)type;
    *(bool *)field = str_equal(text, "1");
    return str_equal(text, "0") || str_equal(text, "1");
}

static char *show_zero_or_one(const struct value_type *type, const void *field)
{
    (void)type;
    return str_copy(*(const bool *)field ? "1" : "0");
}

static bool read_mpi(const struct value_type *type, void *field, const char *text)
{
    (void)type;
    return mpi_kind_parse(*text ? text : "none", field);
}

static bool read_port_range(const struct value_type *type, void *field, const char *text)
{
    AUTO_FREE char *first = str_copy(*text ? text : "0-0");
    char *last = first;
    struct port_range range;

    (void)type;
    strsep(&last, "-");
    if (!last || !str_to_int(first, 0, UINT16_MAX, &range.first) ||
        !str_to_int(last, range.first, range.first ? UINT16_MAX : 0, &range.last))
        return false;
    *(struct port_range *)field = range;
    return true;
}

// clang-format off
#define LIMIT_WORDS WORDS("ALL", "NONE", "AS", "CORE", "CPU", "DATA", "FSIZE", "MEMLOCK", "NOFILE", \
                          "NPROC", "RSS", "STACK")

const struct value_type
    value_select_type = {NULL, read_select_type, show_select_type,
                         WORDS("select/cons_tres", "select/cons_res", "select/linear")},
    value_select_parameters = {
        "one of CR_CPU, CR_Core and CR_Socket, with or without _Memory, and then any options",
        read_select_parameters, show_select_parameters, .is_list = true,
        .words = WORDS("CR_CPU", "CR_CPU_Memory", "CR_Core", "CR_Core_Memory", "CR_Socket",
                       "CR_Socket_Memory", "CR_Memory", "CR_ONE_TASK_PER_CORE", "ONE_TASK_PER_CORE",
                       "CR_CORE_DEFAULT_DIST_BLOCK", "CR_Pack_Nodes", "PACK_NODES",
                       "OTHER_CONS_RES", "OTHER_CONS_TRES", "NONE")},
    value_fast_schedule = {.read = read_overrides, .words = WORDS("0", "1", "2")},
    value_slurmd_parameters = {"options, with commas between", read_overrides},
    value_array_size = {"a number up to 4000001", value_read_number, value_show_number,
                        .max = SPANS_INDEX_MAX + 1},
    value_cluster_name = {"one word", read_cluster_name, value_show_text},
    value_controller_host = {"NAME or NAME(ADDRESS)", read_controller_host},
    value_controller_port = {"a port from 1 to 65535, or a range of them", read_controller_port, value_show_number},
    value_debug_flags = {"flags, with commas between", read_debug_flags},
    value_dependency_flags = {"flags, with commas between", read_dependency_flags},
    value_enforce_limits = {"ALL, ANY or NO", read_enforce_limits, show_enforce_limits},
    value_job_requeue = {"0 or 1", read_job_requeue, show_job_requeue},
    value_node_states = {NULL, read_node_states, value_show_list, .is_list = true, .zero = "ANY",
                         .words = WORDS("ANY", "ALLOC", "IDLE", "MIXED", "NONDRAINED_IDLE", "CYCLE")},
    value_propagated = {.read = read_limits, .is_list = true, .words = LIMIT_WORDS},
    value_unpropagated = {.read = read_limits, .is_list = true, .words = LIMIT_WORDS},
    value_task_plugin = {"plugins, with commas between", read_task_plugin},
    value_task_parameters = {"options, with commas between", read_task_parameters},
    value_launch_parameters = {"options, with commas between", read_launch_parameters},
    value_zero_or_one = {"0 or 1", read_zero_or_one, show_zero_or_one},
    value_mpi = {"none, pmi2 or pmix", read_mpi},
    value_port_range = {"two ports, such as 60001-63000", read_port_range},
    value_return_to_service = {"0, 1 or 2", value_read_number, show_return_to_service, .max = 2};
// clang-format on

static void settle_one(int64_t *per_cpu, int64_t per_node, const char *stem, struct origin at,
                       struct report *report)
{
    if (!*per_cpu || !per_node)
        return;
    *per_cpu = 0;
    report_warning(report, at,
                   "%sPerCPU and %sPerNode exclude each other, and %sPerNode is used; "
                   "remove one",
                   stem, stem, stem);
    report_tag(report, TOPIC_OVERRIDDEN, NULL, NULL);
}

void cluster_settle_memory(struct job_defaults *defaults, struct origin at, struct report *report)
{
    settle_one(&defaults->mem_per_cpu_mib, defaults->mem_per_node_mib, "DefMem", at, report);
    settle_one(&defaults->max_mem_per_cpu_mib, defaults->max_mem_per_node_mib, "MaxMem", at,
               report);
}

/* The pair that last gave each key. */
struct givens {
    VEC_OF(struct given {
        const struct key *key;
        const struct pair *pair;
    });
};

static void note_given(struct givens *givens, const struct key *key, const struct pair *pair,
                       struct report *report)
{
    vec_each (given, givens) {
        if (given->key != key)
            continue;
        if (!word_is(given->pair->value, pair->value)) {
            AUTO_FREE char *where = origin_format(given->pair->at);

            report_warning(report, pair->at, "%s is also set at %s, and the later wins; remove one",
                           key->name, where);
            report_tag(report, TOPIC_OVERRIDDEN, NULL, NULL);
        }
        given->pair = pair;
        return;
    }
    *vec_push(givens) = (struct given){key, pair};
}

static void read_table(struct reader *reader, const struct key_table *table,
                       const struct statements *statements)
{
    struct settings *settings = &reader->config->settings;
    struct givens givens = {0};

    vec_each (statement, statements) {
        if (table == &cluster_keys && keys_of_statement(statement) != table)
            continue;
        keys_apply(table, statement, settings, &reader->report);
        cluster_settle_memory(&settings->defaults, statement->items->at, &reader->report);
        vec_each (pair, statement) {
            const struct key *key = keys_find(table, pair->key);

            if (key && key->verdict == VERDICT_HONOURED && !key->repeats)
                note_given(&givens, key, pair, &reader->report);
        }
    }
    vec_free(&givens);
}

/* Slurm can enforce memory by polling, without cgroups. Berth cannot. */
static void refuse_polling(struct reader *reader, const struct statements *slurm, const char *key,
                           const char *word)
{
    const struct pair *pair = statements_find(slurm, key);

    if (!pair || !value_has(pair->value, word))
        return;

    AUTO_FREE char *what = str_format("%s=%s with ConstrainRAMSpace=no", key, word);
    report_unsupported(&reader->report, pair->at, key, what,
                       "only ConstrainRAMSpace=yes keeps a job to its memory");
}

void cluster_read(struct reader *reader, const struct statements *slurm,
                  const struct statements *cgroup)
{
    reader->config->settings.select_unit = SELECT_CORE;
    policy_done(&reader->config->settings.policy);
    reader->config->settings.policy = policy_of_slurm();
    read_table(reader, &cluster_keys, slurm);
    policy_settle(reader, slurm);
    read_table(reader, &cgroup_keys, cgroup);
    if (reader->config->settings.cgroup.no_memory) {
        refuse_polling(reader, slurm, "JobAcctGatherParams", "OverMemoryKill");
        refuse_polling(reader, slurm, "MemLimitEnforce", "yes");
    }
}
