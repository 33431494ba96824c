#include "cli/sacct/request.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/options.h"
#include "cli/output/document.h"
#include "cli/setters.h"
#include "model/hostlist.h"
#include "model/units.h"

#define USUAL_FIELDS "JobID,JobName,Partition,Account,AllocCPUS,State,ExitCode"
#define BRIEF_FIELDS "JobID,State,ExitCode"
#define LONG_FIELDS                                                                               \
    "JobID,JobIDRaw,JobName,Partition,MaxVMSize,MaxVMSizeNode,MaxVMSizeTask,AveVMSize,MaxRSS,"    \
    "MaxRSSNode,MaxRSSTask,AveRSS,MaxPages,MaxPagesNode,MaxPagesTask,AvePages,MinCPU,MinCPUNode," \
    "MinCPUTask,AveCPU,NTasks,AllocCPUS,Elapsed,State,ExitCode,AveCPUFreq,ReqCPUFreqMin,"         \
    "ReqCPUFreqMax,ReqCPUFreqGov,ReqMem,ConsumedEnergy,MaxDiskRead,MaxDiskReadNode,"              \
    "MaxDiskReadTask,AveDiskRead,MaxDiskWrite,MaxDiskWriteNode,MaxDiskWriteTask,AveDiskWrite,"    \
    "ReqTRES,AllocTRES,TRESUsageInAve,TRESUsageInMax,TRESUsageInMaxNode,TRESUsageInMaxTask,"      \
    "TRESUsageInMin,TRESUsageInMinNode,TRESUsageInMinTask,TRESUsageInTot,TRESUsageOutMax,"        \
    "TRESUsageOutMaxNode,TRESUsageOutMaxTask,TRESUsageOutAve,TRESUsageOutTot"

TEXT_SETTER(sacct_request, since)
TEXT_SETTER(sacct_request, until)
TEXT_SETTER(sacct_request, delimiter)
TEXT_SETTER(sacct_request, clusters)
FLAG_SETTER(sacct_request, allocations)
FLAG_SETTER(sacct_request, each_task)
FLAG_SETTER(sacct_request, duplicates)
FLAG_SETTER(sacct_request, truncate)
FLAG_SETTER(sacct_request, no_header)
SETTER(sacct_request, no_convert, request->sizes.as_is = true)
SETTER(sacct_request, names, strv_split(&request->selection.filter.names, value, ","))
SETTER(sacct_request, partitions, strv_split(&request->selection.filter.partitions, value, ","))
SETTER(sacct_request, accounts, strv_split(&request->selection.accounts, value, ","))
SETTER(sacct_request, qos, strv_split(&request->selection.qos, value, ","))
SETTER(sacct_request, wckeys, strv_split(&request->selection.wckeys, value, ","))
SETTER(sacct_request, features, strv_split(&request->criteria.features, value, ","))
SETTER(sacct_request, reasons, strv_split(&request->criteria.reasons, value, ","))
CHECKED_SETTER(sacct_request, nodes, hostlist_expand(&request->selection.nodes, value, err))
CHECKED_SETTER(sacct_request, nnodes, bounds_parse(&request->criteria.nodes, value, "node", err))
CHECKED_SETTER(sacct_request, ncpus, bounds_parse(&request->criteria.cpus, value, "cpu", err))
CHECKED_SETTER(sacct_request, json, document_choose(&request->json, value, err))
CHECKED_SETTER(sacct_request, brief, sacct_report_add_fields(&request->report, BRIEF_FIELDS, err))
CHECKED_SETTER(sacct_request, long, sacct_report_add_fields(&request->report, LONG_FIELDS, err))

static int parse_minutes(const char *text, int64_t *minutes, struct error *err)
{
    if (units_parse_time_limit(text, minutes) && *minutes)
        return 0;
    return error_set(err, ERANGE, "Invalid time limit: %s\nWrite it as 30 or 1-12:00:00.", text);
}

CHECKED_SETTER(sacct_request, min_time, parse_minutes(value, &request->criteria.minutes.least, err))
CHECKED_SETTER(sacct_request, max_time, parse_minutes(value, &request->criteria.minutes.most, err))

static void print_states(const struct sacct_report *report)
{
    AUTO_FREE char *names = selection_state_names();

    (void)report;
    for (char *rest = names; rest;)
        puts(strsep(&rest, ","));
}

