#include "cli/squeue/request.h"

#include <errno.h>
#include <unistd.h>

#include "base/str.h"
#include "cli/options.h"
#include "cli/setters.h"

TEXT_SETTER(squeue_request, users)
TEXT_SETTER(squeue_request, states)
TEXT_SETTER(squeue_request, names)
TEXT_SETTER(squeue_request, partitions)
TEXT_SETTER(squeue_request, nodes)
TEXT_SETTER(squeue_request, letter_format)
TEXT_SETTER(squeue_request, name_format)
TEXT_SETTER(squeue_request, sort)
FLAG_SETTER(squeue_request, all)
FLAG_SETTER(squeue_request, long_form)
FLAG_SETTER(squeue_request, no_header)
FLAG_SETTER(squeue_request, no_convert)

static int set_jobs(void *target, const char *value, struct error *err)
{
    struct squeue_request *request = target;

    (void)err;
    request->by_job = true;
    str_set(&request->jobs, value);
    return 0;
}

static int set_steps(void *target, const char *value, struct error *err)
{
    struct squeue_request *request = target;

    (void)err;
    request->steps = true;
    str_set(&request->step_ids, value);
    return 0;
}

static int set_me(void *target, const char *value, struct error *err)
{
    AUTO_FREE char *uid = str_format("%u", geteuid());

    (void)value;
    return set_users(target, uid, err);
}

// clang-format off
static const struct option_row rows[] = {
    {"all",       'a', NULL,       set_all,           "include hidden partitions", "SQUEUE_ALL"},
    {"array",     'r', NULL,       already_so,        "give each array task a line", "SQUEUE_ARRAY"},
    {"format",    'o', "FORMAT",   set_letter_format, "columns by letter: '%.8i %T'", "SQUEUE_FORMAT"},
    {"Format",    'O', "FIELDS",   set_name_format,   "columns by name: JobID:8,State", "SQUEUE_FORMAT2"},
    {"jobs",      'j', "[IDS]",    set_jobs,          "only these jobs"},
    {"long",      'l', NULL,       set_long_form,     "add the time limit, and spell out states"},
    {"me",        0,   NULL,       set_me,            "only your own jobs"},
    {"name",      'n', "NAMES",    set_names,         "only jobs with these names", "SQUEUE_NAMES"},
    {"noconvert", 0,   NULL,       set_no_convert,    "leave memory in megabytes"},
    {"nodelist",  'w', "NODES",    set_nodes,         "only jobs on these nodes"},
    {"nodes",     0,   "NODES",    set_nodes},
    {"noheader",  'h', NULL,       set_no_header,     "print no header"},
    {"partition", 'p', "NAMES",    set_partitions,    "only jobs in these partitions", "SQUEUE_PARTITION"},
    {"sort",      'S', "LETTERS",  set_sort,          "sort by these columns: u,-i", "SQUEUE_SORT"},
    {"states",    't', "STATES",   set_states,        "only jobs in these states, or all", "SQUEUE_STATES"},
    {"steps",     's', "[IDS]",    set_steps,         "show running steps, or only these"},
    {"user",      'u', "USERS",    set_users,         "only these users' jobs", "SQUEUE_USERS"},
    {"users",     0,   "USERS",    set_users},

    {"account", 'A', "NAMES", .variables = "SQUEUE_ACCOUNT"},
    {"array-unique", .variables = "SQUEUE_ARRAY_UNIQUE"},
    {"clusters", 'M', "NAMES", .variables = "SLURM_CLUSTERS"},
    {"expand-patterns"},
    {"federation", .variables = "SQUEUE_FEDERATION"},
    {"hide"},
    {"iterate", 'i', "SECONDS"},
    {"json", 0, "[PARSER]"},
    {"licenses", 'L', "NAMES", .variables = "SQUEUE_LICENSES"},
    {"local", .variables = "SQUEUE_LOCAL"},
    {"only-job-state"},
    {"priority", 'P', .variables = "SQUEUE_PRIORITY"},
    {"qos", 'q', "NAMES", .variables = "SQUEUE_QOS"},
    {"reservation", 'R', "NAME"},
    {"sibling", .variables = "SQUEUE_SIBLING"},
    {"start"},
    {"verbose", 'v'},
    {"yaml", 0, "[PARSER]"},
    {0},
};
// clang-format on

static const struct command_line command_line = {
    .usage = "squeue [OPTION]...",
    .summary = "Show the jobs that wait or run. Lists are separated by commas.",
    .examples = "  squeue --me\n"
                "  squeue -h -t all -j 12 -o %T\n"
                "  squeue -O JobID:8,UserName:12,tres-alloc:60\n",
    .rows = rows,
};

/* The lists of -j and -s are optional, so after a blank they arrive as operands. */
static int take_operands(struct squeue_request *request, const struct strv *operands,
                         struct error *err)
{
    size_t wanted = request->by_job || request->steps;

    if (operands->count > wanted)
        return error_set(err, ERANGE, "Unrecognized option: %s", operands->items[wanted]);
    if (operands->count)
        str_set(request->by_job ? &request->jobs : &request->step_ids, operands->items[0]);
    return 0;
}

int squeue_request_parse(struct squeue_request *request, int argc, char **argv, struct error *err)
{
    AUTO(strv) operands = {0};

    if (options_from_environment(&command_line, request, err) < 0)
        return -1;

    /* The environment's format gives way to any option that chooses one. */
    AUTO_FREE char *letter_format = TAKE(request->letter_format);
    AUTO_FREE char *name_format = TAKE(request->name_format);
    if (options_parse(&command_line, argc, argv, request, &operands, err) < 0)
        return -1;
    if (request->letter_format && request->name_format)
        return error_set(err, ERANGE, "-O (--Format) is incompatible with -o (--format)");
    if (request->letter_format && request->long_form)
        return error_set(err, ERANGE, "Options -o(--format) and -l(--long) are mutually exclusive");
    if (!request->letter_format && !request->name_format && !request->long_form &&
        !request->steps) {
        request->letter_format = TAKE(letter_format);
        request->name_format = TAKE(name_format);
    }
    return take_operands(request, &operands, err);
}

void squeue_request_done(struct squeue_request *request)
{
    free(request->jobs);
    free(request->users);
    free(request->states);
    free(request->names);
    free(request->partitions);
    free(request->nodes);
    free(request->step_ids);
    free(request->letter_format);
    free(request->name_format);
    free(request->sort);
}
