#include "cli/sinfo/request.h"

#include <errno.h>

#include "cli/options.h"
#include "cli/output/table.h"
#include "cli/setters.h"
#include "cli/sinfo/columns.h"
#include "cli/sinfo/states.h"
#include "model/hostlist.h"

FLAG_SETTER(sinfo_request, by_node)
FLAG_SETTER(sinfo_request, summarize)
FLAG_SETTER(sinfo_request, reasons)
FLAG_SETTER(sinfo_request, reservations)
TEXT_SETTER(sinfo_request, sort)
DISPLAY_SETTERS(sinfo_request)
SETTER(sinfo_request, dead, request->filter.only_dead = true)
SETTER(sinfo_request, responding, request->filter.only_responding = true)
SETTER(sinfo_request, exact, request->filter.exact = true)
SETTER(sinfo_request, hide, request->filter.with_hidden = false)
SETTER(sinfo_request, all, request->filter.with_hidden = true)

static void choose_format(struct sinfo_request *request, const char *format, bool has_names)
{
    str_set(&request->format, format);
    request->format_has_names = has_names;
}

SETTER(sinfo_request, letter_format, choose_format(request, value, false))
SETTER(sinfo_request, name_format, choose_format(request, value, true))

static int set_partitions(void *target, const char *value, struct error *err)
{
    struct sinfo_request *request = target;

    (void)err;
    strv_done(&request->filter.partitions);
    strv_split(&request->filter.partitions, value, ",");
    return 0;
}

static int set_nodes(void *target, const char *value, struct error *err)
{
    struct sinfo_request *request = target;

    strv_done(&request->filter.nodes);
    if (hostlist_expand(&request->filter.nodes, value, err) < 0)
        return error_set(err, ERANGE, "%s", err->text);
    return 0;
}

static int set_states(void *target, const char *value, struct error *err)
{
    struct sinfo_request *request = target;

    return node_states_parse(&request->filter.states, value, err);
}

// clang-format off
static const struct option_row rows[] = {
    {"all",          'a', NULL,     set_all,           "include hidden partitions", "SINFO_ALL"},
    {"clusters",     'M', "NAMES",  set_clusters,      "this cluster's name, or all", "SLURM_CLUSTERS"},
    {"dead",         'd', NULL,     set_dead,          "only nodes that do not respond"},
    {"exact",        'e', NULL,     set_exact,         "keep nodes of different sizes apart"},
    {"format",       'o', "FORMAT", set_letter_format, "columns by letter: '%N %G'", "SINFO_FORMAT"},
    {"Format",       'O', "FIELDS", set_name_format,   "columns by name: NodeList,GresUsed:40"},
    {"hide",         0,   NULL,     set_hide,          "undo --all"},
    {"iterate",      'i', "SECONDS", set_interval,     "print it again at this interval"},
    {"json",         0,   "[PARSER]", set_json,        "print JSON"},
    {"list-reasons", 'R', NULL,     set_reasons,       "say why nodes or GPUs take no jobs"},
    {"long",         'l', NULL,     set_long_form,     "show more columns"},
    {"noconvert",    0,   NULL,     already_so,        "leave memory in megabytes"},
    {"Node",         'N', NULL,     set_by_node,       "give each node a line"},
    {"nodes",        'n', "NODES",  set_nodes,         "only these nodes"},
    {"noheader",     'h', NULL,     set_no_header,     "print no header"},
    {"partition",    'p', "NAMES",  set_partitions,    "only these partitions", "SINFO_PARTITION"},
    {"reservation",  'T', NULL,     set_reservations,  "list the reservations"},
    {"responding",   'r', NULL,     set_responding,    "only nodes that respond"},
    {"sort",         'S', "LETTERS", set_sort,         "sort by these columns: P,-m", "SINFO_SORT"},
    {"states",       't', "STATES", set_states,        "only nodes in these states"},
    {"summarize",    's', NULL,     set_summarize,     "give each partition one line"},

    {"federation",   0,   NULL,     options_no_effect},
    {"future",       'F', NULL,     options_no_effect},
    {"local",        0,   NULL,     options_no_effect},
    {"verbose",      'v', NULL,     options_no_effect},

    {"yaml", 0, "[PARSER]"},
    {0},
};
// clang-format on

static const struct command_line command_line = {
    .usage = "sinfo [OPTION]...",
    .summary = "Show partitions and nodes. Lists are separated by commas.",
    .examples = "  sinfo -Nl\n"
                "  sinfo -N -O NodeList,Gres:40,GresUsed:40\n",
    .rows = rows,
};

static int check_format(const struct sinfo_request *request, struct error *err)
{
    __auto_type parse = request->format_has_names ? table_from_names : table_from_letters;
    AUTO(table) table = parse(sinfo_columns, request->format ?: "");

    return table_check(&table, err);
}

int sinfo_request_parse(struct sinfo_request *request, int argc, char **argv, struct error *err)
{
    AUTO(strv) operands = {0};

    if (options_from_environment(&command_line, request, err) < 0)
        return -1;

    /* The environment's format gives way to an option that chooses another table. */
    AUTO_FREE char *usual_format = TAKE(request->format);
    if (options_parse(&command_line, argc, argv, request, &operands, err) < 0)
        return -1;
    if (operands.count)
        return error_set(err, ERANGE, "Unrecognized option: %s", operands.items[0]);
    if (request->format && !request->format_has_names && request->display.long_form)
        return error_set(err, ERANGE, "Options -o(--format) and -l(--long) are mutually exclusive");
    if (!request->format && !request->by_node && !request->summarize && !request->reasons)
        request->format = TAKE(usual_format);
    if (request->reasons && !request->filter.states.traits)
        request->filter.states = node_states_with_reason;
    request->filter.exact |= request->display.json;
    return check_format(request, err);
}

void sinfo_request_done(struct sinfo_request *request)
{
    strv_done(&request->filter.partitions);
    strv_done(&request->filter.nodes);
    display_done(&request->display);
    free(request->sort);
    free(request->format);
}