static void print_reasons(const struct sacct_report *report)
{
    (void)report;
    for (const char *const *name = reason_names; *name; name++)
        puts(*name);
}

SETTER(sacct_request, list_fields, request->print_help = sacct_report_print_field_names)
SETTER(sacct_request, list_states, request->print_help = print_states)
SETTER(sacct_request, list_reasons, request->print_help = print_reasons)

static void delimit(struct sacct_request *request, bool last_too)
{
    request->report.delimiter = "|";
    request->report.delimit_last = last_too;
}

SETTER(sacct_request, parsable, delimit(request, true))
SETTER(sacct_request, parsable2, delimit(request, false))

static int set_all_users(void *target, const char *value, struct error *err)
{
    struct sacct_request *request = target;

    (void)value, (void)err;
    request->all_users = true;
    ints_done(&request->selection.filter.uids);
    return 0;
}

static int add_users(void *target, const char *value, struct error *err)
{
    struct sacct_request *request = target;

    if (str_equal(value, "-1"))
        return set_all_users(target, NULL, err);
    return selection_add_users(&request->selection, value, err) < 0
               ? error_wrap(err, "Invalid user id")
               : 0;
}

static int add_groups(void *target, const char *value, struct error *err)
{
    struct sacct_request *request = target;

    return selection_add_groups(&request->selection, value, err) < 0
               ? error_wrap(err, "Invalid group id")
               : 0;
}

static int add_jobs(void *target, const char *value, struct error *err)
{
    struct sacct_request *request = target;

    return selection_add_jobs(&request->selection, value, err) < 0
               ? error_wrap(err, "Bad job/step specified")
               : 0;
}

static int add_states(void *target, const char *value, struct error *err)
{
    struct sacct_request *request = target;

    if (selection_add_states(&request->selection, value, err) < 0)
        return error_set(err, ERANGE, "unrecognized job state value '%s'", err->text);
    return 0;
}

static int add_fields(void *target, const char *value, struct error *err)
{
    struct sacct_request *request = target;

    return sacct_report_add_fields(&request->report, value, err);
}

static int set_units(void *target, const char *value, struct error *err)
{
    struct sacct_request *request = target;
    char unit = (char)toupper((unsigned char)*value);

    if (!unit || !strchr(SIZE_UNITS, unit))
        return error_set(err, ERANGE,
                         "Invalid unit type '%s'. Possible options are '" SIZE_UNITS "'", value);
    request->sizes.unit = unit;
    return 0;
}

