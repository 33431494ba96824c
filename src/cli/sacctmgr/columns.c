#include "cli/sacctmgr/columns.h"

#include "base/str.h"
#include "cli/output/limits.h"
#include "cli/output/times.h"
#include "cli/sacct/report.h"
#include "cli/sacctmgr/entries.h"

/* Defines a cell that is `text` for an `entry` that has `part`, and otherwise unset. */
#define ENTRY_CELL(name, part, text)           \
    static char *name(const struct row *row)   \
    {                                          \
        const struct entry *entry = row->item; \
        return entry->part ? (text) : NULL;    \
    }

/* The association that this one inherits from, as far as the clause wants that shown. */
static const struct association *above(const struct entry *entry, const struct association *own)
{
    return entry->clause->without_inherited ? NULL : book_parent(&entry->holding->book, own);
}

static char *limit_of(const struct entry *entry, enum limit_kind kind, const char *tres)
{
    const struct association *association = entry->association;
    struct limits held = {0}; /* it borrows */

    if (entry->qos)
        return limits_format(&entry->qos->limits, kind, tres);
    while (association) {
        vec_each (limit, &association->limits)
            if (limit->kind == kind && !limits_find(&held, kind, limit->tres))
                *vec_push(&held) = *limit;
        association = limit_scope(kind) == SCOPE_GROUP ? NULL : above(entry, association);
    }

    char *text = limits_format(&held, kind, tres);
    vec_free(&held);
    return text;
}

static char *priority_of(const struct entry *entry)
{
    const struct association *association = entry->association;

    if (entry->qos)
        return str_of_int(entry->qos->priority);
    while (association && !association->priority)
        association = above(entry, association);
    return association ? str_of_int(association->priority) : NULL;
}

static char *default_qos_of(const struct entry *entry)
{
    const struct association *association = entry->association;

    while (association && !association->default_qos)
        association = above(entry, association);
    return association ? str_copy(association->default_qos) : NULL;
}

static char *sorted_list(const struct strv *names)
{
    AUTO(strv) sorted = {0};

    strv_add_all(&sorted, names->items);
    strv_sort(&sorted);
    return strv_join(&sorted, ",");
}

static char *allowed_qos_of(const struct entry *entry)
{
    if (entry->qos)
        return str_copy(entry->name);
    if (!entry->association)
        return NULL;
    return sorted_list(entry->clause->without_inherited
                           ? &entry->association->qos
                           : book_allowed_qos(&entry->holding->book, entry->association));
}

static char *description_of(const struct entry *entry)
{
    if (entry->qos)
        return str_copy(entry->qos->description ?: entry->name);
    return entry->account ? str_copy(entry->account->description ?: entry->account->account) : NULL;
}

ENTRY_CELL(own_name, name, str_copy(entry->name))
ENTRY_CELL(cluster, holding, str_copy(entry->holding->cluster))
ENTRY_CELL(control_host, holding, str_copy(entry->holding->controller_host))
ENTRY_CELL(account, account,
           str_format("%*s%s", entry->clause->tree ? entry->depth : 0, "", entry->account->account))
ENTRY_CELL(description, holding, description_of(entry))
ENTRY_CELL(organization, account, str_copy(entry->account->organization ?: entry->account->account))
ENTRY_CELL(parent, association, str_copy(entry->association->parent))
ENTRY_CELL(share, association,
           entry->association->parents_shares ? str_copy("parent")
                                              : str_of_int(entry->association->shares))
ENTRY_CELL(priority, holding, priority_of(entry))
ENTRY_CELL(allowed_qos, holding, allowed_qos_of(entry))
ENTRY_CELL(default_qos, association, default_qos_of(entry))
ENTRY_CELL(user_name, user, str_copy(entry->user->name))
ENTRY_CELL(default_account, user, str_copy(entry->user->default_account))
ENTRY_CELL(admin_level, user, str_copy(admin_level_names[entry->user->level]))
ENTRY_CELL(grace_time, qos, times_format_clock(entry->qos->grace_s))
ENTRY_CELL(preempt, qos, sorted_list(&entry->qos->preempts))
ENTRY_CELL(preempt_mode, qos, str_copy(preempt_mode_names[entry->qos->preempt_mode]))
ENTRY_CELL(flags, qos, str_copy(entry->qos->deny_on_limit ? "DenyOnLimit" : NULL))
ENTRY_CELL(usage_factor, qos, str_format("%f", (double)entry->qos->usage_percent / 100))

#define LIMIT_CELL(name, kind, tres) TEXT_CELL(name, limit_of(row->item, LIMIT_##kind, tres))
LIMIT_CELL(grp_tres, GRP_TRES, NULL)
LIMIT_CELL(grp_cpus, GRP_TRES, "cpu")
LIMIT_CELL(grp_nodes, GRP_TRES, "node")
LIMIT_CELL(grp_memory, GRP_TRES, "mem")
LIMIT_CELL(grp_tres_mins, GRP_TRES_MINS, NULL)
LIMIT_CELL(grp_cpu_mins, GRP_TRES_MINS, "cpu")
LIMIT_CELL(grp_jobs, GRP_JOBS, NULL)
LIMIT_CELL(grp_submit, GRP_SUBMIT_JOBS, NULL)
LIMIT_CELL(max_tres, MAX_TRES, NULL)
LIMIT_CELL(max_cpus, MAX_TRES, "cpu")
LIMIT_CELL(max_nodes, MAX_TRES, "node")
LIMIT_CELL(max_tres_mins, MAX_TRES_MINS, NULL)
LIMIT_CELL(max_cpu_mins, MAX_TRES_MINS, "cpu")
LIMIT_CELL(user_tres, MAX_TRES_PER_USER, NULL)
LIMIT_CELL(account_tres, MAX_TRES_PER_ACCOUNT, NULL)
LIMIT_CELL(max_jobs, MAX_JOBS, NULL)
LIMIT_CELL(max_submit, MAX_SUBMIT_JOBS, NULL)
LIMIT_CELL(max_wall, MAX_WALL, NULL)

