#include "cli/sacct/request.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cli/options.h"
#include "cli/setters.h"

#define USUAL_FIELDS "JobID,JobName,Partition,Account,AllocCPUS,State,ExitCode"
#define BRIEF_FIELDS "JobID,State,ExitCode"

TEXT_SETTER(sacct_request, since)
TEXT_SETTER(sacct_request, until)
TEXT_SETTER(sacct_request, delimiter)
FLAG_SETTER(sacct_request, allocations)
FLAG_SETTER(sacct_request, brief)
FLAG_SETTER(sacct_request, no_header)
FLAG_SETTER(sacct_request, list_fields)
SETTER(sacct_request, no_convert, request->sizes.as_is = true)
SETTER(sacct_request, names, strv_split(&request->selection.filter.names, value, ","))
SETTER(sacct_request, partitions, strv_split(&request->selection.filter.partitions, value, ","))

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
    {"allocations", 'X', NULL,     set_allocations, "leave out the steps"},
    {"allusers",    'a', NULL,     set_all_users,   "every user's jobs"},
    {"brief",       'b', NULL,     set_brief,       "the fields " BRIEF_FIELDS},
    {"delimiter",   0,   "TEXT",   set_delimiter,   "for -p and -P, in place of |"},
    {"endtime",     'E', "TIME",   set_until,       "the end of the time to report on"},
    {"fields",      0,   "FIELDS", add_fields},
    {"format",      'o', "FIELDS", add_fields,      "the fields to show, each as NAME or NAME%WIDTH"},
    {"helpformat",  'e', NULL,     set_list_fields, "list the fields"},
    {"jobs",        'j', "IDS",    add_jobs,        "only these jobs, or steps as JOB.STEP"},
    {"name",        0,   "NAMES",  set_names,       "only jobs with these names"},
    {"noconvert",   0,   NULL,     set_no_convert,  "leave sizes in the units that they were counted in"},
    {"noheader",    'n', NULL,     set_no_header,   "print no header"},
    {"parsable",    'p', NULL,     set_parsable,    "put | after each field"},
    {"parsable2",   'P', NULL,     set_parsable2,   "put | between fields"},
    {"partition",   'r', "NAMES",  set_partitions,  "only jobs in these partitions"},
    {"starttime",   'S', "TIME",   set_since,       "the start of the time to report on"},
    {"state",       's', "STATES", add_states,      "only jobs that had these states in that time"},
    {"uid",         0,   "USERS",  add_users},
    {"units",       0,   "UNIT",   set_units,       "give sizes in K, M, G, T or P"},
    {"user",        'u', "USERS",  add_users,       "only these users' jobs"},

    {"accounts", 'A', "NAMES"},
    {"allclusters", 'L'},
    {"array"},
    {"associations", 'x', "IDS"},
    {"batch-script", 'B'},
    {"clusters", 'M', "NAMES"},
    {"completion", 'c'},
    {"constraints", 'C', "FEATURES"},
    {"duplicates", 'D'},
    {"env-vars"},
    {"expand-patterns"},
    {"federation", .variables = "SACCT_FEDERATION"},
    {"file", 'f', "FILE"},
    {"flags", 'F', "FLAGS"},
    {"gid", 'g', "GROUPS"},
    {"group", 0, "GROUPS"},
    {"helpreason"},
    {"helpstate"},
    {"json", 0, "[PARSER]"},
    {"local", .variables = "SACCT_LOCAL"},
    {"long", 'l'},
    {"ncpus", 'I', "COUNT"},
    {"nnodes", 'i', "COUNT"},
    {"nodelist", 'N', "NODES"},
    {"qos", 'q', "NAMES"},
    {"reason", 'R', "REASONS"},
    {"timelimit-max", 'K', "TIME"},
    {"timelimit-min", 'k', "TIME"},
    {"truncate", 'T'},
    {"use-local-uid"},
    {"verbose", 'v'},
    {"wckeys", 'W', "KEYS"},
    {"whole-hetjob", 0, "[yes|no]"},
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
    if (request->brief)
        return sacct_report_add_fields(report, BRIEF_FIELDS, err);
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
}