// clang-format off
static const struct option_row rows[] = {
    {"accounts",      'A', "NAMES",    set_accounts,     "only these accounts' jobs"},
    {"allocations",   'X', NULL,       set_allocations,  "leave out the steps"},
    {"allusers",      'a', NULL,       set_all_users,    "every user's jobs"},
    {"array",         0,   NULL,       set_each_task,    "give each array task a line"},
    {"brief",         'b', NULL,       set_brief,        "the fields " BRIEF_FIELDS},
    {"clusters",      'M', "NAMES",    set_clusters,     "this cluster's name, or all"},
    {"constraints",   'C', "FEATURES", set_features,     "only jobs that asked for all of these"},
    {"delimiter",     0,   "TEXT",     set_delimiter,    "for -p and -P, in place of |"},
    {"duplicates",    'D', NULL,       set_duplicates,   "include the attempts before a requeue"},
    {"endtime",       'E', "TIME",     set_until,        "the end of the time to report on"},
    {"fields",        0,   "FIELDS",   add_fields},
    {"format",        'o', "FIELDS",   add_fields,       "the fields to show, each as NAME or NAME%WIDTH"},
    {"gid",           0,   "GROUPS",   add_groups},
    {"group",         'g', "GROUPS",   add_groups,       "only these groups' jobs"},
    {"helpformat",    'e', NULL,       set_list_fields,  "list the fields"},
    {"helpreason",    0,   NULL,       set_list_reasons, "list the reasons"},
    {"helpstate",     0,   NULL,       set_list_states,  "list the states"},
    {"jobs",          'j', "IDS",      add_jobs,         "only these, each as JOB[_TASK][.STEP]"},
    {"json",          0,   "[PARSER]", set_json,         "print JSON"},
    {"long",          'l', NULL,       set_long,         "many fields, about what steps have used"},
    {"name",          0,   "NAMES",    set_names,        "only jobs with these names"},
    {"ncpus",         'I', "MIN-MAX",  set_ncpus,        "only jobs that had so many CPUs"},
    {"nnodes",        'i', "MIN-MAX",  set_nnodes,       "only jobs that had so many nodes"},
    {"noconvert",     0,   NULL,       set_no_convert,   "leave sizes in the units that they were counted in"},
    {"nodelist",      'N', "NODES",    set_nodes,        "only jobs and steps on these nodes"},
    {"noheader",      'n', NULL,       set_no_header,    "print no header"},
    {"parsable",      'p', NULL,       set_parsable,     "put | after each field"},
    {"parsable2",     'P', NULL,       set_parsable2,    "put | between fields"},
    {"partition",     'r', "NAMES",    set_partitions,   "only jobs in these partitions"},
    {"qos",           'q', "NAMES",    set_qos,          "only jobs with these QOS"},
    {"reason",        'R', "REASONS",  set_reasons,      "only jobs that these keep waiting"},
    {"starttime",     'S', "TIME",     set_since,        "the start of the time to report on"},
    {"state",         's', "STATES",   add_states,       "only jobs that had these states in that time"},
    {"timelimit-max", 'K', "TIME",     set_max_time,     "with -k, the end of a range"},
    {"timelimit-min", 'k', "TIME",     set_min_time,     "only jobs with this time limit"},
    {"truncate",      'T', NULL,       set_truncate,     "cut start and end to the time reported on"},
    {"uid",           0,   "USERS",    add_users},
    {"units",         0,   "UNIT",     set_units,        "give sizes in K, M, G, T or P"},
    {"user",          'u', "USERS",    add_users,        "only these users' jobs"},
    {"wckeys",        'W', "KEYS",     set_wckeys,       "only jobs with these keys"},

    {"allclusters",     'L', NULL,       options_no_effect},
    {"expand-patterns", 0,   NULL,       options_no_effect},
    {"federation",      0,   NULL,       options_no_effect},
    {"local",           0,   NULL,       options_no_effect},
    {"use-local-uid",   0,   NULL,       options_no_effect},
    {"verbose",         'v', NULL,       options_no_effect},
    {"whole-hetjob",    0,   "[yes|no]", options_no_effect},

    {"associations", 'x', "IDS"},
    {"batch-script", 'B'},
    {"completion", 'c'},
    {"env-vars"},
    {"file", 'f', "FILE"},
    {"flags", 'F', "FLAGS"},
    {"yaml", 0, "[PARSER]"},
    {0},
};
// clang-format on

static const struct command_line command_line = {
    .usage = "sacct [OPTION]...",
    .summary = "Show jobs and their steps, past and present: by default, your own since midnight.",
    .examples = "  sacct -j 12 -o JobID,State,Elapsed,MaxRSS\n"
                "  sacct -X -S now-7days -o JobID,AllocTRES%60\n"
                "  sacct -X -s FAILED -S now-7days -E now\n",
    .rows = rows,
};

int sacct_request_parse(struct sacct_request *request, int argc, char **argv, struct error *err)
{
    struct job_filter *filter = &request->selection.filter;
    struct sacct_report *report = &request->report;
    AUTO(strv) operands = {0};

    if (options_from_environment(&command_line, request, err) < 0 ||
        options_parse(&command_line, argc, argv, request, &operands, err) < 0)
        return -1;
    if (operands.count)
        return error_set(err, ERANGE, "Unknown arguments:\n %s", operands.items[0]);
    if (!filter->uids.count && !filter->ids.count && !request->all_users && getuid() != 0)
        *vec_push(&filter->uids) = getuid();
    if (report->delimiter && request->delimiter)
        report->delimiter = request->delimiter;
    filter->any_case = true;
    /* Only an attempt that is over stays REQUEUED. */
    request->duplicates |=
        bitmap_has(&filter->states, STATE_REQUEUED) && bitmap_count(&filter->states) < STATE_COUNT;
    if (!report->fields.count)
        return sacct_report_add_fields(report, getenv("SACCT_FORMAT") ?: USUAL_FIELDS, err);
    return 0;
}

void sacct_request_done(struct sacct_request *request)
{
    selection_done(&request->selection);
    sacct_report_done(&request->report);
    free(request->since);
    free(request->until);
    free(request->delimiter);
    free(request->clusters);
    criteria_done(&request->criteria);
}