// clang-format off
#define COLUMN(column_name, title, column_width, ...) {column_name, 0, title, .width = (column_width), __VA_ARGS__}

const struct column sacctmgr_columns[] = {
    COLUMN("Account",               "Account",        10, .text = account),
    COLUMN("Acct",                  "Account",        10, .text = account),
    COLUMN("AdminLevel",            "Admin",           9, .text = admin_level),
    COLUMN("Cluster",               "Cluster",        10, .text = cluster),
    COLUMN("ControlHost",           "ControlHost",    15, .text = control_host),
    COLUMN("DefaultAccount",        "Def Acct",       10, .text = default_account),
    COLUMN("DefaultQOS",            "Def QOS",         9, .text = default_qos),
    COLUMN("Description",           "Descr",          20, .text = description),
    COLUMN("FairShare",             "Share",           9, .text = share),
    COLUMN("Flags",                 "Flags",          40, .text = flags),
    COLUMN("GraceTime",             "GraceTime",      10, .text = grace_time),
    COLUMN("GrpCPUs",               "GrpCPUs",         8, .text = grp_cpus),
    COLUMN("GrpCPUMins",            "GrpCPUMins",     11, .text = grp_cpu_mins),
    COLUMN("GrpJobs",               "GrpJobs",         7, .text = grp_jobs),
    COLUMN("GrpMemory",             "GrpMem",          7, .text = grp_memory),
    COLUMN("GrpNodes",              "GrpNodes",        8, .text = grp_nodes),
    COLUMN("GrpSubmitJobs",         "GrpSubmit",       9, .text = grp_submit),
    COLUMN("GrpTRES",               "GrpTRES",        13, .text = grp_tres),
    COLUMN("GrpTRESMins",           "GrpTRESMins",    13, .text = grp_tres_mins),
    COLUMN("MaxCPUsPerJob",         "MaxCPUs",         8, .text = max_cpus),
    COLUMN("MaxCPUMinsPerJob",      "MaxCPUMins",     11, .text = max_cpu_mins),
    COLUMN("MaxJobs",               "MaxJobs",         7, .text = max_jobs),
    COLUMN("MaxJobsPerUser",        "MaxJobsPU",       9, .text = max_jobs),
    COLUMN("MaxJobsPU",             "MaxJobsPU",       9, .text = max_jobs),
    COLUMN("MaxNodesPerJob",        "MaxNodes",        8, .text = max_nodes),
    COLUMN("MaxSubmitJobs",         "MaxSubmit",       9, .text = max_submit),
    COLUMN("MaxSubmitJobsPerUser",  "MaxSubmitPU",    11, .text = max_submit),
    COLUMN("MaxSubmitPU",           "MaxSubmitPU",    11, .text = max_submit),
    COLUMN("MaxTRESPerJob",         "MaxTRES",        13, .text = max_tres),
    COLUMN("MaxTRESMinsPerJob",     "MaxTRESMins",    13, .text = max_tres_mins),
    COLUMN("MaxTRESPerAccount",     "MaxTRESPA",      13, .text = account_tres),
    COLUMN("MaxTRESPA",             "MaxTRESPA",      13, .text = account_tres),
    COLUMN("MaxTRESPerUser",        "MaxTRESPU",      13, .text = user_tres),
    COLUMN("MaxTRESPU",             "MaxTRESPU",      13, .text = user_tres),
    COLUMN("MaxWallDurationPerJob", "MaxWall",        11, .text = max_wall),
    COLUMN("Name",                  "Name",           10, .text = own_name),
    COLUMN("Organization",          "Org",            20, .text = organization),
    COLUMN("ParentName",            "ParentName",     10, .text = parent),
    COLUMN("Preempt",               "Preempt",        10, .text = preempt),
    COLUMN("PreemptMode",           "PreemptMode",    11, .text = preempt_mode),
    COLUMN("Priority",              "Priority",       10, .text = priority),
    COLUMN("QOSLevel",              "QOS",            20, .text = allowed_qos),
    COLUMN("Shares",                "Share",           9, .text = share),
    COLUMN("UsageFactor",           "UsageFactor",    11, .text = usage_factor),
    COLUMN("User",                  "User",           10, .text = user_name),

    /* Nothing here has these. They keep the others in their places, for scripts. */
    COLUMN("ControlPort",           "ControlPort",    12),
    COLUMN("GrpTRESRunMins",        "GrpTRESRunMins", 13),
    COLUMN("GrpWall",               "GrpWall",        11),
    COLUMN("MaxJobsPerAccount",     "MaxJobsPA",       9),
    COLUMN("MaxSubmitJobsPerAccount", "MaxSubmitPA",  11),
    COLUMN("MaxTRESPerNode",        "MaxTRESPerNode", 14),
    COLUMN("MinTRESPerJob",         "MinTRES",        13),
    COLUMN("Partition",             "Partition",      10),
    COLUMN("PreemptExemptTime",     "PreemptExemptTime", 19),
    COLUMN("RPC",                   "RPC",             5),
    COLUMN("UsageThreshold",        "UsageThres",     10),
    {0},
};
// clang-format on

const struct column *sacctmgr_column(const char *name)
{
    return sacct_report_column(sacctmgr_columns, name);
}
