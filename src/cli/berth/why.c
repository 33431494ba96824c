/* `berth why`: what holds a job up, or what is the matter with a node. */
#include "cli/berth/why.h"

#include <stdio.h>
#include <string.h>

#include "base/str.h"
#include "cli/berth/place.h"
#include "cli/berth/subcommands.h"
#include "cli/output/column.h"
#include "cli/say.h"

static const struct command_line command_line = {
    .usage = "berth why [OPTION]... JOB|NODE",
    .summary = "Say what keeps a job waiting, when it should start and what would start sooner.\n"
               "For a node, give its state, its reservations, and each GPU that jobs cannot have.",
    .examples = "  berth why 12\n"
                "  berth why gpu1\n",
    .rows = (const struct option_row[]){DIR_OPTION, {0}},
    .is_berth = true,
};

void why_print(const char *format, ...)
{
    AUTO_FREE char *text = STR_FORMAT_ARGS(format);
    AUTO_FREE char *line = column_join_lines(text);
    AUTO_FREE char *printable = str_printable(line);
    size_t length = strlen(printable);

    /* A cause that comes with a fix has a full stop of its own. */
    if (length > 1 && str_equal(printable + length - 2, ".."))
        printable[length - 1] = '\0';
    puts(printable);
}

void why_print_fence(const struct node *node)
{
    if (node->confinement.no_fence && node->inventory.gpus.count)
        why_print("There is no fence on %s, so a job can open GPUs that it was not given: %s.",
                  node->name, node->confinement.no_fence);
}

static int explain(struct client *client, const char *name, struct error *err)
{
    AUTO(view) view = view_open();
    AUTO(job_ref) ref = {0};

    if (job_ref_parse(&ref, name))
        return why_job(client, &view, &ref, err);
    if (view_load_nodes(&view, client, &(struct node_query){.names = {&(char *){(char *)name}, 1}},
                        err) < 0)
        return -1;
    if (!view_find_node(&view, name))
        return error_set(
            err, 0, "'%s' is neither a job's id nor a node; squeue and `sinfo -N` list them", name);
    return why_node(client, &view, view_find_node(&view, name), err);
}

int berth_why_main(int argc, char **argv)
{
    AUTO(place) place = {.takes_operand = true};
    AUTO(error) err = {0};

    if (!place_parse(&command_line, argc, argv, &place, true))
        return 1;
    if (!place.operand)
        return say_error("say which job or node, as in `berth why 12`");

    AUTO(client) client = client_open(place.dir ? place.layout.run_dir : NULL);
    return explain(&client, place.operand, &err) < 0 ? say_error("%s", err.text) : 0;
}
