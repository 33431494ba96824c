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
TEXT_SETTER(squeue_request, accounts)
TEXT_SETTER(squeue_request, qos)
TEXT_SETTER(squeue_request, reservation)
TEXT_SETTER(squeue_request, licenses)
TEXT_SETTER(squeue_request, nodes)
TEXT_SETTER(squeue_request, letter_format)
TEXT_SETTER(squeue_request, name_format)
TEXT_SETTER(squeue_request, sort)
FLAG_SETTER(squeue_request, all)
FLAG_SETTER(squeue_request, each_task)
FLAG_SETTER(squeue_request, unfolded)
FLAG_SETTER(squeue_request, each_partition)
FLAG_SETTER(squeue_request, start)
FLAG_SETTER(squeue_request, only_state)
FLAG_SETTER(squeue_request, no_convert)
SETTER(squeue_request, hide, request->all = false)
DISPLAY_SETTERS(squeue_request)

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
    {"account",        'A', "NAMES",    set_accounts,       "only these accounts' jobs", "SQUEUE_ACCOUNT"},
    {"all",            'a', NULL,       set_all,            "include hidden partitions", "SQUEUE_ALL"},
    {"array",          'r', NULL,       set_each_task,      "give each array task a line", "SQUEUE_ARRAY"},
    {"array-unique",   0,   NULL,       set_unfolded,       "fold only tasks that share a record", "SQUEUE_ARRAY_UNIQUE"},
    {"clusters",       'M', "NAMES",    set_clusters,       "this cluster's name, or all", "SLURM_CLUSTERS"},
    {"format",         'o', "FORMAT",   set_letter_format,  "columns by letter: '%.8i %T'", "SQUEUE_FORMAT"},
    {"Format",         'O', "FIELDS",   set_name_format,    "columns by name: JobID:8,State", "SQUEUE_FORMAT2"},
    {"hide",           0,   NULL,       set_hide,           "undo --all"},
    {"iterate",        'i', "SECONDS",  set_interval,       "print it again at this interval"},
    {"jobs",           'j', "[IDS]",    set_jobs,           "only these jobs, or tasks as JOB_TASK"},
    {"json",           0,   "[PARSER]", set_json,           "print JSON"},
    {"licenses",       'L', "NAMES",    set_licenses,       "only jobs with these licences", "SQUEUE_LICENSES"},
    {"long",           'l', NULL,       set_long_form,      "add the time limit, and spell out states"},
    {"me",             0,   NULL,       set_me,             "only your own jobs"},
    {"name",           'n', "NAMES",    set_names,          "only jobs with these names", "SQUEUE_NAMES"},
    {"noconvert",      0,   NULL,       set_no_convert,     "leave memory in megabytes"},
    {"nodelist",       'w', "NODES",    set_nodes,          "only jobs on these nodes"},
    {"nodes",          0,   "NODES",    set_nodes},
    {"noheader",       'h', NULL,       set_no_header,      "print no header"},
    {"only-job-state", 0,   NULL,       set_only_state,     "print only ids and states"},
    {"partition",      'p', "NAMES",    set_partitions,     "only jobs in these partitions", "SQUEUE_PARTITION"},
    {"priority",       'P', NULL,       set_each_partition, "give a job a line in each of its partitions", "SQUEUE_PRIORITY"},
    {"qos",            'q', "NAMES",    set_qos,            "only jobs with these QOS", "SQUEUE_QOS"},
    {"reservation",    'R', "NAME",     set_reservation,    "only jobs in this reservation"},
    {"sort",           'S', "LETTERS",  set_sort,           "sort by these columns: u,-i", "SQUEUE_SORT"},
    {"start",          0,   NULL,       set_start,          "show when waiting jobs may start"},
    {"states",         't', "STATES",   set_states,         "only jobs in these states, or all", "SQUEUE_STATES"},
    {"steps",          's', "[IDS]",    set_steps,          "show running steps, or only these"},
    {"user",           'u', "USERS",    set_users,          "only these users' jobs", "SQUEUE_USERS"},
    {"users",          0,   "USERS",    set_users},

    {"expand-patterns", 0,   NULL, options_no_effect},
    {"federation",      0,   NULL, options_no_effect},
    {"local",           0,   NULL, options_no_effect},
    {"sibling",         0,   NULL, options_no_effect},
    {"verbose",         'v', NULL, options_no_effect},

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
    if (request->letter_format && request->display.long_form)
        return error_set(err, ERANGE, "Options -o(--format) and -l(--long) are mutually exclusive");
    if (request->steps && request->display.json)
        return error_set(err, ERANGE, "--json shows no steps\nUse `sacct --json`, which does.");
    if (!request->letter_format && !request->name_format && !request->display.long_form &&
        !request->steps && !request->start && !request->only_state) {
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
    free(request->accounts);
    free(request->qos);
    free(request->reservation);
    free(request->licenses);
    free(request->nodes);
    free(request->step_ids);
    free(request->letter_format);
    free(request->name_format);
    free(request->sort);
    display_done(&request->display);
}
